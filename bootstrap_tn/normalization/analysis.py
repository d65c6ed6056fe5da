"""The result of `Normalizer.analyze`. The field names and their order are those of `--format jsonl`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """One candidate reading of a span."""

    spoken: str
    kind: str  # the semiotic class
    tags: dict[str, str]  # the use, morphosyntactic features and variant that apply
    confidence: float  # the probability that the reading is correct
    views: float  # its probability under the log-linear n-gram model alone
    network: float | None  # its probability under the network alone; None if that did not score it


@dataclass(frozen=True)
class Span:
    """A written expression and its 1-best reading. Offsets count characters."""

    start: int  # in the source
    end: int
    output_start: int  # in the normalized text
    output_end: int
    written: str
    spoken: str
    kind: str  # the semiotic class
    tags: dict[str, str]
    confidence: float
    domain: str
    alternatives: tuple[Reading, ...]  # the n-best readings, best first
    entry: str  # the file and line of the lexicon entry that matched, or ""


@dataclass(frozen=True)
class Analysis:
    source: str
    text: str  # the normalized text
    spans: tuple[Span, ...]
