"""File input and output: decoding, archives, atomic writes, locks, checksums and the artifact cache."""
