"""`schedlab grade`"""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO

from tqdm import tqdm

from schedlab.course.config import Course
from schedlab.grading.archives import ExtractedFile, InputFile, extract_files, list_file_paths
from schedlab.grading.cohort import build_cohort, validate_file_paths
from schedlab.grading.hand_marks import HandMarks, merge_marks, read_hand_marks
from schedlab.grading.lms import read_roster
from schedlab.grading.mark_rows import validate_hand_mark_columns
from schedlab.grading.notices import list_hold_notices, list_notices
from schedlab.grading.outputs import HAND_MARKS_CSV, SUMMARY_HTML, write_outputs
from schedlab.grading.roster import AmbiguousColumnError, Roster
from schedlab.grading.scores import StudentResult, compute_grades
from schedlab.grading.submission import (
    GradedSubmission,
    grade_submission,
    make_unreadable_submission,
)
from schedlab.grading.tables import read_table_file
from schedlab.training.progress import run_to_completion
from schedlab.validation import InputError

from .grade_output import replace_outputs, validate_replaceable
from .inputs import find_submissions, read_course
from .output import prefix_errors, print_notice
from .private_files import ignore_in_git, validate_outside_site
from .process_pool import map_in_processes

PREFETCH = 3  # files held in memory for each worker, so that a slow one leaves no core idle


def main(arguments: Namespace) -> int:
    """Grade the submissions that `arguments` names and return 0; raise InputError for bad input."""
    config = read_course(arguments.config) if arguments.config else None
    course, output_directory = config or Course(), arguments.out
    roster = _read_roster(arguments.roster, course, arguments.column)
    validate_outside_site(output_directory)
    validate_replaceable(output_directory)
    marks_path = output_directory / HAND_MARKS_CSV
    _read_hand_marks(marks_path)  # an invalid file must fail before the slow grading
    inputs = _list_inputs(arguments.paths, output_directory, [arguments.config, arguments.roster])
    paths = list_file_paths(inputs)
    validate_file_paths(paths, roster)

    grade, files = partial(_grade_file, config=config), extract_files(inputs)
    results = map_in_processes(grade, files, len(paths), make_unreadable_submission, PREFETCH)
    with closing(results):
        progress = tqdm(results, "Grading", len(paths), unit=" files", leave=False, disable=None)
        graded = list(progress)
    hand_marks, marks_content = _read_hand_marks(marks_path)  # it may have changed meanwhile
    grades = compute_grades(build_cohort(graded, course, roster), merge_marks({}, hand_marks))
    with prefix_errors(marks_path):
        validate_hand_mark_columns(hand_marks, grades)
    with replace_outputs(output_directory, marks_content) as open_file:
        run_to_completion(write_outputs(grades, open_file))
    ignore_in_git([arguments.config, arguments.roster, *arguments.paths], output_directory)

    for notice in (*list_hold_notices(grades), *list_notices(grades)):
        print_notice(notice)
    _print_summary(grades.results, output_directory)
    return 0


def _grade_file(file: ExtractedFile, config: Course | None) -> GradedSubmission:
    return run_to_completion(grade_submission(file, config))


def _read_roster(path: Path | None, course: Course, column: str | None) -> Roster | None:
    if path is None:
        if column:
            raise InputError("--column names a column of the roster, so it needs --roster.")
        return None
    with prefix_errors(path):
        try:
            return read_roster(read_table_file(path), course.title, column)
        except AmbiguousColumnError as error:
            raise InputError(f"{error} Name it with --column.") from None


def _read_hand_marks(path: Path) -> tuple[HandMarks, bytes | None]:
    if not path.exists():
        return {}, None
    with prefix_errors(path):
        content = read_table_file(path)
        return read_hand_marks(content), content


def _list_inputs(
    paths: Sequence[Path], output_directory: Path, excluded: Sequence[Path | None]
) -> list[InputFile]:
    inputs, output = [], output_directory.resolve()
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
        if path.resolve() == output:
            raise InputError(f"{path} holds the submissions; give --out a separate directory.")
        contains_output = output.is_relative_to(path.resolve())
        for file in find_submissions([path], excluded)[0]:
            is_output = contains_output and file.resolve().is_relative_to(output)
            if not is_output and (file != path or not path.is_dir()):
                name = file.relative_to(path).as_posix() if path.is_dir() else path.name
                name = os.fsencode(name).decode(errors="replace")  # the same in every locale
                inputs.append(InputFile(name, partial(_open_file, file), is_explicit=file == path))
    if not inputs:
        raise InputError(f"{paths[0]} holds no submissions.")
    return inputs


def _open_file(path: Path) -> IO[bytes]:
    if not path.is_file():
        raise InputError("It is an empty directory, or not a regular file.")
    return path.open("rb")


def _print_summary(results: Sequence[StudentResult], output_directory: Path) -> None:
    verdicts = Counter(result.student.verdict for result in results)
    counts = ", ".join(f"{verdict} {count}" for verdict, count in verdicts.most_common())
    print(f"Students: {len(results)} ({counts}). See {output_directory / SUMMARY_HTML}")
    marks_path = output_directory / HAND_MARKS_CSV
    if held_count := sum(result.is_held for result in results):
        print(f'Held: {held_count}. Settle the rows that say "held" at the top of {marks_path}.')
    if unmarked_count := sum(bool(result.unmarked_tasks) for result in results):
        print(
            f"Waiting for a person: {unmarked_count}. Fill in the points of the rows that say "
            f'"to mark" in {marks_path}, and run this again.'
        )
