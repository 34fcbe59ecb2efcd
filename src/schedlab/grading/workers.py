"""Check a class's files on processes or web workers: the pool's size, and a file's failure."""

from schedlab.validation import InputError

MAX_WORKERS = 8
MIN_FILES_PER_WORKER = 8  # with fewer, a worker's start-up costs more than it saves


def get_worker_count(file_count: int, core_count: int | None) -> int:
    """Return the pool size for `file_count` files on `core_count` cores."""
    return max(1, min(core_count or 1, MAX_WORKERS, file_count // MIN_FILES_PER_WORKER))


def describe_failure(error: Exception) -> str:
    """Return the detail of the verdict on a file whose verification raised `error`."""
    if isinstance(error, MemoryError):
        return "Verification of this file ran out of memory."
    is_expected = isinstance(error, InputError)
    return str(error) if is_expected else f"Internal error: {error!r}. Please report this."
