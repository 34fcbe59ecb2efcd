"""Settings, the training loop and runs."""
