"""Builds paradigms from BÍN for the lemmas that the tables lack."""

from functools import lru_cache
from itertools import product

from islenska import Bin

from bootstrap_tn.languages.icelandic.bin import ADJECTIVE_CATEGORY, BIN_CASES, BIN_GENDERS, BIN_NUMBERS
from bootstrap_tn.morphology.inflection import Paradigm

_STRONG_POSITIVE = "FSB"
_INDEFINITE = "nogr"
_COMPOUND_SEPARATOR = "-"


def _find_category(database: Bin, lemma: str) -> str | None:
    """Return the lemma's category as a noun, or else as an adjective."""
    _, entries = database.lookup_lemmas(lemma)
    categories = [entry.ofl for entry in entries]
    for category in categories:
        if category in BIN_GENDERS:
            return category
    return ADJECTIVE_CATEGORY if ADJECTIVE_CATEGORY in categories else None


def _inflect_lemma(database: Bin, lemma: str, category: str, gender: str, case: str, number: str) -> str:
    """All features have BÍN's names. A missing number falls back on the other, and then on the lemma."""
    other_features = [gender.upper(), _STRONG_POSITIVE] if category == ADJECTIVE_CATEGORY else [_INDEFINITE]
    for candidate_number in (number, *BIN_NUMBERS):
        if variants := database.lookup_variants(lemma, category, [case, candidate_number, *other_features]):
            return variants[0].bmynd.replace(_COMPOUND_SEPARATOR, "")
    return lemma


@lru_cache(maxsize=4096)
def look_up_bin_paradigm(lemma: str) -> Paradigm:
    """Return all forms of a noun, a compound or an adjective, or an empty paradigm for any other lemma."""
    database = Bin()
    category = _find_category(database, lemma)
    if category is None:
        return {}
    genders = list(BIN_GENDERS) if category == ADJECTIVE_CATEGORY else [category]
    paradigm: Paradigm = {}
    for gender, case, number in product(genders, BIN_CASES, BIN_NUMBERS):
        form = (BIN_GENDERS[gender], BIN_CASES[case], BIN_NUMBERS[number])
        paradigm[form] = _inflect_lemma(database, lemma, category, gender, case, number)
    return paradigm
