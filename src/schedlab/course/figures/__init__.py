"""The figures of the Network chapter: specifications, runs and outcomes."""
