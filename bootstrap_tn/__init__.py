"""An Icelandic text normalizer for speech: `normalize("með 2 börnum")` is "með tveimur börnum"."""

from typing import TYPE_CHECKING

from bootstrap_tn.version import __version__ as __version__

__all__ = [
    "Analysis",
    "Denormalizer",
    "InputError",
    "Modernizer",
    "Normalizer",
    "Reading",
    "Span",
    "denormalize",
    "modernize",
    "normalize",
    "spell",
]

if TYPE_CHECKING:
    from bootstrap_tn.api import (
        Analysis,
        Denormalizer,
        InputError,
        Modernizer,
        Normalizer,
        Reading,
        Span,
        denormalize,
        modernize,
        normalize,
        spell,
    )
else:
    # The names are imported on first use, so that a command imports only the modules that it runs.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from bootstrap_tn import api

        return globals().setdefault(name, getattr(api, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
