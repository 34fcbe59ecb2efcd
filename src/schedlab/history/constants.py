"""The format name, version and limits of the history file."""

from typing import Final

FORMAT: Final = "schedlab-history"
VERSION: Final = 3
MAX_HISTORY_BYTES = 50_000_000
MAX_RUNS = 64
MAX_ATTEMPTS = 2000  # several budgets of the shortest attempts, so that a merge never exceeds it
MAX_DIAGNOSES = 50
HISTORY_TOO_LARGE = f"The file is over {MAX_HISTORY_BYTES // 10**6} MB, the limit for a history."
