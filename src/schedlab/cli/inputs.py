"""The inputs that several commands share: --config, and directories of submissions."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from schedlab.course.config import CONFIG_TOO_LARGE, MAX_CONFIG_BYTES, Course, decode_course
from schedlab.history.file_io import read_bytes
lazy from schedlab.grading.archives import is_os_metadata

from .markers import REPORT_MARKER
from .output import prefix_errors


def read_course(path: Path) -> Course:
    """Return the course in the lab.toml at `path`; raise InputError if it is invalid."""
    with prefix_errors(path):
        return decode_course(read_bytes(path, MAX_CONFIG_BYTES, CONFIG_TOO_LARGE))


def find_submissions(
    paths: Iterable[Path], excluded: Iterable[Path | None]
) -> tuple[list[Path], list[Path]]:
    """Return the submissions at or under `paths` but for `excluded`, and the metadata files."""
    excluded_paths = {path.resolve() for path in excluded if path}
    submissions: dict[Path, None] = {}
    metadata: list[Path] = []
    for path in paths:
        found = sorted(_walk_directory(path)) if path.is_dir() else []
        metadata += filter(_is_metadata, found)
        files = [p for p in found if not _is_metadata(p) and p.resolve() not in excluded_paths]
        submissions |= dict.fromkeys(files or [path])
    return list(submissions), metadata


def _is_metadata(path: Path) -> bool:
    return path.name == REPORT_MARKER or is_os_metadata(path.name)


def _walk_directory(root: Path) -> Iterator[Path]:
    """Yield every file, and every empty or unreadable directory: a student may have sent it."""
    errors: list[OSError] = []
    visited = set()
    for directory, subdirectories, names in root.walk(on_error=errors.append, follow_symlinks=True):
        if directory.resolve() in visited:
            subdirectories.clear()
            continue
        visited.add(directory.resolve())
        yield from (files := [directory / name for name in names])
        is_empty = not subdirectories and all(map(_is_metadata, files))
        if is_empty and "__MACOSX" not in directory.parts:
            yield directory
    yield from (Path(error.filename) for error in errors)
