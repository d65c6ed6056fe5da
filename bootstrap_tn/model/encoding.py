"""Encodes words, spans and tags as indexes into the network's inputs and outputs.

A network's file lists its inputs and outputs by name, so the prefixes here are part of the stored format.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Final, NamedTuple

from bootstrap_tn.grammar.candidates import SpanFeatures, Tag
from bootstrap_tn.grammar.tokens import SENTENCE_BOUNDARY, truncate_at_boundary
from bootstrap_tn.languages.language import Language
from bootstrap_tn.morphology.analyzer import ADJECTIVE, NOUN
from bootstrap_tn.morphology.features import Form

# The encoding schemes: whole words, subwords, or subwords with linguistic features.
WORDS_SCHEME: Final = "words"
SUBWORDS_SCHEME: Final = "subwords"
FEATURES_SCHEME: Final = "features"

MAX_LEFT_WORDS: Final = 16
MAX_RIGHT_WORDS: Final = 8
WORD_END: Final = "_"
UNKNOWN_INDEX: Final = 0  # also pads
# By the number of words that precede a span in its sentence. The last bucket is for any greater number.
POSITION_BUCKETS: Final = (0, 1, 2, 2, 2, 3)

_MAX_SUBWORDS: Final = 4
_MAX_SUBWORD_LENGTH: Final = 24
_MAX_ANALYZER_FEATURES: Final = 3
_MAX_WORD_FEATURES: Final = 2 + _MAX_ANALYZER_FEATURES  # with capitalization and the lemma
_INPUTS_PER_WORD: Final = {
    WORDS_SCHEME: 1,
    SUBWORDS_SCHEME: _MAX_SUBWORDS,
    FEATURES_SCHEME: _MAX_SUBWORDS + _MAX_WORD_FEATURES,
}


class FixedNames(NamedTuple):
    """The network's inputs and outputs that the language determines, whatever the corpus."""

    input_names: list[str]
    output_names: list[str]


def _list_form_outputs(form: Form) -> list[str]:
    return [*[f"value:{value}" for value in form], f"form:{'.'.join(form)}"]


def list_tag_outputs(tag: Tag) -> list[str]:
    """Return the outputs whose sum is the tag's logit. The variant is left to the log-linear model."""
    return [f"kind:{tag.semiotic_class}", f"use:{tag.use}", *_list_form_outputs(tag.features.values)]


def _list_all_forms(language: Language) -> set[Form]:
    """Return the forms, with those in which a value that only the model distinguishes is substituted."""
    inflection = language.inflection
    forms = set(inflection.forms)
    for model_value, surface_value in inflection.surface_values.items():
        for form in inflection.forms:
            forms.add(tuple([model_value if value == surface_value else value for value in form]))
    return forms


def list_fixed_names(language: Language) -> FixedNames:
    attributes = language.list_declared_attributes()
    semiotic_classes = attributes["semiotic_class"] | {""}
    uses = attributes["use"] | semiotic_classes  # a tag's use defaults to its semiotic class
    outputs = {f"kind:{name}" for name in semiotic_classes} | {f"use:{name}" for name in uses}
    for form in _list_all_forms(language):
        outputs.update(_list_form_outputs(form))
    inputs = set(outputs)
    inputs.update([f"group:{name}" for name in attributes["phrase_type"] | {ADJECTIVE, NOUN}])
    inputs.update([f"shape:{name}" for name in attributes["shape"]])
    inputs.update([f"class:{name}" for name in attributes["unit_class"]])
    inputs.update([f"place:{bucket}" for bucket in POSITION_BUCKETS])
    inputs.update([f"lemma:{lemma}" for lemma in language.inflection.paradigms])
    return FixedNames(sorted(inputs), ["", *sorted(outputs)])


def _classify_capitalization(word: str) -> str:
    if word[1:].isupper():
        return "upper"
    return "title" if word[0].isupper() else "lower"


def list_word_features(language: Language, word: str) -> list[str]:
    """Return the names of the word's linguistic inputs."""
    names = [f"capitals:{_classify_capitalization(word)}"]
    if word[0].isalpha():
        entry = language.analyzer.look_up_word(word)
        names.append(f"lemma:{entry.lemma}")
        names.extend(entry.features[:_MAX_ANALYZER_FEATURES])
    return names


