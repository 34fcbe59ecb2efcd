"""Read and write the CSV files of grading: rosters and marks."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from schedlab.data.csv_reader import CsvRow, check_row_width, decode_csv, iter_rows
from schedlab.formatting.spreadsheet import escape_formula, format_csv
from schedlab.history.file_io import read_bytes
from schedlab.validation import InputError

MAX_TABLE_BYTES = 200_000_000  # a Moodle worksheet holds every text entry
HEADER_SEARCH_ROWS = 10


class HeaderNotFoundError(InputError):
    """No row near the top of a CSV is the expected header."""


class CsvTable(NamedTuple):
    """`column_names` is the normalised `header`. Every row has as many cells."""

    header: list[str]
    column_names: list[str]
    rows: list[CsvRow]


def normalise_column_name(cell: str) -> str:
    """Return `cell` in lower case, with single spaces for whitespace and underscores."""
    return " ".join(cell.casefold().replace("_", " ").split())


def read_table_file(path: Path) -> bytes:
    """Return the content of the CSV file at `path`; raise InputError if unreadable or too large."""
    return read_bytes(path, MAX_TABLE_BYTES, f"It exceeds the limit of {MAX_TABLE_BYTES:,} bytes.")


def read_table(
    content: bytes, is_header: Callable[[list[str]], bool], missing_header_message: str
) -> CsvTable:
    """Return the table in `content` under the first row whose normalised names pass `is_header`.

    Raise HeaderNotFoundError(`missing_header_message`), or InputError for malformed CSV.
    """
    text = decode_csv(content)
    for delimiter in ",;\t":
        for header in islice(iter_rows(text, delimiter, strict=False), HEADER_SEARCH_ROWS):
            if is_header(names := list(map(normalise_column_name, header.cells))):
                width, rows = len(header.cells), []
                for row in iter_rows(text, delimiter):
                    if row.number > header.number:
                        check_row_width(row, width, delimiter)
                        rows.append(CsvRow(row.number, (row.cells + [""] * width)[:width]))
                return CsvTable(list(map(str.strip, header.cells)), names, rows)
    raise HeaderNotFoundError(missing_header_message)


def format_points(points: float | None) -> str:
    """Return `points` with at most two decimals, or "" for None."""
    return "" if points is None else f"{points:.2f}".rstrip("0").rstrip(".")


def encode_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Return `rows` as CSV with formulas escaped. The byte-order mark makes Excel read UTF-8."""
    # Moodle writes a lone dash for "never", which is not a formula.
    escaped = ([cell if cell == "-" else escape_formula(cell) for cell in row] for row in rows)
    return format_csv(escaped).encode("utf-8-sig", errors="replace")


def unescape_formula(cell: str) -> str:
    """Return `cell` without the apostrophes that `encode_csv` added."""
    return re.sub(r"""(^|[;\t\r\n])'(?=[\s"]*[=+@-])""", r"\1", cell)
