"""Evaluation of a normalizer: against gold, against another normalizer, or by manual review."""
