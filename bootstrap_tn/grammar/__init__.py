"""Finds spans and generates their candidate readings, from any language's tables."""
