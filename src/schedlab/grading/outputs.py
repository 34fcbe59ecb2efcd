"""Write the output files of a graded class, one at a time."""

import stat
import zipfile
from collections.abc import Callable
from typing import IO

from schedlab.course.config import Course
from schedlab.course.tasks import TOTAL_ID
from schedlab.training.progress import ProgressGenerator

from .hand_marks import serialise_hand_marks
from .html_reports import render_feedback, render_summary
from .lms import serialise_import
from .mark_rows import list_mark_rows
from .scores import Grades, StudentResult
from .submitters import make_feedback_file_name, slugify
from .tables import encode_csv, format_points

MARKS_CSV, IMPORT_CSV, HAND_MARKS_CSV = "marks.csv", "import.csv", "hand-marks.csv"
SUMMARY_HTML, FEEDBACK_ZIP, FEEDBACK_DIRECTORY = "summary.html", "feedback.zip", "feedback"

FileOpener = Callable[[str], IO[bytes]]


def write_outputs(
    grades: Grades, open_file: FileOpener, link_pages: bool = True
) -> ProgressGenerator[None]:
    """Write `grades` through `open_file`, which takes a relative path, and yield the progress.

    With `link_pages`, summary.html links to the feedback pages, which must stay beside it.
    """

    def write_file(path: str, content: bytes) -> None:
        with open_file(path) as file:
            file.write(content)

    course, roster, links = grades.cohort.course, grades.cohort.roster, _make_page_paths(grades)
    with open_file(FEEDBACK_ZIP) as file, zipfile.ZipFile(file, "w") as archive:
        for index, result in enumerate(grades.results):
            page, path = render_feedback(course, result), links[result.student.key]
            write_file(path, page)
            recipient = result.student.feedback_recipient
            if recipient and recipient.lms in ("canvas", "moodle"):
                name = make_feedback_file_name(recipient)
            else:
                name = None if roster else path.removeprefix(f"{FEEDBACK_DIRECTORY}/")
            # A held student's page may show a classmate's work, or marks for other questions.
            if name and not result.is_held:
                entry = zipfile.ZipInfo(name)  # undated, so that equal marks give an equal zip
                entry.external_attr = (stat.S_IFREG | 0o644) << 16
                archive.writestr(entry, page, zipfile.ZIP_DEFLATED)
            yield index / len(grades.results)
    write_file(SUMMARY_HTML, render_summary(grades, links if link_pages else {}))
    write_file(MARKS_CSV, _serialise_marks(grades))
    write_file(HAND_MARKS_CSV, serialise_hand_marks(list_mark_rows(grades)))
    if roster:
        write_file(IMPORT_CSV, serialise_import(grades, roster))


def _make_page_paths(grades: Grades) -> dict[str, str]:
    """Return a path for each student key, unique even on a case-insensitive file system."""
    paths, used_names = {}, set()
    for student in grades.cohort.students:
        stem = f"{slugify(student.name)}_{slugify(student.key)}"
        name, copy_number = stem, 1
        while name.casefold() in used_names:
            copy_number += 1
            name = f"{stem}-{copy_number}"
        used_names.add(name.casefold())
        paths[student.key] = f"{FEEDBACK_DIRECTORY}/{name}.html"
    return paths


def _serialise_marks(grades: Grades) -> bytes:
    course = grades.cohort.course
    header = ["student", "name", "id", "verdict", "detail", "late", "total", "out_of", "to_mark"]
    header += [*(f"points_{task.id}" for task in course.tasks), "id_in_file", "seed", "file"]
    return encode_csv([header, *(_make_marks_row(course, result) for result in grades.results)])


def _make_marks_row(course: Course, result: StudentResult) -> list[object]:
    student, scores, total = result
    unmarked = result.unmarked_tasks + ([TOTAL_ID] if result.is_held else [])
    return [
        *(student.key, student.name, student.id, student.verdict, result.detail),
        "late" if student.is_late else "",
        *(format_points(total.points), format_points(course.points), ", ".join(unmarked)),
        *(format_points(scores[task.id].points) if scores else "" for task in course.tasks),
        *(student.submission.student_id, student.submission.seed, student.submission.file),
    ]
