"""CSV for spreadsheets."""

import csv
import io
import re
from collections.abc import Iterable

# A spreadsheet set to another separator starts a new cell after a semicolon, a tab or a line end.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+@-])|^(?=\s+[=+@-]|[\t\r])""")


def escape_formula(cell: object) -> object:
    """Return `cell`, with an apostrophe wherever a formula could begin in its text."""
    return _FORMULA_START.sub(r"\1'", cell) if isinstance(cell, str) else cell


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Return `rows` as CSV text. Pass any user-supplied cell through `escape_formula` first."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue()
