"""Text normalization and its inverse: the grammar generates candidates, and the model selects one."""
