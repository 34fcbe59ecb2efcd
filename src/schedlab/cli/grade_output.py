"""The output directory of `grade`, which replaces only its own unmodified files."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from schedlab.grading.outputs import (
    FEEDBACK_DIRECTORY,
    FEEDBACK_ZIP,
    HAND_MARKS_CSV,
    IMPORT_CSV,
    MARKS_CSV,
    SUMMARY_HTML,
    FileOpener,
)
from schedlab.validation import InputError

from .markers import GRADING_MARKER, append_to_marker, hash_file, read_marker
from .private_files import append_to_gitignore

FIXED_NAMES = (IMPORT_CSV, MARKS_CSV, SUMMARY_HTML, FEEDBACK_ZIP)
PRIVATE_NAMES = (*FIXED_NAMES, HAND_MARKS_CSV, FEEDBACK_DIRECTORY, f"{GRADING_MARKER}*")


def validate_replaceable(directory: Path, names: Iterable[str] = FIXED_NAMES) -> None:
    """Raise InputError if writing the files `names` in `directory` could lose a user's work."""
    for path in (directory, feedback := directory / FEEDBACK_DIRECTORY):
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, not a directory.")
    if feedback.is_symlink():
        raise InputError(f"{feedback} is a symbolic link; move it first.")
    digests = read_marker(directory / GRADING_MARKER)
    for path in (_join_path(directory, name) for name in names):
        if path.exists() and not (path.is_file() and hash_file(path) in digests):
            raise InputError(
                f"{path} is not as schedlab wrote it, so it may hold your work. "
                f"Move it first. Marks and comments belong in {HAND_MARKS_CSV}."
            )


@contextmanager
def replace_outputs(directory: Path, hand_marks: bytes | None) -> Iterator[FileOpener]:
    """Yield an opener of new files, which replace those in `directory` once all are written.

    Raise InputError if writing fails, or if the hand marks there are no longer `hand_marks`.
    """
    try:
        directory.mkdir(parents=True, exist_ok=True)
        for abandoned in directory.glob(f"{GRADING_MARKER}-*"):  # by a run that was killed
            shutil.rmtree(abandoned, ignore_errors=True)
        with TemporaryDirectory(prefix=f"{GRADING_MARKER}-", dir=directory) as staging:
            staged: dict[str, Path] = {}
            Path(staging, FEEDBACK_DIRECTORY).mkdir()

            def open_file(name: str) -> IO[bytes]:
                staged[name] = _join_path(Path(staging), name)
                return staged[name].open("wb")

            yield open_file
            validate_replaceable(directory, (name for name in staged if name != HAND_MARKS_CSV))
            marks_path = directory / HAND_MARKS_CSV
            if (marks_path.read_bytes() if marks_path.exists() else None) != hand_marks:
                raise InputError(f"{marks_path} was saved during grading; run this again.")
            _commit_outputs(directory, staged)
    except OSError as error:
        raise InputError(f"Cannot write the results in {directory}: {error.strerror}.") from None


def _commit_outputs(directory: Path, staged: dict[str, Path]) -> None:
    """Delete all old outputs before adding any new one, so an interrupt never leaves a mix."""
    marker = directory / GRADING_MARKER
    append_to_marker(marker, {hash_file(path): name for name, path in staged.items()})
    append_to_gitignore(directory, [f"/{name}".encode() for name in PRIVATE_NAMES])
    (directory / FEEDBACK_DIRECTORY).mkdir(exist_ok=True)
    for name, path in staged.items():
        if (target := _join_path(directory, name)).exists():
            path.chmod(target.stat().st_mode)
    labels, pages = read_marker(marker), (directory / FEEDBACK_DIRECTORY).iterdir()
    for path in (*(directory / name for name in FIXED_NAMES), *pages):
        name = os.fsencode(path.relative_to(directory).as_posix()).decode(errors="replace")
        # A copy under another name is the user's.
        if path.is_file() and labels.get(hash_file(path)) in (name, ""):
            path.unlink()
    for name in sorted(staged, key=lambda name: name == IMPORT_CSV):
        staged[name].replace(_join_path(directory, name))


def _join_path(directory: Path, name: str) -> Path:
    """`name` is UTF-8 on the disk, whatever the locale can encode."""
    return directory / os.fsdecode(name.encode())
