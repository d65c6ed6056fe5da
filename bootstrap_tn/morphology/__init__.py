"""Feature bundles, paradigms and the morphological analyzer interface."""
