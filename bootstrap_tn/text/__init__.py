"""Unicode cleanup, segmentation, markup parsers and corpus formats."""
