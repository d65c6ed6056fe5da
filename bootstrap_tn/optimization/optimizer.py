"""Minimizes a loss with AdamW in JAX."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from bootstrap_tn.model.layers import Array, ArrayBackend, Weights
from bootstrap_tn.optimization.config import DEFAULT_OPTIMIZER_CONFIG, OptimizerConfig
from bootstrap_tn.parallel.background import raise_if_cancelled
from bootstrap_tn.parallel.progress import track_progress

# Asynchronous dispatch has a single thread, which would serialize networks that train concurrently.
jax.config.update("jax_cpu_enable_async_dispatch", False)  # type: ignore[no-untyped-call]

JAX_BACKEND = ArrayBackend(jnp, jax.lax.scan)

type LossFunction = Callable[..., Array]


def copy_to_device(weights: Weights) -> Weights:
    return {name: jnp.array(array) for name, array in weights.items()}


def create_schedule(peak_rate: float, step_count: int, config: OptimizerConfig) -> Callable[[int], float]:
    """Return the learning rate by step: a linear warm-up, a plateau at `peak_rate` and a linear decay."""
    warmup_steps = min(config.max_warmup_steps, config.warmup_fraction * step_count + 1)
    warmup = optax.linear_schedule(0.0, peak_rate, warmup_steps)
    decay = optax.linear_schedule(peak_rate / config.decay_fraction, 0.0, step_count)
    # The warm-up is one step ahead, so that the first update is not zero.
    return lambda step: min(float(warmup(step + 1)), float(decay(step)))


def _create_optimizer(config: OptimizerConfig, learning_rate: Array) -> optax.GradientTransformation:
    return optax.chain(
        optax.clip_by_global_norm(config.max_gradient_norm),
        optax.adamw(learning_rate, b1=config.beta1, b2=config.beta2, weight_decay=config.weight_decay),
    )


# The learning rate is a traced argument. Compiling the schedule in would recompile for each step count.
@partial(jax.jit, static_argnames=("loss", "config"), donate_argnames=("weights", "state"))
def _apply_update(
    loss: LossFunction,
    config: OptimizerConfig,
    weights: Weights,
    state: optax.OptState,
    learning_rate: float,
    step: int,
    batch: Any,
    loss_arguments: tuple[Any, ...],
) -> tuple[Weights, optax.OptState]:
    gradients = jax.grad(loss)(weights, batch, jax.random.key(step), *loss_arguments)
    updates, state = _create_optimizer(config, learning_rate).update(gradients, state, weights)
    return optax.apply_updates(weights, updates), state


def run_optimizer(
    loss: LossFunction,
    initial_weights: Weights,
    batches: Iterator[Any],
    step_count: int,
    learning_rate: float,
    config: OptimizerConfig = DEFAULT_OPTIMIZER_CONFIG,
    loss_arguments: tuple[Any, ...] = (),
) -> Weights:
    """Minimize `loss(weights, batch, random_key, *loss_arguments)`, with one of `batches` for each step.

    The update is compiled once for each `loss` object, so callers should reuse theirs. The result is
    rounded to half precision, as it is stored, so that a resumed run continues from the same weights.
    """
    weights = copy_to_device(initial_weights)
    state = _create_optimizer(config, learning_rate).init(weights)
    schedule = create_schedule(learning_rate, step_count, config)
    for step in track_progress(range(step_count), "training", step_count):
        raise_if_cancelled()
        weights, state = _apply_update(
            loss, config, weights, state, schedule(step), step, next(batches), loss_arguments
        )
    return {name: np.asarray(array, np.float16).astype(np.float32) for name, array in weights.items()}
