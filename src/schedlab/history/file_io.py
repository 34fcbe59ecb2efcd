"""Size-limited reads and atomic writes."""

import os
import re
import zlib
from contextlib import suppress
from pathlib import Path

from schedlab.validation import InputError

from .constants import HISTORY_TOO_LARGE, MAX_HISTORY_BYTES
from .records import History

_TEMPORARY_NAME = re.compile(r"\.schedlab-(?P<pid>\d{1,9})-[0-9a-f]{8}\.tmp")


def read_bytes(path: Path, max_bytes: int, too_large_message: str) -> bytes:
    """Return the content of `path`.

    Raise InputError if it is unreadable, or with `too_large_message` if it exceeds `max_bytes`.
    """
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > max_bytes:
        raise InputError(too_large_message)
    return content


def read_history_file(path: Path) -> History:
    """Return the history at `path`; raise InputError if it is unreadable or invalid."""
    from .read import read_history  # fastjsonschema would slow every other command's start

    return read_history(read_bytes(path, MAX_HISTORY_BYTES, HISTORY_TOO_LARGE))


def write_atomic(path: Path, content: bytes) -> None:
    """Write `content` to `path`; on failure, leave any old file intact and raise InputError."""
    target = path.resolve()
    name_hash = zlib.crc32(os.fsencode(target.name))
    temporary_path = target.parent / f".schedlab-{os.getpid()}-{name_hash:08x}.tmp"
    try:
        if path.exists() and not path.is_file():  # a pipe or device must not be replaced
            path.write_bytes(content)
            return
        remove_stale_temporary_files(target.parent)
        try:
            temporary_path.touch(mode=0o600 if target.exists() else 0o666)
            temporary_path.write_bytes(content)
            if target.exists():
                temporary_path.chmod(target.stat().st_mode)
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def remove_stale_temporary_files(directory: Path) -> None:
    """Delete the files that `write_atomic` left in `directory` when its process was killed."""
    for path in directory.glob(".schedlab-*.tmp"):
        match = _TEMPORARY_NAME.fullmatch(path.name)
        if match and not _is_process_running(int(match["pid"])):
            with suppress(OSError):  # another user's, or on Windows still open
                path.unlink()


def _is_process_running(pid: int) -> bool:
    if os.name == "nt":  # on Windows, os.kill has no signal that only tests for the process
        return pid == os.getpid()
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
