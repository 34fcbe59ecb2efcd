"""Decode CSV and split it into rows. Datasets, rosters and marks are all read through this."""

import csv
import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from schedlab.validation import InputError

NOT_UTF8 = "This is not UTF-8 text. Save it as CSV UTF-8 and try again."
PADDING = " \t\u00a0\u2009\u202f\u3000"  # not line breaks, which may reveal an open quote


class CsvRow(NamedTuple):
    """`number` counts from 1 and includes blank rows, as a spreadsheet does."""

    number: int
    cells: list[str]

    def get_cell(self, index: int) -> str:
        """Return the cell at `index`, or "" past the end of the row."""
        return self.cells[index] if index < len(self.cells) else ""


def decode_csv(content: bytes) -> str:
    """Return `content` as text; raise InputError, naming the first bad byte, if it is not UTF-8."""
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line, byte = content.count(b"\n", 0, error.start) + 1, content[error.start]
        raise InputError(f"Row {line} has the byte {byte:#04x}. {NOT_UTF8}") from None


def iter_rows(
    text: str, delimiter: str, *, strict: bool = True, strip: bool = False
) -> Iterator[CsvRow]:
    """Yield the rows of `text` that are not blank, with the cells' padding removed if `strip`.

    A space as `delimiter` matches any run of spaces and tabs. Raise InputError if `text` is empty
    or binary, or with `strict` if a quote is misplaced.
    """
    text = text.removeprefix("\ufeff")
    if "\0" in text:  # valid UTF-8, but typical of UTF-16
        raise InputError(NOT_UTF8)
    if not text or text.isspace():
        raise InputError("The file is empty.")
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    end = text.find("\n", len(text.rstrip(f"{delimiter}\r\n"))) + 1  # Excel may add a million rows
    lines: Iterable[str] = io.StringIO(text[: end or None], newline="")
    if delimiter == " ":
        lines = (" ".join(line.split()) + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=strip)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if cells and "".join(cells).strip():
                yield CsvRow(number, [cell.strip(PADDING) for cell in cells] if strip else cells)
    except csv.Error:
        raise InputError(f"Row {number + 1} has a quote out of place, or left open.") from None


def check_row_width(row: CsvRow, width: int, delimiter: str) -> None:
    """Raise InputError if `row`, split at `delimiter`, has text beyond `width` cells."""
    if len(row.cells) > width and "".join(row.cells[width:]).strip():
        raise InputError(
            f"Row {row.number} has more cells than the header's {width}. Name every column, "
            f"quote a cell that holds {delimiter!r}, and remove any title or note."
        )
