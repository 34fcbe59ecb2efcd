"""`schedlab verify`"""

from argparse import Namespace
from contextlib import closing
from functools import partial
from pathlib import Path

from schedlab.formatting.summaries import format_count
from schedlab.grading.gradebook import (
    DOES_NOT_REPRODUCE,
    REPRODUCES,
    UNREADABLE,
    GradebookEntry,
    is_unmodified_gradebook,
    make_gradebook_entry,
    make_verdict_entry,
    serialise_gradebook,
)
from schedlab.grading.workers import describe_failure
from schedlab.history.file_io import (
    read_bytes,
    read_history_file,
    remove_stale_temporary_files,
    write_atomic,
)
from schedlab.validation import InputError
from schedlab.verification.history import verify_history
from schedlab.verification.seed_policy import CourseSeed

from .inputs import find_submissions, read_course
from .output import escape_line, print_notice, validate_destination
from .private_files import ignore_in_git, validate_outside_site
from .process_pool import map_in_processes

TAGS = {REPRODUCES: "OK", DOES_NOT_REPRODUCE: "FAIL", UNREADABLE: "UNREADABLE"}
MAX_GRADEBOOK_BYTES = 1_000_000_000
PREFETCH = 1_000  # a job is only a path, so a slow file need never leave a worker idle


def main(arguments: Namespace) -> int:
    """Verify the files that `arguments` names; return the worst exit code, or raise InputError."""
    seed = read_course(arguments.config).seed if arguments.config else None
    if arguments.csv:
        validate_destination(arguments.csv, [*arguments.paths, arguments.config])
        validate_outside_site(arguments.csv)
        _validate_replaceable(arguments.csv)
        remove_stale_temporary_files(arguments.csv.parent)  # it may be among the submissions
    files, metadata = find_submissions(arguments.paths, [arguments.csv, arguments.config])
    entries, print_error = [], None
    verify = partial(_verify_file, for_gradebook=bool(arguments.csv), seed=seed)
    results = map_in_processes(verify, files, len(files), _make_unreadable_entry, PREFETCH)
    with closing(results):
        for entry in results:
            entries.append(entry)
            try:
                print(_format_line(entry))
            except OSError as error:
                if not arguments.csv:
                    raise
                print_error = error  # the gradebook must still be written
    if arguments.csv:
        _validate_replaceable(arguments.csv)  # marks may have been added meanwhile
        write_atomic(arguments.csv, serialise_gradebook(entries))
        ignore_in_git([arguments.csv, arguments.config, *arguments.paths], arguments.csv)
    if print_error:
        raise print_error
    if metadata:
        skipped = format_count(len(metadata), "system file")
        print_notice(f"skipped {skipped}, such as {metadata[0]}.")
    verdicts = {entry.verdict for entry in entries}
    return 2 if UNREADABLE in verdicts else 1 if DOES_NOT_REPRODUCE in verdicts else 0


def _format_line(entry: GradebookEntry) -> str:
    student = f" (ID {entry.student_id[:100]})" if entry.student_id else ""
    outcome = "; ".join(filter(None, [entry.verdict, entry.detail]))
    return escape_line(f"{TAGS[entry.verdict]} {entry.file}{student}: {outcome}")


def _validate_replaceable(path: Path) -> None:
    if path.suffix.lower() == ".json":
        raise InputError(f"--csv needs a name for the gradebook, not {path}.")
    message = (
        f"Cannot replace {path}: it is not a gradebook as schedlab wrote it, so it may hold marks. "
        "Move it, or choose another name."
    )
    content = read_bytes(path, MAX_GRADEBOOK_BYTES, message) if path.is_file() else b""
    text = content.decode("utf-8-sig", errors="replace")
    if text and not is_unmodified_gradebook(text):
        raise InputError(message)


def _verify_file(file: Path, for_gradebook: bool, seed: CourseSeed) -> GradebookEntry:
    try:
        if file.is_dir():
            raise InputError("The directory is empty or unreadable.")
        history = read_history_file(file)
        make_entry = make_gradebook_entry if for_gradebook else make_verdict_entry
        return make_entry(str(file), history, verify_history(history, seed))
    except Exception as error:  # one file must not prevent the gradebook
        return _make_unreadable_entry(file, error)


def _make_unreadable_entry(file: Path, error: Exception) -> GradebookEntry:
    return GradebookEntry(str(file), UNREADABLE, describe_failure(error))
