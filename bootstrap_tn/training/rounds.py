"""Runs the stages of one round, which write a model directory and its `RoundResult`."""

import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bootstrap_tn.model.layout import NETWORK_FILE, TEACHER_FILE
from bootstrap_tn.model.network import Network
from bootstrap_tn.normalization.config import NormalizerConfig
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.parallel.background import BackgroundTasks
from bootstrap_tn.parallel.executors import Executor
from bootstrap_tn.storage.cache import ArtifactCache
from bootstrap_tn.training.assembly import assemble_model
from bootstrap_tn.training.corpus import Corpus
from bootstrap_tn.training.counts import FeatureCounts
from bootstrap_tn.training.examples import LabeledInstance, create_gold_instances, select_informative
from bootstrap_tn.training.experiment import Experiment
from bootstrap_tn.training.labels import label_corpus, read_label_statistics
from bootstrap_tn.training.network_training import evaluate_masked_prediction
from bootstrap_tn.training.phases import distill_pseudo_labels, fine_tune_network, pretrain_network
from bootstrap_tn.training.preparation import TrainingData, prepare_training_data
from bootstrap_tn.training.pseudo_labels import PseudoLabeler, compute_corpus_metrics, pseudo_label_shard
from bootstrap_tn.training.results import (
    MASKED_CHECK,
    STATE_DIRECTORY_NAME,
    Checks,
    RoundResult,
    write_round_result,
)
from bootstrap_tn.training.tuning import FineTuner, tune_model, write_tuned_model
from bootstrap_tn.training.validation import evaluate_labeler, evaluate_test_gold, run_held_out_checks


class RoundInputs(NamedTuple):
    """The read-only data that every round of a run uses."""

    experiment: Experiment
    corpus: Corpus
    seed_counts: FeatureCounts


class Runtime(NamedTuple):
    """Where stages run and cache their results. No model depends on it."""

    cache: ArtifactCache
    executor: Executor
    background_tasks: BackgroundTasks


class PreviousRound(NamedTuple):
    number: int
    directory: Path
    next_teacher: Network | None  # if that round has already trained it

    @property
    def pseudo_label_directory(self) -> Path | None:
        return self.directory / STATE_DIRECTORY_NAME if self.number > 0 else None


class _PretrainedNetworks(NamedTuple):
    wait_for_student: Callable[[], Network]
    wait_for_teacher: Callable[[], Network]


class _PseudoLabeling(NamedTuple):
    labeler: PseudoLabeler
    directory: Path
    wait_for_next_teacher: Callable[[], Network] | None


class _StageTimer:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def measure_stage(self, name: str) -> Iterator[None]:
        start_time = time.perf_counter()
        yield
        self.seconds[name] = round(self.seconds.get(name, 0) + time.perf_counter() - start_time, 2)


def _create_normalizer_config(model_directory: Path) -> NormalizerConfig:
    """A unique `model_version` keeps a long-lived worker from reusing an earlier model at the same path."""
    return NormalizerConfig(model_directory, model_version=time.time_ns())


def _tune_and_evaluate(
    inputs: RoundInputs,
    runtime: Runtime,
    number: int,
    fine_tune: FineTuner | None,
    timer: _StageTimer,
    model_directory: Path,
) -> RoundResult:
    """Finish the assembled model in `model_directory`. The result has no pseudo-labeling metrics."""
    experiment = inputs.experiment
    with timer.measure_stage("tune"):
        untuned = Normalizer(model=model_directory)
        instances = create_gold_instances(untuned, experiment.gold.tuning)
        tuned = tune_model(experiment, inputs.corpus, untuned, instances, fine_tune, runtime.background_tasks)
        write_tuned_model(experiment, tuned, model_directory)
    with timer.measure_stage("evaluate"):
        normalizer_config = _create_normalizer_config(model_directory)
        checks = tuned.checks | _run_checks(experiment, inputs.corpus, normalizer_config.load())
        test_results = evaluate_test_gold(normalizer_config, experiment.gold.test, runtime.executor)
    return RoundResult(
        number=number,
        checks=checks,
        test_results=test_results,
        corpus_metrics={},
        acceptance_rates={},
        precisions={},
        stage_seconds=timer.seconds,
        tuning_span_count=len(instances),
    )


def _run_checks(experiment: Experiment, corpus: Corpus, normalizer: Normalizer) -> Checks:
    config = experiment.config
    held_out = corpus.read_held_out_sentences()
    checks = run_held_out_checks(normalizer, held_out, experiment.gold.regression, config.examples)
    network = normalizer.pipeline.get_ensemble(experiment.adapter_name).network
    sentences = [sentence for domain_sentences in held_out.values() for sentence in domain_sentences]
    if network is not None and sentences:
        checks[MASKED_CHECK] = evaluate_masked_prediction(network, sentences, config)
    return checks


def run_initial_round(inputs: RoundInputs, runtime: Runtime, number: int, model_directory: Path) -> None:
    """Tune the seed or the base model on the gold, with no training on the corpus."""
    timer = _StageTimer()
    with timer.measure_stage("estimate"):
        assemble_model(
            inputs.experiment, inputs.corpus, inputs.seed_counts, [], runtime.executor, model_directory
        )
    result = _tune_and_evaluate(inputs, runtime, number, None, timer, model_directory)
    write_round_result(result, model_directory)


