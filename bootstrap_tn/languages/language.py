"""A language: the tables in `grammars/NAME/`, and the components that are built from them.

A language needs no code. One with its own analyzer, syntax or number names subclasses `Language` as
`LANGUAGE` in `bootstrap_tn/languages/NAME/language.py`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import pynini

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.attributes import collect_attribute_values
from bootstrap_tn.grammar.candidates import SpanFeatures
from bootstrap_tn.grammar.conditions import Conditions
from bootstrap_tn.grammar.lexicon import Lexicon, LexiconEntry
from bootstrap_tn.grammar.loader import GrammarLoader, read_language_settings
from bootstrap_tn.grammar.number_files import NumberFiles
from bootstrap_tn.grammar.numbers import NumberVerbalizer
from bootstrap_tn.grammar.patterns import PatternCompiler
from bootstrap_tn.grammar.schema import Grammar
from bootstrap_tn.grammar.speech import SpokenForms
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.tagger import SpanTagger
from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY, Tokenizer
from bootstrap_tn.grammar.transforms import create_transforms
from bootstrap_tn.grammar.verbalizer import Verbalizer
from bootstrap_tn.grammar.word_lists import WordLists
from bootstrap_tn.languages.features import (
    Context,
    FeatureGroup,
    FeatureTemplate,
    NgramFeature,
    Observation,
    TagProjection,
    create_feature_projection,
    create_symbol_projection,
    get_use,
)
from bootstrap_tn.morphology.analyzer import MorphologicalAnalyzer, TableAnalyzer
from bootstrap_tn.morphology.inflection import Inflection, Paradigm
from bootstrap_tn.text.sentences import SENTENCE_END_PATTERN

DEFAULT_WEIGHT_GROUP = "any"
_MAX_TOKEN_LENGTH = 40  # characters before a period that can bear on whether it ends a sentence


class Language:
    def __init__(self, directory: Path) -> None:
        self.name = directory.resolve().name
        self.directory = directory
        self.tables = Tables(directory)
        self.settings = read_language_settings(directory)
        self.code = self.settings.code
        paradigm_rows = self.tables.get_rows("paradigms") + self.tables.get_rows("nouns")
        self.inflection = Inflection(self.tables.get_rows("features"), paradigm_rows, self.look_up_paradigm)

    @cached_property
    def loader(self) -> GrammarLoader:
        """Reads the rule files, which the analyzer and the number names do not need."""
        return GrammarLoader(self.tables, self.settings)

    @property
    def grammar(self) -> Grammar:
        return self.loader.grammar

    @cached_property
    def analyzer(self) -> MorphologicalAnalyzer:
        return self.create_analyzer()

    @cached_property
    def _number_files(self) -> NumberFiles:
        return NumberFiles(self.tables, self.inflection, self.settings.speech.joiner)

    @cached_property
    def number_verbalizer(self) -> NumberVerbalizer:
        return self._number_files.load_verbalizer(self.compile_transducers)

    @cached_property
    def speech(self) -> SpokenForms:
        return SpokenForms(self.tables, self.settings.speech, self.inflection, self.number_verbalizer)

    @cached_property
    def default_tagger(self) -> SpanTagger:
        """The tagger with no user lexicon."""
        return self.create_tagger()

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.default_tagger)

    def create_tagger(self, entries: Sequence[LexiconEntry] = (), letter_names: bool = False) -> SpanTagger:
        """`entries` override the tables. With `letter_names`, acronyms are spelled by name."""
        lexicon = Lexicon(entries, self.inflection)
        word_lists = WordLists(
            self.tables, self.grammar.word_lists, self.inflection, {"units": lexicon.units}
        )
        patterns = PatternCompiler(self.grammar.patterns, word_lists)
        letter_rows = self.tables.get_rows("letters") if letter_names else []
        transforms = create_transforms(self.analyzer, self.inflection, letter_rows)
        verbalizer = Verbalizer(self.grammar, patterns, transforms, self.number_verbalizer)
        conditions = Conditions(self.grammar.conditions, patterns, self.analyzer)
        return SpanTagger(self.grammar, verbalizer, conditions, lexicon)

    def split_sentences(self, paragraph: str) -> Iterator[str]:
        start = 0
        for match in SENTENCE_END_PATTERN.finditer(paragraph):
            preceding_text = paragraph[max(start, match.start() - _MAX_TOKEN_LENGTH) : match.start() + 1]
            if self.tokenizer.ends_sentence(preceding_text.split()[-1]):
                yield paragraph[start : match.end()].strip()
                start = match.end()
        if remainder := paragraph[start:].strip():
            yield remainder

    def compile_transducers(self) -> dict[str, pynini.Fst]:
        # Imported late, since pynini's library compiles its helpers when it is imported.
        from bootstrap_tn.grammar.transducers import build_transducers

        return build_transducers(
            self.tables,
            self.inflection,
            self.build_number_transducers(is_lenient=False),
            self.build_number_transducers(is_lenient=True),
        )

    def build_compiled_files(self) -> None:
        """Write the missing or stale files that spare each start from deriving them from the tables."""
        transducers = self.compile_transducers()
        if not self._number_files.archive_path.exists() or self._number_files.is_stale(transducers):
            self._number_files.write_files(transducers)
        self.default_tagger.prefix_filters.write_cache()

    def find_stale_files(self) -> list[Path]:
        """Return the compiled files that differ from what the current tables and code give."""
        stale_paths = []
        if self._number_files.is_stale(self.compile_transducers()):
            stale_paths.append(self._number_files.archive_path)
        if self.default_tagger.prefix_filters.is_cache_stale():
            stale_paths.append(self.default_tagger.prefix_filters.path)
        return stale_paths

    def compute_source_digest(self) -> str:
        """Return a digest of the rules and tables that ignores comments, descriptions and examples."""
        from bootstrap_tn.grammar.digest import compute_grammar_digest

        return compute_grammar_digest(self.tables)

    def list_declared_attributes(self) -> dict[str, set[str]]:
        """Return the values that the rules and tables give to each attribute that the network embeds.

        The keys are `semiotic_class`, `use`, `phrase_type`, `shape` and `unit_class`.
        """
        return collect_attribute_values(self.grammar, self.tables)

    # A subclass overrides the following where it can do better than the tables.

    def create_analyzer(self) -> MorphologicalAnalyzer:
        return TableAnalyzer(self.inflection)

    def look_up_paradigm(self, lemma: str) -> Paradigm:
        """Return the forms of a lemma that the tables lack, or an empty paradigm."""
        return {}

    def build_number_transducers(self, is_lenient: bool) -> dict[str, pynini.Fst]:
        """Return transducers from digits to templates, which replace the columns of `numbers.tsv`.

        Build them in the language's `transducers.py`: an edit to that module makes the compiled ones stale.
        Lenient ones also generate the nonstandard names that the inverse grammar must parse.
        """
        return {}

    @cached_property
    def _projections(self) -> dict[str, TagProjection]:
        return {"use": get_use} | {name: create_feature_projection(name) for name in self.inflection.features}

    @cached_property
    def ngram_features(self) -> tuple[NgramFeature, ...]:
        return tuple(
            NgramFeature(f"{side}_{name}", create_symbol_projection(projection))
            for name, projection in self._projections.items()
            for side in ("left", "right")
        )

    def extract_context(self, span_features: SpanFeatures, left: list[str], right: list[str]) -> Context:
        """`left` and `right` are the tokens on each side of the span, nearest first."""
        histories = tuple(
            tuple(token.lower() for token in reversed(tokens[:2])) or (SENTENCE_BOUNDARY,)
            for _ in self._projections
            for tokens in (left, right)
        )
        shape_features = _get_shape_features(span_features.shape, *self._projections.values())
        return Context((DEFAULT_WEIGHT_GROUP,), histories, [shape_features], None)

    def get_ngram_source_version(self) -> str:
        raise InputError(f"language {self.name!r} has no published n-grams; give a seed corpus with --text")

    def read_number_ngrams(self, shard_index: int, shard_count: int) -> Iterable[tuple[Sequence[str], int]]:
        """Yield one shard of the published n-grams that contain a number word, with their counts."""
        return ()

    def observe_ngram(self, words: Sequence[str]) -> Iterable[Observation]:
        return ()


@cache
def _get_shape_features(shape: str, *projections: TagProjection) -> FeatureGroup:
    return FeatureGroup([FeatureTemplate(f"shape:{shape}", projection) for projection in projections])
