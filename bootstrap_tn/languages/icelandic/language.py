"""Connects the Icelandic components to the `Language` interface."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import pynini

from bootstrap_tn.grammar.candidates import SpanFeatures
from bootstrap_tn.languages.features import Context, NgramFeature, Observation
from bootstrap_tn.languages.icelandic import icegrams
from bootstrap_tn.languages.icelandic.analyzer import BinAnalyzer
from bootstrap_tn.languages.icelandic.context import extract_context
from bootstrap_tn.languages.icelandic.ngram_features import NGRAM_FEATURES
from bootstrap_tn.languages.icelandic.paradigms import look_up_bin_paradigm
from bootstrap_tn.languages.icelandic.parser import ShallowParser
from bootstrap_tn.languages.language import Language
from bootstrap_tn.morphology.inflection import Paradigm

_PRECOMPUTED_WORD_COUNT = 400_000


class Icelandic(Language):
    @cached_property
    def bin_analyzer(self) -> BinAnalyzer:
        return BinAnalyzer(self.tables, self.speech.number_words)

    @cached_property
    def parser(self) -> ShallowParser:
        return ShallowParser(self.tables, self.inflection, self.speech.number_words, self.bin_analyzer)

    @cached_property
    def ngram_features(self) -> tuple[NgramFeature, ...]:
        return NGRAM_FEATURES

    def create_analyzer(self) -> BinAnalyzer:
        return self.bin_analyzer

    def look_up_paradigm(self, lemma: str) -> Paradigm:
        return look_up_bin_paradigm(lemma)

    def build_number_transducers(self, is_lenient: bool) -> dict[str, pynini.Fst]:
        # Imported late, since pynini's library compiles its helpers when it is imported.
        from bootstrap_tn.languages.icelandic.transducers import NumberNameGrammar

        conjunction = self.settings.speech.joiner
        return NumberNameGrammar(self.tables, self.inflection, conjunction, is_lenient).build_transducers()

    def build_compiled_files(self) -> None:
        super().build_compiled_files()
        analyzer = self.bin_analyzer
        if not analyzer.precomputed.path.exists() or analyzer.has_stale_analyses():
            analyzer.write_precomputed_analyses(icegrams.list_frequent_words(_PRECOMPUTED_WORD_COUNT))

    def find_stale_files(self) -> list[Path]:
        stale_files = super().find_stale_files()
        if self.bin_analyzer.has_stale_analyses():
            stale_files.append(self.bin_analyzer.precomputed.path)
        return stale_files

    def extract_context(self, span_features: SpanFeatures, left: list[str], right: list[str]) -> Context:
        return extract_context(self.parser, span_features, left, right)

    def get_ngram_source_version(self) -> str:
        return icegrams.get_icegrams_version()

    def read_number_ngrams(self, shard_index: int, shard_count: int) -> Iterable[tuple[Sequence[str], int]]:
        return icegrams.read_trigrams(self.parser.small_number_words, shard_index, shard_count)

    def observe_ngram(self, words: Sequence[str]) -> Iterable[Observation]:
        return icegrams.observe_ngram(self.parser, self.tokenizer, words)


LANGUAGE = Icelandic
