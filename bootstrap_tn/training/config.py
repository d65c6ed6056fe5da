"""The typed configuration of an experiment. Its fields are the keys of the experiment file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from bootstrap_tn.languages.loading import DEFAULT_LANGUAGE
from bootstrap_tn.optimization.config import ConfigSection, PositiveFloat, PositiveFraction
from bootstrap_tn.resources import get_shipped_directory
from bootstrap_tn.training.hyperparameters import Hyperparameters

DOMAIN_PATH_KEYS = ("corpus", "gold", "tuning")


def _wrap_single_path(value: object) -> object:
    return [value] if isinstance(value, str) else value


def flatten_table(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return the values of a nested `table` by their dotted keys."""
    values: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            values |= flatten_table(value, f"{prefix}{key}.")
        else:
            values[prefix + key] = value
    return values


Architecture = Literal["window", "sentence"]
WeightSource = Literal["shipped", "priors"]
_Name = Annotated[str, Field(pattern=r"^\w[\w-]{0,63}$")]
_Paths = Annotated[list[str], BeforeValidator(_wrap_single_path)]


class DomainConfig(ConfigSection):
    corpus: _Paths = Field(default_factory=list)  # raw text
    gold: _Paths = Field(default_factory=list)  # odd lines are for tuning and even lines for testing
    tuning: _Paths = Field(default_factory=list)  # gold whose lines are all for tuning
    keywords: list[str] = Field(default_factory=list)  # a paragraph needs a word with one of these prefixes


class SupervisionConfig(ConfigSection):
    """The training signals that are derived from raw text."""

    hidden: bool = True  # masked morphology
    spelled: bool = True  # weak labels from spelled-out numbers and units
    readings: bool = True  # pseudo-labels
    confidence: PositiveFraction = 0.9  # the probability that a pseudo-label needs to enter the n-gram counts


class NetworkConfig(ConfigSection):
    inputs: Literal["words", "subwords", "features"] = "features"  # how a token is encoded
    subwords: int = Field(default=8000, ge=100, le=100_000)  # the size of the subword vocabulary
    student: Architecture = "window"  # the network that normalizes
    teacher: Architecture = "sentence"  # the network that labels the corpus
    passes: PositiveFloat = 1.0  # scales the number of pretraining epochs


class ExperimentConfig(Hyperparameters):
    """All settings of a run. `experiment_file.parse_experiment` makes its paths absolute."""

    name: _Name  # of the output directory, the MLflow experiment and the registered model
    language: str = DEFAULT_LANGUAGE  # the name of its grammar directory
    extends: str | None = None  # the base model, to which the domains are added
    rounds: NonNegativeInt = 2  # the maximum number of self-training rounds
    patience: PositiveInt = 2  # rounds with no new champion, after which training stops early
    seed: str | None = None  # a directory that the `seed` command wrote
    seed_text: _Paths = Field(default_factory=list)  # corpora from which to count the seed instead
    lexicon: _Paths = Field(default_factory=list)  # files that the model trains with and includes
    weights: WeightSource = "shipped"  # the initial log-linear weights
    corpus_share: PositiveFraction = 1.0  # of each corpus's paragraphs, that is sampled
    random_seed: NonNegativeInt = 1  # for initialization and batch order
    show: list[str] = Field(default_factory=list)  # sentences to normalize with the champion
    teach: SupervisionConfig = SupervisionConfig()
    network: NetworkConfig = NetworkConfig()
    domains: dict[_Name, DomainConfig] = Field(min_length=1)

    @property
    def seed_directory(self) -> Path:
        return Path(self.seed) if self.seed else get_shipped_directory("lm") / "seed"

    @property
    def first_domain(self) -> str:
        return next(iter(self.domains))

    def dump_sections(self, *names: str) -> dict[str, Any]:
        """Return the sections and top-level keys in `names` as JSON-serializable values."""
        values = self.model_dump()
        return {name: values[name] for name in names}

    def list_parameters(self) -> dict[str, Any]:
        """Return the settings that determine the model, except paths, as one flat table.

        The keys of `teach` and `network` have no section prefix.
        """
        return {
            **self.dump_sections("language", "weights", "corpus_share", "random_seed"),
            **self.teach.model_dump(),
            **self.network.model_dump(),
            **flatten_table(self.dump_sections(*Hyperparameters.model_fields)),
        }
