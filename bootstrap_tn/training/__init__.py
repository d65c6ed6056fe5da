"""Seeding and self-training. Needs the `train` extra.

`loop.run_rounds` is the entry point. `preparation` builds the artifacts that all rounds share, and `rounds`
runs the stages of one round. `config` and `hyperparameters` define every setting.
"""