def _start_pretraining(experiment: Experiment, data: TrainingData, runtime: Runtime) -> _PretrainedNetworks:
    """The student trains in the background, while the teacher trains in the thread that first needs it."""
    architectures = experiment.config.network
    student = runtime.background_tasks.submit(
        partial(pretrain_network, experiment, data, architectures.student, NETWORK_FILE, runtime.cache)
    )
    if architectures.teacher == architectures.student:
        return _PretrainedNetworks(student, student)
    teacher = partial(pretrain_network, experiment, data, architectures.teacher, TEACHER_FILE, runtime.cache)
    return _PretrainedNetworks(student, teacher)


def _train_teacher(
    experiment: Experiment,
    data: TrainingData,
    pretrained: _PretrainedNetworks,
    gold: Sequence[LabeledInstance],
    pseudo_label_directory: Path | None,
) -> Network:
    """`pseudo_label_directory` has the labels of the round before the one that this teacher will label."""
    step_fraction = experiment.config.distillation.teacher_step_fraction
    network = pretrained.wait_for_teacher()
    network = distill_pseudo_labels(experiment, data, network, pseudo_label_directory, step_fraction)
    return fine_tune_network(experiment, data, network, pseudo_label_directory, gold)


def _train_student(
    experiment: Experiment,
    data: TrainingData,
    pretrained: _PretrainedNetworks,
    pseudo_label_directory: Path | None,
) -> Network:
    return distill_pseudo_labels(experiment, data, pretrained.wait_for_student(), pseudo_label_directory)


def _run_pseudo_labeling(
    experiment: Experiment,
    data: TrainingData,
    pretrained: _PretrainedNetworks,
    previous: PreviousRound,
    runtime: Runtime,
    timer: _StageTimer,
    label_directory: Path,
) -> _PseudoLabeling:
    """Label the corpus with a teacher and the log-linear model of the `previous` round."""
    config = experiment.config
    with timer.measure_stage("teacher"):
        normalizer_config = _create_normalizer_config(previous.directory)
        gold = select_informative(create_gold_instances(normalizer_config.load(), experiment.gold.tuning))
        train_teacher = partial(_train_teacher, experiment, data, pretrained, gold)
        teacher = previous.next_teacher or train_teacher(previous.pseudo_label_directory)
        teacher_path = label_directory / experiment.adapter_name / TEACHER_FILE
        teacher.write(teacher_path)
    labeler = PseudoLabeler(
        normalizer_config, config.first_domain, teacher_path, config.teach.confidence, config.pseudo_labeling
    )
    with timer.measure_stage("label"):
        label_shard = partial(pseudo_label_shard, labeler, config)
        label_corpus(data.corpus, label_shard, config.counting, runtime.executor, label_directory)
    # An idle thread can train the next round's teacher, which needs only these labels.
    wait_for_next_teacher = None
    if runtime.background_tasks.is_concurrent and previous.number + 1 < config.rounds:
        wait_for_next_teacher = runtime.background_tasks.submit(partial(train_teacher, label_directory))
    return _PseudoLabeling(labeler, label_directory, wait_for_next_teacher)


def _add_labeling_metrics(result: RoundResult, inputs: RoundInputs, labeling: _PseudoLabeling) -> RoundResult:
    quality = evaluate_labeler(labeling.labeler, inputs.experiment.gold.test)
    corpus_metrics = {
        domain: compute_corpus_metrics(read_label_statistics(labeling.directory / domain))
        for domain in inputs.corpus.word_counts
    }
    return result._replace(
        corpus_metrics=corpus_metrics,
        acceptance_rates=quality.acceptance_rates,
        precisions=quality.precisions,
    )


def run_training_round(
    inputs: RoundInputs, runtime: Runtime, previous: PreviousRound, model_directory: Path
) -> Network | None:
    """Label the corpus, train both models on it, tune them and evaluate them.

    Return the next round's teacher if it was trained in the background.
    """
    experiment, corpus, seed_counts = inputs
    config = experiment.config
    timer = _StageTimer()
    with timer.measure_stage("prepare"):
        data = prepare_training_data(experiment, corpus, runtime.cache, runtime.executor)
    pretrained = _start_pretraining(experiment, data, runtime)

    label_directories = [data.label_directory] if config.teach.spelled else []
    labeling = None
    pseudo_label_directory = None
    if config.teach.readings:
        pseudo_label_directory = model_directory / STATE_DIRECTORY_NAME
        labeling = _run_pseudo_labeling(
            experiment, data, pretrained, previous, runtime, timer, pseudo_label_directory
        )
        label_directories.append(pseudo_label_directory)

    wait_for_student = runtime.background_tasks.submit(
        partial(_train_student, experiment, data, pretrained, pseudo_label_directory)
    )
    with timer.measure_stage("estimate"):
        assemble_model(experiment, corpus, seed_counts, label_directories, runtime.executor, model_directory)
    with timer.measure_stage("train"):
        student = wait_for_student()
    if labeling and config.network.teacher != student.architecture:
        # A later extension starts its own teacher from this one.
        adapter_directory = model_directory / experiment.adapter_name
        adapter_directory.mkdir(exist_ok=True)
        shutil.copyfile(labeling.labeler.teacher_path, adapter_directory / TEACHER_FILE)

    fine_tune = partial(fine_tune_network, experiment, data, student, pseudo_label_directory)
    result = _tune_and_evaluate(inputs, runtime, previous.number + 1, fine_tune, timer, model_directory)
    next_teacher = None
    if labeling:
        with timer.measure_stage("evaluate"):
            result = _add_labeling_metrics(result, inputs, labeling)
        if labeling.wait_for_next_teacher:
            with timer.measure_stage("teacher"):  # it reads `model_directory`, which the caller then renames
                next_teacher = labeling.wait_for_next_teacher()
    write_round_result(result._replace(stage_seconds=timer.seconds), model_directory)
    return next_teacher
