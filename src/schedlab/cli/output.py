"""Guards on what the commands print and where they write."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from schedlab.validation import InputError


def escape_line(text: str) -> str:
    """Return `text` escaped, so that it can neither forge a line nor control the terminal."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def print_notice(message: object) -> None:
    """Print `message` as one line on stderr."""
    print(f"schedlab: {escape_line(str(message))}", file=sys.stderr)


def validate_destination(path: Path, inputs: Iterable[Path | None] = ()) -> None:
    """Raise InputError if `path` cannot be written as a file, or is one of `inputs`."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a directory.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: the directory {path.parent} does not exist.")
    if path.exists() and any(each and each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"Cannot write {path}: it is also an input.")


@contextmanager
def prefix_errors(path: Path) -> Iterator[None]:
    """Prefix `path` to any InputError that does not already name it."""
    try:
        yield
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None
