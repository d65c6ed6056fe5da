"""Rewrites historical running text in modern spelling, preserving capitals, punctuation and layout."""

import re
import unicodedata
from pathlib import Path

from bootstrap_tn.applications.historical.artifact import load_reranker
from bootstrap_tn.applications.historical.reranker import RankedSpelling
from bootstrap_tn.normalization.analysis import Analysis, Reading, Span
from bootstrap_tn.resources import get_shipped_directory

SEMIOTIC_CLASS = "spelling"
# Letters and combining marks that are not part of a number, an address or a dotted abbreviation.
_WORD_PATTERN = re.compile(
    r"(?<![\w@/])(?<!\w\.)[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u1dc0-\u1dff])*+(?![\w@]|\.\w|://)"
)


def _fold_word(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower()


def extract_words(text: str) -> list[str]:
    """Return the words of `text` as the models see them: composed and in lower case."""
    return [_fold_word(word) for word in _WORD_PATTERN.findall(text)]


def _restore_case(spelling: str, written: str) -> str:
    """Return `spelling` capitalized like `written`, or `written` itself if they are the same word."""
    if spelling == _fold_word(written):
        return written
    spelling = spelling.replace("_", " ")
    if written[1:].isupper():
        return spelling.upper()
    return spelling.capitalize() if written[0].isupper() else spelling


def _create_reading(ranked: RankedSpelling, written: str) -> Reading:
    return Reading(
        spoken=_restore_case(ranked.spelling, written),
        kind=SEMIOTIC_CLASS,
        tags={},
        confidence=ranked.probability,
        views=ranked.probability,
        network=None,
    )


class Modernizer:
    """Modernizes spelling with `model`, a directory from `modernize-train` (default: the Icelandic model).

    `text` names the training text that the input resembles (default: the first).
    """

    def __init__(self, model: str | Path | None = None, text: str | None = None) -> None:
        model_directory = Path(model) if model else get_shipped_directory("lm") / "historical"
        self._reranker = load_reranker(model_directory, text)

    def modernize(self, text: str) -> str:
        return self.analyze(text, n_best=0).text

    def analyze(self, text: str, n_best: int = 3) -> Analysis:
        """Return the modern text, and a span with `n_best` alternatives for each word that changes."""
        matches = list(_WORD_PATTERN.finditer(text))
        written_words = [match.group() for match in matches]
        rankings = self._reranker.rank_spellings(
            [_fold_word(word) for word in written_words], [word[0].isupper() for word in written_words]
        )

        spans = []
        output_parts: list[str] = []
        source_offset = output_offset = 0
        for match, written, ranking in zip(matches, written_words, rankings, strict=True):
            modern = _restore_case(ranking[0].spelling, written)
            if modern == written:
                continue
            output_start = output_offset + match.start() - source_offset
            span = Span(
                start=match.start(),
                end=match.end(),
                output_start=output_start,
                output_end=output_start + len(modern),
                written=written,
                spoken=modern,
                kind=SEMIOTIC_CLASS,
                tags={},
                confidence=ranking[0].probability,
                domain="",
                alternatives=tuple(_create_reading(ranked, written) for ranked in ranking[:n_best]),
                entry="",
            )
            spans.append(span)
            output_parts += [text[source_offset : span.start], modern]
            source_offset = span.end
            output_offset = span.output_end
        output_parts.append(text[source_offset:])
        return Analysis(text, "".join(output_parts), tuple(spans))
