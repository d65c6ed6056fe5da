"""Access to BÍN, the Database of Modern Icelandic Inflection, in the file that `islenska` memory-maps."""

import atexit
import mmap
import re
from functools import cache
from typing import Any, Final

from islenska import Bin
from islenska.bincompress import BinCompressed

from bootstrap_tn.languages.icelandic import forms

# BÍN's names for the feature values. A noun's category is its gender.
BIN_GENDERS: Final = {"kk": forms.MASCULINE, "kvk": forms.FEMININE, "hk": forms.NEUTER}
BIN_CASES: Final = {"NF": forms.NOMINATIVE, "ÞF": forms.ACCUSATIVE, "ÞGF": forms.DATIVE, "EF": forms.GENITIVE}
BIN_NUMBERS: Final = {"ET": forms.SINGULAR, "FT": forms.PLURAL}
ADJECTIVE_CATEGORY: Final = "lo"

_NOMINAL_TAG_PATTERN: Final = re.compile(r"(?:(KK|KVK|HK)[-_])?(NF|ÞF|ÞGF|EF)(ET|FT)")
_ABBREVIATION_SUBCATEGORY: Final = "skst"
_UNINFLECTED_TAG: Final = "-"

# A lookup maps about half a megabyte, which rare words seldom share, so pages are released regularly.
_LOOKUPS_PER_RELEASE: Final = 24
_MEMBERSHIP_TEST_COST: Final = 1 / 32  # in lookups: it reads only the index of word forms

# As `islenska` returns it: lemma, identifier, category, subcategory, word form and inflection tag.
BinEntry = tuple[str, int, str, str, str, str]


class BinDatabase:
    def __init__(self) -> None:
        self._file: Any = Bin._bc or BinCompressed()
        Bin._bc = self._file  # shared with `Bin`, so that the file is mapped once
        self._lookups_since_release = 0.0

    def _record_access(self, lookup_count: float) -> None:
        self._lookups_since_release += lookup_count
        if self._lookups_since_release >= _LOOKUPS_PER_RELEASE:
            self._lookups_since_release = 0.0
            self._file._b.madvise(mmap.MADV_DONTNEED)

    def look_up_entries(self, text: str) -> list[BinEntry]:
        self._record_access(1.0)
        entries: list[BinEntry] = self._file.lookup(text)
        return entries

    def has_word_form(self, text: str) -> bool:
        self._record_access(_MEMBERSHIP_TEST_COST)
        return bool(self._file.contains(text))

    def has_ordinary_word(self, text: str) -> bool:
        """Return whether `text` has an entry other than an abbreviation or the name of a letter."""
        for _, _, _, subcategory, _, tag in self.look_up_entries(text):
            if subcategory != _ABBREVIATION_SUBCATEGORY and tag != _UNINFLECTED_TAG:
                return True
        return False


@cache
def get_bin_database() -> BinDatabase:
    return BinDatabase()


@cache
def parse_form_bit(category: str, tag: str) -> int:
    """Return the bit of an entry's form, or 0 if it has no gender, case and number."""
    match = _NOMINAL_TAG_PATTERN.search(tag)
    if match is None:
        return 0
    tag_gender, case, number = match.groups("")
    gender = BIN_GENDERS.get(category) or BIN_GENDERS.get(tag_gender.lower())
    return forms.FORM_BITS[gender, BIN_CASES[case], BIN_NUMBERS[number]] if gender else 0


# Compiled modules outlive those of `islenska`, whose finalizer would then fail.
atexit.register(Bin.cleanup)
