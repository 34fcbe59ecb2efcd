"""Requests of the Optimisers chapter."""
