"""Morphosyntactic feature values, such as masculine dative singular."""

from functools import cache

# One value for each of the language's features, in the order of `features.tsv`.
Form = tuple[str, ...]


class FeatureBundle:
    """A form whose values can be read by feature name. All values are "" for an uninflected reading.

    Create one with `get_feature_bundle`: equal bundles are then one object, which hashes by identity.
    """

    def __init__(self, names: tuple[str, ...], values: Form) -> None:
        self.names = names
        self.values = values
        self.is_inflected = any(values)
        self._values_by_name = dict(zip(names, values, strict=True))

    def get_value(self, name: str) -> str:
        return self._values_by_name[name]

    def __repr__(self) -> str:
        return f"FeatureBundle({self._values_by_name})"


@cache
def get_feature_bundle(names: tuple[str, ...], values: Form) -> FeatureBundle:
    return FeatureBundle(names, values)
