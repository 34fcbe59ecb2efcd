"""The history file: its records, and how they are written, read, upgraded and merged."""
