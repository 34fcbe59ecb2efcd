"""Keep answer keys, rosters and students' work out of sites and git repositories."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

from schedlab.history.file_io import read_bytes, write_atomic
from schedlab.validation import InputError

from .markers import GRADING_MARKER, SITE_MARKER

GITIGNORE_HEADER = b"# schedlab: answer keys, rosters and students' work"
# Course systems choose the names of their downloads, so only the extension is predictable.
DOWNLOAD_PATTERNS = (b"/*.csv", b"/*.xlsx", b"/*.zip", b"/submissions*")
BACKUP_PATTERN = b"/*.toml?*"  # lab.toml~, lab.toml.txt, .lab.toml.swp
ANSWER_KEY = re.compile(rb"""\b(answer|model_answer|measure)["']?\s*=""")
INSIDE_SITE = "{} is inside the site {}, and would be published with it. Use a path outside it."
MAX_TEXT_BYTES = 10_000_000


def _has_answer_keys(path: Path) -> bool:
    """Matches the text without parsing it, so that an invalid copy or a backup is found too."""
    return path.is_file() and bool(ANSWER_KEY.search(_read_small_file(path)))


def validate_outside_site(path: Path) -> None:
    """Raise InputError if the private file or directory `path` would be published with a site."""
    if site_directory := _find_ancestor_with(path, SITE_MARKER):
        raise InputError(INSIDE_SITE.format(path, site_directory))


def validate_site_contents(site_directory: Path, private_inputs: Iterable[Path]) -> None:
    """Raise InputError if `site_directory` holds `private_inputs`, answer keys or marks."""
    root = site_directory.resolve()
    found = [
        *(path for path in private_inputs if path.resolve().is_relative_to(root)),
        *filter(_has_answer_keys, site_directory.rglob("*.toml*", case_sensitive=False)),
        *(marker.parent for marker in site_directory.rglob(GRADING_MARKER)),
    ]
    if found:
        raise InputError(INSIDE_SITE.format(found[0], site_directory))


def validate_keys_untracked(config: Path, site_directory: Path) -> None:
    """Raise InputError if git tracks `config`, with keys, in the repository of `site_directory`."""
    config, git = config.resolve(), shutil.which("git")
    work_tree = _find_ancestor_with(config, ".git")
    if not (git and work_tree and work_tree == _find_ancestor_with(site_directory, ".git")):
        return
    ignored = _read_small_file(config.parent / ".gitignore").splitlines()
    if not _has_answer_keys(config) or b"!" + _get_pattern(config) in ignored:
        return
    command = [git, "--literal-pathspecs", "ls-files", "--", config.name]
    if subprocess.run(command, cwd=config.parent, capture_output=True).stdout:
        raise InputError(
            f"Git tracks {config}, which has answer keys, in the site's repository. Run "
            f"`git rm --cached {config.name}`, and remove it from any commit before you push. "
            f"If the repository is private, add the line !/{config.name} to .gitignore instead."
        )


def ignore_course_files(config: Path) -> None:
    """List `config`, and the downloads that will be saved beside it, in a .gitignore.

    The directory need not be in a repository yet, since `git init` may come later.
    """
    config = config.resolve()
    if config.is_file() and os.access(config.parent, os.W_OK):
        copies = filter(_has_answer_keys, sorted(config.parent.glob("*.toml")))
        patterns = [*map(_get_pattern, (config, *copies)), BACKUP_PATTERN, *DOWNLOAD_PATTERNS]
        append_to_gitignore(config.parent, patterns)


def ignore_in_git(paths: Iterable[Path | None], output: Path) -> None:
    """List each of `paths` in the .gitignore beside it, if it is in the work tree of `output`."""
    if not (work_tree := _find_ancestor_with(output, ".git")):
        return
    for path in (path.resolve() for path in paths if path and path.exists()):
        if Path.cwd().is_relative_to(path):  # as in `verify .`: it may hold the site too
            continue
        is_in_work_tree = _find_ancestor_with(path.parent, ".git") == work_tree
        if is_in_work_tree and os.access(path.parent, os.W_OK):
            append_to_gitignore(path.parent, [_get_pattern(path)])


def _find_ancestor_with(path: Path, name: str) -> Path | None:
    resolved = path.resolve()
    return next((each for each in (resolved, *resolved.parents) if (each / name).exists()), None)


def _get_pattern(path: Path) -> bytes:
    escaped = re.sub(rb"[\\*?\[]| $", rb"\\\g<0>", os.fsencode(path.name))
    return b"/" + re.sub(rb"[\r\n]", b"?", escaped)


def _read_small_file(path: Path) -> bytes:
    too_large = f"{path} is over {MAX_TEXT_BYTES // 10**6} MB, too large to check."
    return read_bytes(path, MAX_TEXT_BYTES, too_large) if path.exists() else b""


def append_to_gitignore(directory: Path, patterns: Sequence[bytes]) -> None:
    """Add `patterns` to the .gitignore in `directory`, unless listed or negated with `!`."""
    gitignore = directory / ".gitignore"
    content = _read_small_file(gitignore)
    listed = {line.removeprefix(b"!") for line in content.splitlines()}
    if missing := [pattern for pattern in dict.fromkeys(patterns) if pattern not in listed]:
        header = [] if GITIGNORE_HEADER in listed else [GITIGNORE_HEADER]
        write_atomic(gitignore, b"\n".join([*content.splitlines(), *header, *missing, b""]))