class FeatureEncoder:
    """Maps names to their indexes in `input_names` and `output_names`, or else to `UNKNOWN_INDEX`."""

    def __init__(
        self, language: Language, scheme: str, input_names: Sequence[str], output_names: Sequence[str]
    ) -> None:
        self.language = language
        self.scheme = scheme
        self.input_names = input_names
        self.output_names = output_names
        self.inputs_per_word = _INPUTS_PER_WORD[scheme]
        self._input_indexes = dict(zip(input_names, range(len(input_names))))
        self._output_indexes = dict(zip(output_names, range(len(output_names))))
        self.encode_word: Callable[[str], array[int]] = lru_cache(8192)(self._encode_word)
        self.encode_span: Callable[[SpanFeatures, str, int], array[int]] = lru_cache(4096)(self._encode_span)
        self.encode_tag: Callable[[Tag], list[int]] = cache(self._encode_tag)

    @staticmethod
    def from_json(language: Language, document: Mapping[str, Any]) -> FeatureEncoder:
        return FeatureEncoder(language, document["scheme"], document["names"], document["parts"])

    def to_json(self) -> dict[str, Any]:
        return {"scheme": self.scheme, "names": self.input_names, "parts": self.output_names}

    def _encode_names(self, names: list[str]) -> list[int]:
        return [self._input_indexes.get(name, UNKNOWN_INDEX) for name in names]

    def _encode_subwords(self, text: str) -> list[int]:
        """Segment by longest match from the end of `text`, where the inflectional suffix is."""
        indexes: list[int] = []
        end = len(text)
        while end and len(indexes) < _MAX_SUBWORDS:
            start = max(0, end - _MAX_SUBWORD_LENGTH)
            while start < end - 1 and text[start:end] not in self._input_indexes:
                start += 1
            indexes.append(self._input_indexes.get(text[start:end], UNKNOWN_INDEX))
            end = start
        return indexes

    def _encode_word(self, word: str) -> array[int]:
        text = word.lower() + WORD_END
        indexes = self._encode_names([text]) if self.scheme == WORDS_SCHEME else self._encode_subwords(text)
        if self.scheme == FEATURES_SCHEME:
            indexes += self._encode_names(list_word_features(self.language, word))
        return array("i", indexes + [UNKNOWN_INDEX] * (self.inputs_per_word - len(indexes)))

    def _encode_span(self, features: SpanFeatures, inherent_value: str, position_bucket: int) -> array[int]:
        """`inherent_value` is from `find_inherent_value`. The position is the last input."""
        names = [
            f"group:{features.phrase_type}",
            f"shape:{features.shape}",
            f"class:{features.unit_class}",
            f"value:{features.number}",
            f"value:{inherent_value}",
        ]
        if self.scheme == FEATURES_SCHEME:
            lemma = self.language.analyzer.look_up_word(features.lemma).lemma if features.lemma else ""
            names += [f"lemma:{lemma or features.lemma}", f"place:{position_bucket}"]
        else:
            names += ["", ""]
        return array("i", self._encode_names(names))

    def _encode_tag(self, tag: Tag) -> list[int]:
        return [self._output_indexes.get(name, UNKNOWN_INDEX) for name in list_tag_outputs(tag)]


@lru_cache(maxsize=4096)
def find_inherent_value(tags: tuple[Tag, ...]) -> str:
    """Return the value of the first feature that all inflected `tags` share (a unit's gender), or ""."""
    values = {tag.features.values[0] for tag in tags} - {""}
    return values.pop() if len(values) == 1 else ""


def get_position_bucket(left: list[str]) -> int:
    return POSITION_BUCKETS[len(truncate_at_boundary(left[: len(POSITION_BUCKETS) - 1]))]


def extract_window(
    left: list[str], right: list[str], left_size: int = MAX_LEFT_WORDS, right_size: int = MAX_RIGHT_WORDS
) -> list[str]:
    """Return the words of the sentence around a span in reading order, padded with `SENTENCE_BOUNDARY`."""
    left_words = truncate_at_boundary(left[:left_size])
    right_words = truncate_at_boundary(right[:right_size])
    left_padding = [SENTENCE_BOUNDARY] * (left_size - len(left_words))
    right_padding = [SENTENCE_BOUNDARY] * (right_size - len(right_words))
    return left_padding + left_words[::-1] + right_words + right_padding
