"""The self-training loop, from an experiment to its champion model."""

import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bootstrap_tn.model.artifact import copy_model
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.background import start_background_tasks
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.storage.atomic import atomic_write
from bootstrap_tn.storage.cache import ArtifactCache
from bootstrap_tn.storage.outputs import write_output_directory
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.examples import create_gold_instances
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.preparation import prepare_seed_counts
from bootstrap_tn.training.results import (
    TUNING_CHECK_PREFIX,
    History,
    ModelComparison,
    RoundResult,
    compare_checks,
    read_round_result,
)
from bootstrap_tn.training.rounds import (
    PreviousRound,
    RoundInputs,
    Runtime,
    run_initial_round,
    run_training_round,
)
from bootstrap_tn.training.validation import check_predictions, run_held_out_checks

CHAMPION_DIRECTORY_NAME = "champion"


def _get_round_directory(output_directory: Path, number: int) -> Path:
    return output_directory / f"round-{number}"


def _prepare_initial_round(inputs: RoundInputs, runtime: Runtime) -> Path:
    """Return round 0 from the cache. It trains no network, so most arms of a sweep share it."""
    config = inputs.experiment.config
    cache_inputs = {
        "files": {key: digest for key, digest in inputs.experiment.fingerprints.items() if key != "settings"},
        "corpus": inputs.corpus.directory.name,
        "domains": list(config.domains),
        "lexicon_names": [Path(path).name for path in config.lexicon],
        "masking": [config.batching.sequence_length, config.batching.mask_interval],
        **config.dump_sections(
            "examples", "counting", "estimation", "assembly", "weight_fitting", "validation"
        ),
    }
    return runtime.cache.get_or_build("initial", cache_inputs, partial(run_initial_round, inputs, runtime, 0))


def _generate_round_results(
    inputs: RoundInputs, runtime: Runtime, output_directory: Path
) -> Iterator[RoundResult]:
    """Run each round on demand. A round whose directory exists is finished, and is only read."""
    config = inputs.experiment.config
    # Without pseudo-labels, every later round would equal round 1.
    last_number = config.rounds if config.teach.readings else min(config.rounds, 1)
    next_teacher = None
    for number in range(last_number + 1):
        round_directory = _get_round_directory(output_directory, number)
        if not round_directory.exists():
            with atomic_write(round_directory) as temporary_directory:
                if number == 0:
                    shutil.copytree(_prepare_initial_round(inputs, runtime), temporary_directory)
                elif inputs.corpus.word_count == 0:
                    run_initial_round(inputs, runtime, number, temporary_directory)
                else:
                    previous_directory = _get_round_directory(output_directory, number - 1)
                    previous = PreviousRound(number - 1, previous_directory, next_teacher)
                    next_teacher = run_training_round(inputs, runtime, previous, temporary_directory)
        else:
            next_teacher = None
        yield read_round_result(round_directory)


def run_rounds(
    experiment: Experiment,
    corpus: Corpus,
    cache: ArtifactCache,
    executor: Executor,
    output_directory: Path,
    on_round_end: Callable[[History], None],
) -> History:
    """Run or resume the rounds in `output_directory` until they stop improving, and copy the champion."""
    config = experiment.config
    inputs = RoundInputs(experiment, corpus, prepare_seed_counts(experiment, cache, executor))
    history = History(config.validation)
    with start_background_tasks(executor.worker_count) as background_tasks:
        runtime = Runtime(cache, executor, background_tasks)
        for result in _generate_round_results(inputs, runtime, output_directory):
            history.add_round(result)
            on_round_end(history)
            print(f"round {result.number}: {history.decisions[-1]}", file=sys.stderr)
            if history.rounds_since_promotion >= config.patience:
                break
    with write_output_directory(output_directory / CHAMPION_DIRECTORY_NAME) as temporary_directory:
        copy_model(_get_round_directory(output_directory, history.champion_number), temporary_directory)
    return history


def compare_models(
    experiment: Experiment, corpus: Corpus, champion_directory: Path, challenger_directory: Path
) -> ModelComparison:
    """Compare two finished models on held-out text and on the tuning gold, and return the worse outcome."""
    held_out = corpus.read_held_out_sentences()
    held_out_checks = []
    tuning_checks = []
    for model_directory in (champion_directory, challenger_directory):
        normalizer = Normalizer(model=model_directory)
        held_out_checks.append(
            run_held_out_checks(normalizer, held_out, experiment.gold.regression, experiment.config.examples)
        )
        instances = create_gold_instances(normalizer, experiment.gold.tuning)
        tuning_checks.append({TUNING_CHECK_PREFIX: check_predictions(normalizer, instances)})
    return min(
        compare_checks(champion_checks, challenger_checks, experiment.config.validation)
        for champion_checks, challenger_checks in (held_out_checks, tuning_checks)
    )
