"""Requests of the Grade page."""
