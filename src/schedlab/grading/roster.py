"""The roster types and parsing that Canvas and Moodle share."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from schedlab.data.csv_reader import CsvRow
from schedlab.history.student_id import normalise_id
from schedlab.validation import InputError, NumberField, quote_value

from .submitters import Lms, Submitter

NAME_COLUMNS = ("student", "firstname", "lastname", "full name")
# In order of preference: the institution's own number comes first.
ID_COLUMNS = ("sis user id", "id number", "sis login id", "username", "email address", "id")
ROUNDED_NUMBER = re.compile(r"[0-9]([.,][0-9]+)?E\+[0-9]+")  # a spreadsheet's form of a long ID
MAX_POINTS = NumberField("The assignment's maximum", 0, 0, 10**6)


class AmbiguousColumnError(InputError):
    """The instructor must name the grade column, which is one of `choices`."""

    def __init__(self, cause: str, choices: list[str]) -> None:
        super().__init__(f"{cause} Which column takes the marks: {', '.join(map(repr, choices))}?")
        self.cause, self.choices = cause, choices


class RosterEntry(NamedTuple):
    """`aliases` are the IDs that the student might have typed, after `normalise_roster_id`."""

    lms_id: str
    name: str
    id: str
    aliases: frozenset[str]
    cells: list[str]
    is_late: bool = False
    is_draft: bool = False
    is_locked: bool = False  # excused in Canvas or locked in Moodle, so no import may change it

    def copy_cells(self, indices: Iterable[int]) -> list[str]:
        """Return the stripped cells at `indices`, emptying any that a spreadsheet has rounded."""
        cells = (self.cells[index].strip() for index in indices)
        return ["" if ROUNDED_NUMBER.match(cell) else cell for cell in cells]


class Roster(NamedTuple):
    """`column_names` is the normalised `header`, translated into English where possible."""

    lms: Lms
    header: list[str]
    column_names: list[str]
    students: dict[str, RosterEntry]
    grade_column: int
    max_points: float | None


def normalise_roster_id(student_id: str) -> str:
    """Return `normalise_id(student_id)` without leading zeros, which a spreadsheet drops."""
    return re.sub(r"^0+(?=[0-9]+$)", "", normalise_id(student_id))


def parse_max_points(cell: str) -> float | None:
    """Return the number in `cell`, or None if it is blank; raise InputError for other text."""
    # Both systems write two decimals, and may group thousands.
    text = re.sub(r"[.,\s](?=[0-9]{3}[.,][0-9]{2}$)", "", cell.strip())
    return MAX_POINTS.validate(text) if text else None


def parse_students(
    lms: Lms, column_names: list[str], rows: Sequence[CsvRow], id_column: str, id_pattern: str
) -> dict[str, RosterEntry]:
    """Return `rows` by student key. Group 1 of `id_pattern` in `id_column` is the ID in `lms`.

    `column_names` names the cells. Raise InputError for no rows, or a bad or duplicate ID.
    """
    students: dict[str, RosterEntry] = {}
    for number, cells in rows:
        row = {name: cell.strip() for name, cell in zip(column_names, cells)}
        if not (match := re.fullmatch(id_pattern, row[id_column])):
            found = quote_value(row[id_column])
            raise InputError(f"Row {number}: {found} is not a student's number in {lms.title()}.")
        name = " ".join(row[column] for column in NAME_COLUMNS if row.get(column))
        if (key := Submitter(lms, match[1], name).key) in students:
            raise InputError(f"Row {number}: student {match[1]} is listed twice.")
        ids = [id for id in map(row.get, ID_COLUMNS) if id and not ROUNDED_NUMBER.match(id)]
        first_name_first = " ".join(reversed(name.split(",")))
        spellings = [name, first_name_first, *ids, *(id.partition("@")[0] for id in ids)]
        aliases = frozenset(map(normalise_roster_id, spellings)) - {""}
        students[key] = RosterEntry(match[1], name or key, next(iter(ids), ""), aliases, cells)
    if not students:
        raise InputError("It lists no students.")
    return students
