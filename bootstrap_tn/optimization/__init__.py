"""Task-independent parameter estimation: AdamW for networks, and L-BFGS for log-linear models."""
