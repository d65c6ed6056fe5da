"""Experiment tracking: MLflow runs and model versions, summary tables, HTML reports and the dashboard."""
