"""A shallow parser that finds the words that govern a span, head it or agree with it.

`left` and `right` are the tokens on each side of the span, nearest first, from `prepare_tokens`.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Final

from bootstrap_tn.grammar.speech import NumberWord
from bootstrap_tn.grammar.tables import Tables
from bootstrap_tn.grammar.tokens import DASH, SENTENCE_BOUNDARY
from bootstrap_tn.languages.icelandic import forms, word_classes
from bootstrap_tn.languages.icelandic.analyzer import BinAnalyzer
from bootstrap_tn.languages.icelandic.word import Word
from bootstrap_tn.morphology.inflection import SLOT_PATTERN, Inflection

# Placeholder tokens. The n-gram models have the first two in their vocabulary.
CARDINAL_TOKEN: Final = "#"
ORDINAL_TOKEN: Final = "#."
UNOBSERVED_TOKEN: Final = "□"  # the text outside a published n-gram

ABSENT_WORD: Final = Word(word_classes.ABSENT)
ORDINAL_TRANSDUCER: Final = "ordinal"
_COLLECTIVE_TRANSDUCER: Final = "collective"

_CLASS_BY_SYMBOL: Final = {
    SENTENCE_BOUNDARY: word_classes.BOUNDARY,
    CARDINAL_TOKEN: word_classes.NUMBER,
    ORDINAL_TOKEN: word_classes.NUMBER,
    UNOBSERVED_TOKEN: word_classes.UNOBSERVED,
    ",": word_classes.COMMA,
    ":": word_classes.COLON,
    "(": word_classes.BRACKET,
    ")": word_classes.BRACKET,
}
_CLAUSE_BOUNDARY_CLASSES: Final = frozenset({*_CLASS_BY_SYMBOL.values(), word_classes.CONJUNCTION})

_MAX_NUMBER_WORD_VALUE: Final = 99
_PADDING_LENGTH: Final = 3  # lets a search look ahead without a bounds check
# How many tokens each search inspects.
_VERB_WINDOW: Final = 7
_CONJUNCTION_WINDOW: Final = 4
_PARTITIVE_WINDOW: Final = 5
_NUMBER_BEFORE_NOUN_WINDOW: Final = 2
_APPOSITION_WINDOW: Final = 4


class Head:
    """The head of a span at `right[index]`. `form_mask` has the forms that it and its modifiers allow."""

    def __init__(self, index: int, word: Word, form_mask: int) -> None:
        self.index = index
        self.word = word
        self.form_mask = form_mask


def get_number_token(is_ordinal: bool) -> str:
    return ORDINAL_TOKEN if is_ordinal else CARDINAL_TOKEN


def _is_number_token(token: str) -> bool:
    return token in (CARDINAL_TOKEN, ORDINAL_TOKEN)


def _map_wind_directions(tables: Tables, class_token: str) -> dict[str, str]:
    """Map each wind direction, spelled out or abbreviated, to `class_token`."""
    rows = tables.get_rows("directions")
    suffixes = ["", *tables.word_classes["wind_noun"]]
    spellings = [row["wind"] + suffix for row in rows for suffix in suffixes]
    spellings += [spelling.title() for spelling in spellings]
    spellings += [row["written"] for row in rows if len(row["written"]) > 1]
    return dict.fromkeys(spellings, class_token)


def _analyze_unit_symbols(tables: Tables, inflection: Inflection) -> dict[str, Word]:
    """Analyze each abbreviated unit as its noun in any case and number. Single letters are too ambiguous."""
    words: dict[str, Word] = {}
    for row in tables.get_rows("units"):
        lemmas = SLOT_PATTERN.findall(row["spoken"])
        for symbol in row["written"].split():
            if lemmas and (len(symbol) > 1 or symbol == "%"):
                gender = inflection.get_inherent_features(lemmas[-1])[forms.GENDER]
                words[symbol] = Word(word_classes.NOUN, forms.get_form_mask(gender), lemma=lemmas[-1])
    return words


class ShallowParser:
    def __init__(
        self,
        tables: Tables,
        inflection: Inflection,
        number_words: Mapping[str, NumberWord],
        analyzer: BinAnalyzer,
    ) -> None:
        self.noun_classes = analyzer.noun_classes
        self.word_lists = tables.word_classes
        self.small_number_words = {
            text: number_word
            for text, number_word in number_words.items()
            if number_word.value <= _MAX_NUMBER_WORD_VALUE
            and number_word.transducer != _COLLECTIVE_TRANSDUCER
        }
        self.day_prefixes = tuple(self.word_lists["day"])
        self._analyzer = analyzer
        self._links = self.word_lists["link"] | {DASH}
        self._conjunctions = self.word_lists["conjunction"] | {","}
        self._pronoun_masks = {
            pronoun: forms.get_form_mask(gender, forms.NOMINATIVE, forms.SINGULAR)
            for gender in (forms.MASCULINE, forms.FEMININE)
            for pronoun in self.word_lists[f"{gender}_pronoun"]
        }
        # The n-gram models see one token for all cardinals, one for ordinals and one for wind directions.
        wind_token = tables.get_rows("directions")[0]["wind"]
        self._class_tokens = {
            text: get_number_token(number_word.transducer == ORDINAL_TRANSDUCER)
            for text, number_word in self.small_number_words.items()
            if text not in self.word_lists["homograph"]
        }
        self._class_tokens.update(_map_wind_directions(tables, wind_token))
        self._transparent_tokens = {word.rstrip(".") for word in self.word_lists["transparent"]} | {
            wind_token
        }
        self._symbol_analyses = {symbol: Word(word_class) for symbol, word_class in _CLASS_BY_SYMBOL.items()}
        self._symbol_analyses.update(_analyze_unit_symbols(tables, inflection))
        self.analyze_token: Callable[[str], Word] = lru_cache(8192)(self._analyze_token)

    def prepare_tokens(self, tokens: list[str], padding_token: str) -> list[str]:
        """Replace numbers and wind directions by their class tokens, and pad the far end."""
        prepared = [
            get_number_token(token.endswith("."))
            if token[0].isdecimal()
            else self._class_tokens.get(token, token)
            for token in tokens
        ]
        for _ in range(_PADDING_LENGTH):
            prepared.append(padding_token)
        return prepared

    def _analyze_token(self, token: str) -> Word:
        if (word := self._symbol_analyses.get(token)) is not None:
            return word
        return self._analyzer.analyze_word(token) if token[0].isalpha() else Word(word_classes.PUNCTUATION)

    def find_governor(self, left: list[str], start: int = 0) -> int:
        """Return the index of the governing word, skipping `um`, `rúmlega` and the start of a range."""
        last_index = len(left) - 2
        i = start
        while i < last_index:
            token = left[i].lower()
            is_link = token in self._links
            if is_link and _is_number_token(left[i + 1]) and i + 2 <= last_index:
                i += 2
            elif token in self._transparent_tokens or (is_link and left[i + 1] == UNOBSERVED_TOKEN):
                i += 1
            else:
                break
        return min(i, last_index)

    def get_token_before_governor(self, left: list[str], governor_index: int) -> str:
        """Before a preposition, skip an auxiliary to the verb that selects the case: reiknað er með."""
        token = left[governor_index + 1]
        if (
            self.analyze_token(left[governor_index]).word_class == word_classes.PREPOSITION
            and token.lower() in self.word_lists["auxiliary"]
            and left[governor_index + 2] not in (SENTENCE_BOUNDARY, UNOBSERVED_TOKEN)
        ):
            return left[governor_index + 2]
        return token

    def find_verb(self, left: list[str], start: int) -> int | None:
        """Return the index of the clause's verb, if only its subject and adverbials intervene."""
        for i in range(start, min(len(left), start + _VERB_WINDOW)):
            word_class = self.analyze_token(left[i]).word_class
            if word_class in (word_classes.VERB, word_classes.COPULA):
                return i
            if word_class in _CLAUSE_BOUNDARY_CLASSES:
                break
        return None

    def has_subject(self, left: list[str], start: int, verb_index: int) -> bool:
        """Return whether the verb has a subject between `start` and itself, or directly before itself."""
        for i in [*range(start, verb_index), verb_index + 1]:
            word = self.analyze_token(left[i])
            # `við` is analyzed as a preposition, but before a verb it is a pronoun.
            if word.word_class == word_classes.PRONOUN or (
                i > verb_index and word.word_class == word_classes.PREPOSITION
            ):
                return left[i].lower() not in self.word_lists["expletive"]
            if word.noun_mask & forms.NOMINATIVE_MASK and i + 1 < len(left):
                preceding_class = self.analyze_token(left[i + 1]).word_class
                if preceding_class not in (word_classes.PREPOSITION, word_classes.PARTICLE):
                    return True
        return False

    def find_conjunct_governor(self, left: list[str], start: int) -> int | None:
        """Return the index of the word that governs a coordinated number: `fékk` in fékk 30% og 2 menn."""
        if self._conjunctions.isdisjoint(left[start : start + _CONJUNCTION_WINDOW]):
            return None
        for i in range(start + 1, len(left) - _PADDING_LENGTH):
            if left[i] == SENTENCE_BOUNDARY:
                break
            if _is_number_token(left[i]):
                governor_index = self.find_governor(left, i + 1)
                if left[governor_index] not in self._conjunctions:
                    return governor_index
        return None

    def _find_noun_phrase_start(self, right: list[str], is_ordinal: bool) -> int:
        """Skip coordinated numbers (2. og 3. maí), a hyphen (8-liða) and an intensifier (1 mjög stór)."""
        last_index = len(right) - 2
        number_token = get_number_token(is_ordinal)
        i = 0
        while i + 1 < last_index and right[i] in self._links and right[i + 1] == number_token:
            if right[i] == "," and not is_ordinal:
                break
            i += 2
        if right[i] == "-" and i < last_index:
            i += 1
        if right[i] in self.word_lists["intensifier"] and i < last_index:
            i += 1
        return i

    def find_head(self, right: list[str], is_ordinal: bool) -> Head:
        """Return the noun after any agreeing adjectives, or else the last adjective, or `ABSENT_WORD`."""
        last_index = len(right) - 2
        i = self._find_noun_phrase_start(right, is_ordinal)
        head = Head(i, ABSENT_WORD, 0)
        allowed_mask = forms.ALL_FORMS_MASK
        while i <= last_index:
            if right[i + 1] == "-" and i + 3 <= last_index:  # deildar- og bikarleikjum, BBQ-sósur
                i += 3 if right[i + 2] in self._links else 2
                continue
            word = self.analyze_token(right[i])
            noun_mask = word.noun_mask & allowed_mask
            adjective_mask = word.adjective_mask & allowed_mask
            if noun_mask and (
                head.word.word_class != word_classes.NOUN or word.word_class == word_classes.NOUN
            ):
                head = Head(i, word, noun_mask)
            elif adjective_mask and not head.word.noun_mask:
                head = Head(i, Word(word_classes.ADJECTIVE, verb_form=word.verb_form), adjective_mask)
            if not adjective_mask or word.lemma in self.noun_classes.measures:
                break
            allowed_mask = adjective_mask
            i += 1
        return head

    def find_partitive_mask(self, right: list[str]) -> int:
        """Return the plural forms of a partitive's noun (2 af 5 leikjum, 1 af undirstöðunum), or 0."""
        if right[0] in self.word_lists["partitive"]:
            for token in right[1 : 1 + _PARTITIVE_WINDOW]:
                word = self.analyze_token(token)
                plural_mask = word.noun_mask & forms.PLURAL_MASK
                if plural_mask and word.word_class == word_classes.NOUN and not word.adjective_mask:
                    return plural_mask
        return 0

    def find_plural_antecedent(self, left: list[str]) -> int | None:
        """Return the index of the nearest plural noun in the sentence that a headless number may count."""
        for i, token in enumerate(left):
            if token in (SENTENCE_BOUNDARY, UNOBSERVED_TOKEN):
                break
            word = self.analyze_token(token)
            if (
                word.noun_mask & forms.PLURAL_MASK & ~forms.GENITIVE_MASK
                and not word.adjective_mask
                and (word.word_class == word_classes.NOUN or not word.noun_mask & forms.SINGULAR_MASK)
            ):
                return i
        return None

    def has_preceding_cardinal(self, left: list[str], noun_index: int) -> bool:
        return CARDINAL_TOKEN in left[noun_index + 1 : noun_index + 1 + _NUMBER_BEFORE_NOUN_WINDOW]

    def find_preceding_noun_mask(self, left: list[str]) -> int:
        """Return the forms of the noun that a postposed modifier agrees with: Kristján 4., 5. maí sl."""
        form_mask = 0
        for token in left[:_APPOSITION_WINDOW]:
            word = self.analyze_token(token)
            form_mask = word.noun_mask or self._pronoun_masks.get(token.lower(), form_mask)
            is_surname = word.word_class == word_classes.PROPER_NAME and word.noun_mask != 0
            if form_mask and not is_surname:
                break
        return form_mask

    def find_subject_mask(self, left: list[str]) -> int:
        """Return the forms of the sentence's first given name: Ólöf Nordal (f. 1966, d. 2017)."""
        sentence = left[: left.index(SENTENCE_BOUNDARY)] if SENTENCE_BOUNDARY in left else left
        for token in reversed(sentence):
            word = self.analyze_token(token)
            if word.word_class == word_classes.GIVEN_NAME:
                return word.noun_mask
        return forms.MASCULINE_SINGULAR_MASK
