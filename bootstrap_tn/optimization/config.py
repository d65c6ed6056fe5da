"""The optimizer's hyperparameters, and the base class of every configuration section."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

PositiveFloat = Annotated[float, Field(gt=0)]
NonNegativeFloat = Annotated[float, Field(ge=0)]
PositiveFraction = Annotated[float, Field(gt=0, le=1)]
ProperFraction = Annotated[float, Field(ge=0, lt=1)]


class ConfigSection(BaseModel):
    """An immutable group of settings that rejects unknown keys and values of the wrong type."""

    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, allow_inf_nan=False)


class OptimizerConfig(ConfigSection):
    """AdamW with gradient clipping, and a learning rate that warms up and decays linearly."""

    max_gradient_norm: PositiveFloat = 2.0  # the global norm to which gradients are clipped
    beta1: ProperFraction = 0.9  # the decay rate of Adam's first moment
    beta2: ProperFraction = 0.99  # the decay rate of Adam's second moment
    weight_decay: NonNegativeFloat = 0.02  # decoupled, and scaled by the learning rate
    warmup_fraction: ProperFraction = 0.1  # of the steps, over which the learning rate rises
    max_warmup_steps: Annotated[int, Field(ge=1)] = 100  # the limit on the warm-up of a long run
    decay_fraction: PositiveFraction = 2 / 3  # of the steps, over which the learning rate falls to zero


DEFAULT_OPTIMIZER_CONFIG = OptimizerConfig()
