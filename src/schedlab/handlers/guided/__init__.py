"""Requests of the Schedules chapter."""
