"""Builds n-gram language models for speech recognition from normalized text."""
