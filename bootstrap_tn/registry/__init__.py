"""Access to the MLflow store and its model registry."""
