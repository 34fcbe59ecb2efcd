"""Parse Moodle's grading worksheet, and make the rows that its worksheet importer accepts."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from schedlab.validation import InputError, quote_value

from .roster import AmbiguousColumnError, Roster, RosterEntry, parse_max_points, parse_students
from .submitters import Submitter
from .tables import CsvTable, format_points, normalise_column_name

IDENTIFIER_PATTERN = r"\D+([0-9]+)"  # "Participant" in the site's language, and a number
MODIFIED_HEADING = "Last modified (grade)"
MODIFIED_COLUMN = normalise_column_name(MODIFIED_HEADING)
CASE_SENSITIVE_HEADINGS = {name.lower(): name for name in ("Identifier", "Grade", MODIFIED_HEADING)}
# The importer skips a row whose date is older than the student's record, and uploading feedback
# or an earlier import.csv updates that record. PHP parses this format in every language.
FUTURE_DATE = "2100-01-01 00:00"
# Newer importers skip a grade that parses as 0. Moodle stores five decimals, so this becomes 0.
ZERO_GRADE = "0.000001"
CLOCK_TIME = re.compile(r"[0-9]:[0-9]{2}")
MARKER_COLUMN = re.compile(r"\D+ [0-9]+")  # "Marker 1", whose marks are imported too
# "No" under "Grade can be changed", in common languages.
NO = {"no", "nein", "non", "não", "nee", "nej", "nei", "nie", "ne", "ei", "нет", "いいえ", "否"}
GROUPS_UNSUPPORTED = "Group assignments are not supported."


def is_english_worksheet(column_names: list[str]) -> bool:
    """Return whether the normalised `column_names` are those of a worksheet in English."""
    return {"identifier", "grade"} <= set(column_names)


def has_identifiers(table: CsvTable) -> bool:
    """Return whether the first column of `table` holds participant identifiers, in any language."""
    labels = {re.sub("[0-9]+$", "#", row.cells[0].strip()) for row in table.rows}
    return len(labels) == 1 and bool(re.fullmatch(r"\D+#", labels.pop()))


def parse_worksheet(table: CsvTable, grade_heading: str) -> Roster:
    """Return `table` as a roster with grades under `grade_heading`; raise InputError if invalid."""
    names, quoted = table.column_names, quote_value(grade_heading)
    is_english, grade_name = is_english_worksheet(names), normalise_column_name(grade_heading)
    if is_english and grade_name != "grade":
        raise InputError(f"Moodle imports only the column 'Grade', not {quoted}.")
    if grade_name not in names[1:]:
        raise AmbiguousColumnError(f"It has no column {quoted}.", table.header[2:])
    column = names.index(grade_name)
    if not is_english:
        names = _translate_column_names(table, column)
    if "scale" in names:
        raise InputError("The assignment is graded on a scale. Set its grade type to Point.")
    if "group" in names:
        raise InputError(f"It has a Group column. {GROUPS_UNSUPPORTED}")
    students = parse_students("moodle", names, table.rows, "identifier", IDENTIFIER_PATTERN)
    students = {key: _parse_status(entry, names) for key, entry in students.items()}
    max_cells = (dict(zip(names, row.cells)).get("maximum grade", "") for row in table.rows)
    max_points = parse_max_points(next(filter(str.strip, max_cells), ""))
    return Roster("moodle", table.header, names, students, column, max_points)


def _translate_column_names(table: CsvTable, grade_column: int) -> list[str]:
    """Identify columns by their position, which is the same in every language."""

    def find_columns(indices: Iterable[int], pattern: str) -> list[int]:
        columns = ((index, [row.cells[index].strip() for row in table.rows]) for index in indices)
        return [index for index, cells in columns if all(re.search(pattern, c) for c in cells)]

    dates = find_columns(range(grade_column + 2, len(table.header)), f"^-$|{CLOCK_TIME.pattern}")
    english = {dates[0] - 1: "grade can be changed", dates[-1]: MODIFIED_COLUMN} if dates else {}
    english |= {grade_column - 1: "status", grade_column + 1: "maximum grade", 0: "identifier"}
    if grade_column > 2 or not dates:  # under blind marking, the status follows the identifier
        english[1] = "full name"
    english |= dict.fromkeys(find_columns(range(2, grade_column), "@"), "email address")
    return [english.get(index, name) for index, name in enumerate(table.column_names)]


def _parse_status(entry: RosterEntry, column_names: list[str]) -> RosterEntry:
    """A status has the form "Draft (not submitted) - 2 hours late - Graded" in every language."""
    row = dict(zip(column_names, entry.cells))
    state, _, rest = unicodedata.normalize("NFKC", row.get("status", "")).partition(" - ")
    delay = rest.partition(" - ")[0]  # with a clock time, it is an extension's due date
    return entry._replace(
        is_late=bool(re.search("[0-9]", delay)) and not CLOCK_TIME.search(delay),
        is_draft="(" in state,
        is_locked=normalise_column_name(row.get("grade can be changed", "")) in NO,
    )


def has_matching_name(submitter: Submitter, entry: RosterEntry) -> bool:
    """Return whether `submitter` has the name in `entry`, or blind marking hides that name."""

    def split_words(name: str) -> list[str]:
        return re.findall(r"[^\W_]+", unicodedata.normalize("NFKD", name).casefold())

    letters = "".join(split_words(submitter.name))
    return entry.name == submitter.key or all(word in letters for word in split_words(entry.name))


def validate_participants(submitters: Iterable[Submitter], roster: Roster) -> None:
    """Raise InputError if most `submitters` are named otherwise in `roster`, as groups are."""
    entries = {s: roster.students[s.key] for s in submitters if s.key in roster.students}
    mismatched = [s for s, entry in entries.items() if not has_matching_name(s, entry)]
    if 2 * len(mismatched) > len(entries):
        first = mismatched[0]
        raise InputError(
            f"The download gives number {first.id} to {quote_value(first.name)}, but the worksheet "
            f"gives it to {quote_value(entries[first].name)}. {GROUPS_UNSUPPORTED} If this is not "
            "one, download both again from the same assignment."
        )


def make_worksheet_rows(roster: Roster, totals: Mapping[str, float]) -> list[list[str]]:
    """Return rows for all of `roster`. The importer skips the blanks of those not in `totals`."""
    names = roster.column_names
    copied = [  # not the other columns that Moodle would import, such as feedback comments
        index
        for index, name in enumerate(names)
        if (index < roster.grade_column or name in ("identifier", "full name"))
        and not (MARKER_COLUMN.fullmatch(name) or name.startswith(("feedback", "last modified")))
    ]
    header = [roster.header[index] for index in (*copied, roster.grade_column)]
    has_modified = MODIFIED_COLUMN in names
    header.append(roster.header[names.index(MODIFIED_COLUMN)] if has_modified else MODIFIED_HEADING)
    rows = [[CASE_SENSITIVE_HEADINGS.get(normalise_column_name(name), name) for name in header]]
    for key, entry in roster.students.items():
        grade = format_points(totals.get(key)) if totals.get(key) != 0 else ZERO_GRADE
        rows.append([*entry.copy_cells(copied), grade, FUTURE_DATE if grade else "-"])
    return rows
