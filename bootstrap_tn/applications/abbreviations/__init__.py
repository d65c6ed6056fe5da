"""Learns the expansions of a corpus's abbreviations without labels."""
