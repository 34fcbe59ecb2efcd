"""Parse Canvas's gradebook export, and make the rows that its gradebook importer accepts."""

import re
from collections.abc import Mapping

from schedlab.validation import InputError, quote_value

from .roster import AmbiguousColumnError, Roster, parse_max_points, parse_students
from .tables import CsvTable, format_points, normalise_column_name

ASSIGNMENT_HEADING = re.compile(r"(?P<title>.*) \([0-9]+\)", re.DOTALL)
# The importer ignores a column whose heading contains one of these.
RESERVED_HEADING = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade|Status)")
SIS_COLUMNS = ("SIS User ID", "SIS Login ID")
EXCUSED = "ex"


def is_gradebook(column_names: list[str]) -> bool:
    """Return whether the normalised `column_names` are those of a gradebook export."""
    names = set(column_names)
    return {"id", "section"} <= names and ("student" in names or {"lastname", "firstname"} <= names)


def parse_gradebook(table: CsvTable, assignment: str) -> Roster:
    """Return `table` as a roster for the `assignment` of that name; raise InputError if invalid."""
    names = table.column_names
    name_column = names.index("student" if "student" in names else "lastname")
    rows, max_cells = [], [""] * len(names)
    for row in table.rows:
        label = normalise_column_name(row.cells[name_column])
        if row.cells[names.index("id")].strip() or label not in ("", "points possible"):
            rows.append(row)
        elif label:
            max_cells = row.cells
    students = parse_students("canvas", names, rows, "id", r"([0-9]+)")
    titles = {
        index: normalise_column_name(match["title"])
        for index, heading in enumerate(table.header)
        if (match := ASSIGNMENT_HEADING.fullmatch(heading)) and "read only" not in max_cells[index]
    }
    if not titles:
        raise InputError("It has no assignment's column. Publish the assignment, and export again.")
    expected = normalise_column_name(assignment)
    matches = [index for index, title in titles.items() if expected in (title, names[index])]
    if len(matches) != 1:
        cause = f"It has {len(matches) or 'no'} assignments called {quote_value(assignment)}."
        raise AmbiguousColumnError(cause, [table.header[index] for index in titles])
    (column,) = matches
    students = {
        key: entry._replace(is_locked=normalise_column_name(entry.cells[column]) == EXCUSED)
        for key, entry in students.items()
    }
    max_points = parse_max_points(max_cells[column])
    return Roster("canvas", table.header, names, students, column, max_points)


def get_assignment_id(roster: Roster) -> str:
    """Return Canvas's ID for the assignment in `roster`'s grade column."""
    return roster.header[roster.grade_column].rpartition("(")[2].removesuffix(")")


def make_gradebook_rows(roster: Roster, totals: Mapping[str, float]) -> list[list[str]]:
    """Return rows for only `roster`'s students in `totals`: even a blank cell replaces a grade."""
    assignment = roster.header[roster.grade_column]
    if RESERVED_HEADING.search(assignment):  # the ID alone identifies the assignment
        assignment = f"schedlab ({get_assignment_id(roster)})"
    # The importer needs this order, and accepts SIS User ID only together with SIS Login ID.
    has_sis = all(normalise_column_name(name) in roster.column_names for name in SIS_COLUMNS)
    copied = ["ID", *(SIS_COLUMNS if has_sis else ()), "Section"]
    indices = [roster.column_names.index(normalise_column_name(name)) for name in copied]
    max_points = "" if roster.max_points is None else f"{roster.max_points:.2f}"
    rows = [["Student", *copied, assignment]]
    rows.append(["    Points Possible", *[""] * len(copied), max_points])
    for key, total in totals.items():
        entry = roster.students[key]
        rows.append([entry.name, *entry.copy_cells(indices), format_points(total)])
    return rows
