"""A language: its grammar, its analyzer and the context features that the models see."""
