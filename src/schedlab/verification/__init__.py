"""Verify a history file by recomputing it. The entry point is `history.verify_history`."""
