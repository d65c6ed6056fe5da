import os
import threading
from concurrent.futures import CancelledError
from itertools import count, repeat

import numpy as np
import pytest

from bootstrap_tn.optimization.config import OptimizerConfig
from bootstrap_tn.optimization.optimizer import create_schedule, run_optimizer
from bootstrap_tn.parallel.background import start_background_tasks

INITIAL_WEIGHTS = {"bias": np.zeros(3, np.float32)}


def compute_squared_error(weights, target, random_key):
    return ((weights["bias"] - target) ** 2).sum()


@pytest.mark.parametrize("step_count", [1, 15, 60, 3000])
def test_schedule_is_trapezoidal(step_count):
    schedule = create_schedule(0.004, step_count, OptimizerConfig())
    warmup_steps = min(100, step_count / 10 + 1)
    steps = range(0, step_count, 1 + step_count // 200)
    expected = [0.004 * min((step + 1) / warmup_steps, 1, 1.5 * (1 - step / step_count)) for step in steps]
    assert [schedule(step) for step in steps] == pytest.approx(expected, rel=1e-4)


def test_optimizer_converges_and_returns_half_precision_values():
    target = np.array([1, -2, 0.3], np.float32)
    config = OptimizerConfig(weight_decay=0.0)
    bias = run_optimizer(compute_squared_error, INITIAL_WEIGHTS, repeat(target), 300, 0.05, config)["bias"]
    assert bias == pytest.approx(target, abs=0.01)
    assert np.array_equal(bias, bias.astype(np.float16))
    assert not INITIAL_WEIGHTS["bias"].any()


def test_update_is_compiled_once_for_all_step_counts_and_learning_rates():
    traces = []

    def compute_traced_loss(weights, target, random_key):
        traces.append(target)
        return compute_squared_error(weights, target, random_key)

    for step_count, learning_rate in [(3, 0.1), (7, 0.1), (20, 0.01)]:
        run_optimizer(compute_traced_loss, INITIAL_WEIGHTS, repeat(1.0), step_count, learning_rate)
    assert len(traces) == 1


@pytest.mark.skipif(os.process_cpu_count() < 2, reason="needs two cores")
def test_background_training_is_concurrent_and_is_cancelled_on_exit():
    barrier = threading.Barrier(2)

    def train_indefinitely():
        barrier.wait(60)
        return run_optimizer(compute_squared_error, INITIAL_WEIGHTS, count(), 10**9, 0.1)

    with start_background_tasks(2) as background_tasks:
        wait_for_result = background_tasks.submit(train_indefinitely)
        barrier.wait(60)
    with pytest.raises(CancelledError):
        wait_for_result()
