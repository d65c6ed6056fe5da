"""The library's interface to the normalization pipeline."""

from collections.abc import Iterable, Sequence
from itertools import batched
from pathlib import Path

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.lexicon import read_lexicon
from bootstrap_tn.model.artifact import Model
from bootstrap_tn.model.layout import GENERAL_DOMAIN
from bootstrap_tn.model.location import resolve_model_directory
from bootstrap_tn.normalization.analysis import Analysis
from bootstrap_tn.normalization.pipeline import ParsedInput, Pipeline
from bootstrap_tn.normalization.stream import Stream
from bootstrap_tn.text.document import Document
from bootstrap_tn.text.markup import SSML, TEXT, detect_markup_by_prefix

_TEXTS_PER_BATCH = 500  # limits the parsed documents that `normalize_all` holds at once

type LexiconPaths = str | Path | Sequence[str | Path] | None


def _list_lexicon_paths(lexicon: LexiconPaths) -> list[Path]:
    if isinstance(lexicon, str | Path):
        return [Path(lexicon)]
    return [Path(path) for path in lexicon or ()]


class Normalizer:
    """Converts numbers, abbreviations and symbols to their spoken form. It is thread-safe.

    `domain`: one of the model's domains; by default it is selected from each span's sentence.
    `model`: a model directory or an MLflow `models:/` URI; by default the shipped model.
    `lexicon`: one or more files of abbreviations, units and fixed readings.
    `letter_names`: spell acronyms with the names of the letters.
    """

    def __init__(
        self,
        domain: str | None = None,
        model: str | Path | None = None,
        lexicon: LexiconPaths = None,
        letter_names: bool = False,
    ) -> None:
        self.model = Model(resolve_model_directory(model))
        self.model.check_domain(domain)
        self.domain = domain
        self.language = self.model.language
        lexicon_paths = [*self.model.lexicon_paths, *_list_lexicon_paths(lexicon)]
        entries = [entry for path in lexicon_paths for entry in read_lexicon(path)]
        if entries or letter_names:
            tagger = self.language.create_tagger(entries, letter_names)
        else:
            tagger = self.language.default_tagger
        self.pipeline = Pipeline(self.model, tagger, domain)

    def resolve_domain(self, domain: str) -> str:
        """Return `domain` if the model has it, and otherwise the general domain."""
        return domain if domain in self.model.domains else GENERAL_DOMAIN

    def normalize(self, text: str, domain: str | None = None, markup: str | None = None) -> str:
        """Return `text` with each span replaced by its 1-best reading.

        `markup` is text, markdown, html or ssml. The default is ssml if `text` starts as SSML, else text.
        """
        self.model.check_domain(domain)
        return self.pipeline.normalize_input(self._parse_input(text, markup), domain)

    def normalize_all(
        self, texts: Iterable[str], domain: str | None = None, markup: str | None = None
    ) -> list[str]:
        """Return what `normalize` gives for each of `texts`. Batching makes this faster for short texts."""
        if isinstance(texts, str):
            raise InputError("texts: got one string; give a list of texts, or call `normalize`")
        outputs: list[str] = []
        for batch in batched(texts, _TEXTS_PER_BATCH, strict=False):
            self.model.check_domain(domain)
            outputs += self.pipeline.normalize_inputs(
                [self._parse_input(text, markup) for text in batch], domain
            )
        return outputs

    def normalize_ssml(self, document: str) -> str:
        """Return what `normalize` gives for an SSML `document`, which may be a fragment."""
        return self.normalize(document, markup=SSML)

    def stream(self, markup: str | None = None, domain: str | None = None) -> Stream:
        """Return a stream for one text that arrives in chunks: `feed` each chunk, then `flush`."""
        return Stream(self.pipeline, markup, domain)

    def analyze(
        self, text: str, n_best: int = 3, domain: str | None = None, markup: str | None = None
    ) -> Analysis:
        """Return the normalized text, with each span's offsets, tags, confidence and `n_best` readings."""
        self.model.check_domain(domain)
        return self.pipeline.analyze_input(self._parse_input(text, markup), n_best, domain)

    def _parse_input(self, text: str, markup: str | None) -> ParsedInput:
        parser = self.pipeline.create_parser(markup or detect_markup_by_prefix(text) or TEXT)
        return ParsedInput(text, Document(parser.parse_source(text, is_final=True)), parser.is_xml_output)
