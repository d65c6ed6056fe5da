"""The values of `Word.word_class` and `Word.verb_form`.

Stored weights, network inputs, `frequent.marisa` and the grammar's conditions all contain these strings.
"""

from typing import Final

NOUN: Final = "noun"
ADJECTIVE: Final = "adjective"
PARTICIPLE: Final = "participle"
VERB: Final = "verb"
COPULA: Final = "copula"
PREPOSITION: Final = "preposition"
PARTICLE: Final = "particle"  # a preposition that is often an adverb
CONJUNCTION: Final = "conjunction"
PRONOUN: Final = "pronoun"
FUNCTION_WORD: Final = "function"
GIVEN_NAME: Final = "person"
PROPER_NAME: Final = "name"  # other than a given name
CAPITALIZED_NOUN: Final = "capital"  # a common noun
LETTERS: Final = "letters"  # an acronym, or a short string that BÍN lacks
UNKNOWN: Final = "unknown"

CLOSED_CLASSES: Final = frozenset({COPULA, PREPOSITION, PARTICLE, CONJUNCTION, PRONOUN, FUNCTION_WORD})
NAME_CLASSES: Final = frozenset({GIVEN_NAME, PROPER_NAME, CAPITALIZED_NOUN})
# The classes that the analyzer assigns.
LEXICAL_CLASSES: Final = CLOSED_CLASSES | NAME_CLASSES | {NOUN, ADJECTIVE, PARTICIPLE, VERB, LETTERS, UNKNOWN}
GOVERNING_CLASSES: Final = frozenset({PREPOSITION, VERB, COPULA})

# The classes that the shallow parser assigns to tokens that are not words.
BOUNDARY: Final = "edge"
UNOBSERVED: Final = "hidden"
NUMBER: Final = "number"
COMMA: Final = "comma"
COLON: Final = "colon"
BRACKET: Final = "bracket"
PUNCTUATION: Final = "punctuation"
ABSENT: Final = "none"

# Verb forms. A copula has the verb form COPULA.
INFINITIVE: Final = "infinitive"
SUPINE: Final = "supine"
THIRD_PERSON_PLURAL: Final = "plural"
THIRD_PERSON_SINGULAR: Final = "singular"
FIRST_OR_SECOND_PERSON: Final = "personal"
