"""Requests of the Why chapter."""
