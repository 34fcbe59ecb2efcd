"""hand-marks.csv: the points and comments that a marker entered, for the command and the page."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from schedlab.validation import InputError, NumberField, quote_value

from .tables import encode_csv, format_points, normalise_column_name, read_table, unescape_formula

COLUMNS = ("task", "name", "status", "answer", "points", "out_of", "comment", "student", "version")
NOT_HAND_MARKS = f"It is not a hand-marks.csv, whose columns are {', '.join(COLUMNS)}."
OUT_OF = NumberField("out_of", 0, 0, 10**6)
STATUS = re.compile(r"(automatic|to mark|held|marked|not counted)(: .*)?|settled|", re.DOTALL)


class MarkKey(NamedTuple):
    """`version` is a digest of the answer, so a mark never applies to an answer nobody has read."""

    student: str
    task: str
    version: str


class HandMark(NamedTuple):
    """`name` and `answer` stay readable after the submission that held them has been replaced."""

    points: float | None
    comment: str
    out_of: float
    name: str = ""
    answer: str = ""
    extra_cells: tuple[tuple[str, str], ...] = ()  # in columns that the marker added

    @property
    def is_entered(self) -> bool:
        return self.points is not None or bool(self.comment or self.extra_cells)

    def merge(self, newer: HandMark, join_comments: bool = False) -> HandMark:
        """Return `newer` with its gaps filled from this mark; `join_comments` retains both."""
        comments = [self.comment if join_comments or not newer.comment else "", newer.comment]
        return newer._replace(
            points=self.points if newer.points is None else newer.points,
            comment="\n".join(dict.fromkeys(filter(None, comments))),
            extra_cells=tuple(dict([*self.extra_cells, *newer.extra_cells]).items()),
        )


HandMarks = dict[MarkKey, HandMark]
MarkRow = tuple[MarkKey, HandMark, str]  # the last is a status, which is not read back


def make_version(*parts: object) -> str:
    """Return a digest of `parts`. Stored marks depend on it, so their JSON must never change."""
    return f"v{hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:10]}"


def merge_marks(older: HandMarks, newer: HandMarks) -> HandMarks:
    """Return `older` updated with the points, comments and extra cells entered in `newer`."""
    entered = ((key, mark) for key, mark in newer.items() if mark.is_entered)
    return older | {key: older[key].merge(mark) if key in older else mark for key, mark in entered}


def parse_points(text: str, out_of: float) -> float | None:
    """Return the points in `text`, or None if blank; raise InputError if not 0 to `out_of`."""
    limit = int(out_of) if out_of % 1 == 0 else out_of  # so that the message shows 2, not 2.0
    return round(NumberField("Points", 0, 0, limit).validate(text), 2) if text.strip() else None


def read_hand_marks(content: bytes) -> HandMarks:
    """Return every row of the CSV `content`, entered or not; raise InputError for a bad row."""
    required = list(map(normalise_column_name, COLUMNS))
    table = read_table(content, lambda names: set(required) <= set(names), NOT_HAND_MARKS)
    indices = list(map(table.column_names.index, required))
    extra_indices = (index for index in range(len(table.header)) if index not in indices)
    extra_columns = {index: _make_unique_heading(table.header, index) for index in extra_indices}
    marks: HandMarks = {}
    for number, escaped_cells in table.rows:
        cells = list(map(unescape_formula, escaped_cells))
        row = {column: cells[index].strip() for column, index in zip(COLUMNS, indices)}
        extra = tuple((name, cells[i]) for i, name in extra_columns.items() if cells[i].strip())
        try:
            _add_row(marks, row, extra)
        except InputError as error:
            raise InputError(f"Row {number}: {error}") from None
    return marks


def _make_unique_heading(header: list[str], index: int) -> str:
    name, is_unique = unescape_formula(header[index]), header[index] not in header[:index]
    return name if name and is_unique else f"{name} (column {index + 1})".strip()


def _add_row(marks: HandMarks, row: dict[str, str], extra: tuple[tuple[str, str], ...]) -> None:
    if not STATUS.fullmatch(row["status"]):
        status = quote_value(row["status"])
        raise InputError(f"status was changed to {status}. A mark belongs in points.")
    if not (row["points"] or row["comment"] or extra or row["version"]):
        return
    if not all(key := MarkKey(row["student"], row["task"], row["version"])):
        raise InputError("student, task or version is empty. Use the row that schedlab wrote.")
    out_of = OUT_OF.validate(row["out_of"])
    points = parse_points(row["points"], out_of)
    mark = HandMark(points, row["comment"], out_of, row["name"], row["answer"], extra)
    if key not in marks or not marks[key].is_entered:
        marks[key] = mark
    elif mark.is_entered and marks[key] != mark:
        raise InputError(f"An earlier row also marks {quote_value(mark.name)} on this answer.")


def serialise_hand_marks(rows: Sequence[MarkRow]) -> bytes:
    """Return hand-marks.csv for `rows`."""
    extra_columns = list(dict.fromkeys(name for _, mark, _ in rows for name, _ in mark.extra_cells))
    cells = (
        [
            *(key.task, mark.name, status, mark.answer, format_points(mark.points)),
            *(format_points(mark.out_of), mark.comment, key.student, key.version),
            *map(dict(mark.extra_cells).get, extra_columns),
        ]
        for key, mark, status in rows
    )
    return encode_csv([[*COLUMNS, *extra_columns], *cells])
