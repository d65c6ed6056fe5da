"""The output of `--format ssml`."""

from collections.abc import Iterable, Iterator

from bootstrap_tn.cli.blocks import split_at_segments
from bootstrap_tn.normalization.normalizer import Normalizer
from bootstrap_tn.text.markup.ssml import escape_xml

_SSML_NAMESPACE = "http://www.w3.org/2001/10/synthesis"


def wrap_in_ssml(spoken_chunks: Iterable[str], normalizer: Normalizer) -> Iterator[str]:
    """Yield an SSML document of normalized text. Each line break that is not a wrap ends a paragraph."""
    language = normalizer.language
    segmenter = normalizer.pipeline.segmenter
    yield f'<speak version="1.1" xmlns="{_SSML_NAMESPACE}" xml:lang="{language.code}">\n'
    for block in split_at_segments(filter(None, spoken_chunks), segmenter, whole_lines=True):
        sentence_elements = []
        for start, end in segmenter.find_segments(block):
            for sentence in language.split_sentences(block[start:end]):
                sentence_elements.append(f"<s>{escape_xml(' '.join(sentence.split()))}</s>")
            line_continues = block.startswith(" ", end)
            if sentence_elements and not line_continues:
                yield f'<p>{"".join(sentence_elements)}</p><break strength="strong"/>\n'
                sentence_elements = []
    yield "</speak>\n"
