"""Paradigms, and the filling of inflection slots.

A template is a text with slots, each a lemma in braces. A slot takes the requested form, except for the
feature values that are pinned in it: `{lemma+value+value}`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Final, NamedTuple

from bootstrap_tn.errors import InputError
from bootstrap_tn.morphology.features import FeatureBundle, Form, get_feature_bundle

Paradigm = dict[Form, str]

SLOT_PATTERN: Final = re.compile(r"\{([^{}]*)\}")
ANY_VALUE: Final = "*"  # in a feature column of a paradigm table


class FeatureValue(NamedTuple):
    feature: str
    value: str


class _SlotFillings:
    """The distinct ways to fill some slots, and the index of the one that each form takes."""

    def __init__(self, words_by_slot: list[list[str]]) -> None:
        indexes: dict[tuple[str, ...], int] = {}
        self.index_by_form = [indexes.setdefault(words, len(indexes)) for words in zip(*words_by_slot)]
        self.distinct_words = list(indexes)


class TemplateFiller:
    """Fills a template in each of `forms`. Syncretic forms share one string."""

    def __init__(self, inflection: Inflection, forms: tuple[Form, ...]) -> None:
        self._inflection = inflection
        self._forms = [inflection.get_surface_form(form) for form in forms]
        self._get_fillings: Callable[..., _SlotFillings] = lru_cache(512)(self._compute_fillings)
        self._get_slot_words: Callable[[str], list[str]] = lru_cache(512)(self._inflect_slot)

    def _inflect_slot(self, slot: str) -> list[str]:
        lemma, *pinned_values = slot.split("+")
        # An inherent feature, such as a noun's gender, overrides a pinned one.
        fixed_values = [*self._inflection.get_inherent_features(lemma).values(), *pinned_values]
        overrides = [
            next((value for value in fixed_values if value in feature_values), "")
            for feature_values in self._inflection.features.values()
        ]
        paradigm = self._inflection.get_paradigm(lemma)
        if not paradigm:
            raise InputError(f"no paradigm for {lemma!r}; run `bootstrap-tn grammar check` for its location")
        return [
            paradigm[tuple([override or value for override, value in zip(overrides, form)])]
            for form in self._forms
        ]

    def _compute_fillings(self, *slots: str) -> _SlotFillings:
        return _SlotFillings([self._get_slot_words(slot) for slot in slots])

    def fill_slots(self, template: str) -> list[str]:
        if "{" not in template:
            return [template] * len(self._forms)
        parts: list[str] = SLOT_PATTERN.split(template)  # slots are at the odd indexes
        fillings = self._get_fillings(*parts[1::2])
        texts = []
        for words in fillings.distinct_words:
            for i in range(len(words)):
                parts[2 * i + 1] = words[i]
            texts.append("".join(parts))
        return [texts[index] for index in fillings.index_by_form]


class Inflection:
    """A language's features and paradigms. `look_up_paradigm` supplies those that `paradigm_rows` lack."""

    def __init__(
        self,
        feature_rows: Sequence[Mapping[str, str]],
        paradigm_rows: Sequence[Mapping[str, str]],
        look_up_paradigm: Callable[[str], Paradigm],
    ) -> None:
        self._look_up_paradigm = look_up_paradigm
        self.features: dict[str, list[str]] = {}
        # For a value that only the model distinguishes, the value whose word forms it takes.
        self.surface_values: dict[str, str] = {}
        # Every name by which a caller may give a value: `feminine`, `kvk` or `fem`.
        self.value_aliases: dict[str, FeatureValue] = {}
        for row in feature_rows:
            self._add_feature_value(row)
        self.feature_names = tuple(self.features)
        self.forms: list[Form] = list(product(*self.features.values()))
        self.empty_bundle = self.get_bundle(("",) * len(self.features))
        self.paradigms: dict[str, Paradigm] = {}
        for row in paradigm_rows:
            self._add_paradigm_row(row)
        self.get_inherent_features: Callable[[str], dict[str, str]] = lru_cache(4096)(
            self._find_inherent_features
        )
        self.get_filler: Callable[[tuple[Form, ...]], TemplateFiller] = cache(self._create_filler)

    def _add_feature_value(self, row: Mapping[str, str]) -> None:
        feature, value = row["feature"], row["value"]
        if row["surface_value"]:
            self.surface_values[value] = row["surface_value"]
            return
        self.features.setdefault(feature, []).append(value)
        for alias in [*row["aliases"].split(), value]:
            self.value_aliases[alias] = FeatureValue(feature, value)

    def _add_paradigm_row(self, row: Mapping[str, str]) -> None:
        # One feature has a column for each of its values. Each other feature has one column.
        spread_index = next(i for i, name in enumerate(self.features) if name not in row)
        covered_values = [
            values if row.get(name, ANY_VALUE) == ANY_VALUE else [row[name]]
            for name, values in self.features.items()
        ]
        paradigm = self.paradigms.setdefault(row["lemma"], {})
        for form in product(*covered_values):
            paradigm[form] = row[form[spread_index]]

    def _find_inherent_features(self, lemma: str) -> dict[str, str]:
        """Return the features that have a single value throughout the lemma's paradigm."""
        columns = zip(self.features, zip(*self.get_paradigm(lemma)))
        return {name: values[0] for name, values in columns if len(set(values)) == 1}

    def _create_filler(self, forms: tuple[Form, ...]) -> TemplateFiller:
        return TemplateFiller(self, forms)

    def get_bundle(self, form: Form) -> FeatureBundle:
        return get_feature_bundle(self.feature_names, form)

    def get_surface_form(self, form: Form) -> Form:
        return tuple([self.surface_values.get(value, value) for value in form])

    def get_paradigm(self, lemma: str) -> Paradigm:
        """Return the lemma's word forms, or an empty paradigm if it is unknown."""
        return self.paradigms.get(lemma) or self._look_up_paradigm(lemma)

    def fill_slots(self, template: str, form: Form) -> str:
        return self.get_filler((form,)).fill_slots(template)[0]

    def pin_features(self, template: str, values: Sequence[str]) -> str:
        """Pin `values` in every slot of `template`. Values that are already pinned take precedence."""
        if len(values) == len(self.features):
            return self.fill_slots(template, tuple(values))
        return template.replace("}", "+" + "+".join(values) + "}")
