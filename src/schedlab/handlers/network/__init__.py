"""Requests of the Network chapter."""
