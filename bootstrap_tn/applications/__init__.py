"""Applications of the normalizer and its parts. None imports another."""
