"""Requests of the Hand in chapter."""
