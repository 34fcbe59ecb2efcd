"""Models: parameter layout, initialisation, loss and predictions."""
