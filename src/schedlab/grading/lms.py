"""Read a roster and write import.csv, for either Canvas or Moodle."""

from .canvas import is_gradebook, make_gradebook_rows, parse_gradebook
from .moodle import has_identifiers, is_english_worksheet, make_worksheet_rows, parse_worksheet
from .roster import Roster
from .scores import Grades
from .tables import HeaderNotFoundError, encode_csv, read_table

NOT_A_ROSTER = (
    "It is neither Canvas's gradebook export (with Student, ID and Section) nor Moodle's grading "
    "worksheet (with Identifier and Grade)."
)
MIN_WORKSHEET_COLUMNS = 4


def read_roster(content: bytes, title: str, column: str | None = None) -> Roster:
    """Return the roster in the CSV `content`, or raise InputError or AmbiguousColumnError.

    `column` names the grade column. Its default is `title` in Canvas, and "Grade" in Moodle.
    """
    try:
        table = read_table(
            content, lambda names: is_gradebook(names) or is_english_worksheet(names), NOT_A_ROSTER
        )
    except HeaderNotFoundError:  # only its cells identify a worksheet in another language
        table = read_table(
            content, lambda names: sum(map(bool, names)) >= MIN_WORKSHEET_COLUMNS, NOT_A_ROSTER
        )
        if not has_identifiers(table):
            raise
    if is_gradebook(table.column_names):
        return parse_gradebook(table, column or title)
    return parse_worksheet(table, column or "Grade")


def get_scale_factor(grades: Grades, roster: Roster) -> float:
    """Return the factor from the points of `grades` to those of `roster`'s assignment."""
    points = grades.cohort.course.points
    return roster.max_points / points if roster.max_points and points else 1


def scale_totals(grades: Grades, roster: Roster) -> dict[str, float]:
    """Return the final totals of `grades` on `roster`'s scale, by student, except locked ones."""
    return {
        student.key: round(total.points * get_scale_factor(grades, roster), 2)
        for student, _, total in grades.results
        if total.points is not None and not roster.students[student.key].is_locked
    }


def serialise_import(grades: Grades, roster: Roster) -> bytes:
    """Return import.csv for `grades` and `roster`, in the dialect that every locale imports."""
    make_rows = make_gradebook_rows if roster.lms == "canvas" else make_worksheet_rows
    return encode_csv(make_rows(roster, scale_totals(grades, roster)))
