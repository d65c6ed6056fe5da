"""The MLflow model that `mlflow models serve` runs. MLflow stores a copy of this file with each version.

Stored copies outlive this release, so the file must import only the public API of `bootstrap_tn`.
"""

from typing import Any

from mlflow.exceptions import MlflowException
from mlflow.models import set_model
from mlflow.pyfunc.model import PythonModel, PythonModelContext

from bootstrap_tn import InputError, Normalizer


class NormalizerModel(PythonModel):
    def load_context(self, context: PythonModelContext) -> None:
        self.normalizer = Normalizer(model=context.artifacts["model"])

    def predict(
        self, context: Any, model_input: list[str], params: dict[str, Any] | None = None
    ) -> list[str]:
        """Return the normalized texts. `params` may give `domain` and `markup`; "" selects the default."""
        params = params or {}
        domain = params.get("domain") or None
        markup = params.get("markup") or None
        try:
            return self.normalizer.normalize_all(model_input, domain, markup)
        except InputError as error:
            raise MlflowException.invalid_parameter_value(str(error)) from None


set_model(NormalizerModel())
