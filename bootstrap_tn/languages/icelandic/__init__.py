"""What the Icelandic tables cannot express: BÍN analysis, shallow parsing, number names and icegrams."""
