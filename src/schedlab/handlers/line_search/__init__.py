"""Requests of the Line search chapter."""
