"""Find the table of measurements in CSV text: its delimiter, its header and its rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from schedlab.validation import InputError, quote_value

from .csv_cells import MISSING, is_value, resembles_value
from .csv_reader import CsvRow, check_row_width, iter_rows
from .dataset import MAX_ROWS

DELIMITERS = ";\t|, "  # by priority: commas also occur in numbers, and spaces in any text
SAMPLE_SIZE = 60
MAX_COLUMNS = 1_000
MAX_NON_DATA_ROWS = 1_000
NOTE_HEADING = re.compile(r"((note|comment|remark)s?)?")
YEAR = re.compile(r"(18|19|20)[0-9]{2}")


class DataTable(NamedTuple):
    """`columns` maps unique names to indices; `headings` are casefolded. Rows may be short."""

    columns: dict[str, int]
    headings: list[str]
    rows: list[CsvRow]
    delimiter: str

    def iter_cells(self, column: str) -> Iterator[str]:
        """Yield the cells of `column`, with "" for each missing value."""
        index = self.columns[column]
        cells = (row[index] if index < len(row) else "" for _, row in self.rows)
        return ("" if cell.casefold() in MISSING else cell for cell in cells)

    def describe_cell(self, row_index: int, column: str) -> str:
        """Return the row number, name and text of the cell at `row_index` in `column`."""
        row = self.rows[row_index]
        return f"Row {row.number}: {column[:60]} is {quote_value(row.cells[self.columns[column]])}"


def find_table(text: str) -> DataTable:
    """Return the table in `text`; raise InputError if there is none, or it is malformed or huge."""
    delimiter, header = _find_layout(text)
    all_rows = iter_rows(text, delimiter, strip=True)
    start, headings = header or (0, [])
    rows = [
        row
        for row in islice(all_rows, MAX_ROWS + MAX_NON_DATA_ROWS)
        if row.number > start and row.cells != headings and not _is_comment(row)
    ]
    while rows and _is_footer(rows[-1]):
        rows.pop()
    if len(rows) > MAX_ROWS or next(all_rows, None):
        raise InputError(f"The file has more than {MAX_ROWS:,} rows of data, the limit.")
    width = len(headings) or max((len(row.cells) for row in rows), default=0)
    for row in rows:
        check_row_width(row, width, delimiter)
        if delimiter == " " and len(row.cells) < width:  # an empty cell leaves no trace
            raise InputError(f"Row {row.number} has too few cells. Separate columns with commas.")
    columns: dict[str, int] = {}
    for index, heading in enumerate(headings or [""] * width):
        name = " ".join(heading.split()) or f"column {index + 1}"
        while name in columns:
            name += f" (column {index + 1})"
        columns[name] = index
    return DataTable(columns, list(map(str.casefold, headings)), rows, delimiter)


def _find_layout(text: str) -> tuple[str, CsvRow | None]:
    """Return the delimiter and the header, if there is one."""
    samples = {}
    for delimiter in DELIMITERS:
        if delimiter in text or delimiter == ",":
            rows = iter_rows(text, delimiter, strict=False, strip=True)
            samples[delimiter] = sample = _take_sample(rows)
            for row in sample:
                if {"x", "y"} <= set(map(str.casefold, row.cells)) and not _is_comment(row):
                    return delimiter, row
    if re.search(r"^ *-?\d+,\d+ +-?\d+,\d", text[:10_000], re.MULTILINE):  # 1,5 2,5
        del samples[","]
    data_rows = {
        delimiter: [row for row in sample if len(_find_values(row)) > 1]
        for delimiter, sample in samples.items()
    }
    for delimiter, candidates in data_rows.items():
        if candidates and 2 * len(candidates) >= max(map(len, data_rows.values())):
            # A header such as `2019 sales,2020 sales` only resembles values.
            valid = [row for row in candidates if len(_find_values(row, is_value)) > 1]
            return delimiter, _find_header(samples[delimiter], valid or candidates)
    _take_sample(iter_rows(text, ","))  # raises if an open quote hid the table
    raise InputError(
        "No table with two columns of numbers was found; "
        f"the file begins {quote_value(text.lstrip()[:200].splitlines()[0])}."
    )


def _take_sample(rows: Iterable[CsvRow]) -> list[CsvRow]:
    sample, remaining = [], SAMPLE_SIZE
    for row in islice(rows, MAX_NON_DATA_ROWS):
        sample.append(row)
        if not (remaining := remaining - (not _is_comment(row))):
            break
    return sample


def _find_header(sample: list[CsvRow], data_rows: list[CsvRow]) -> CsvRow | None:
    """Return the row of names above `data_rows`."""
    first, *below = data_rows
    if len(first.cells) > MAX_COLUMNS:
        raise InputError(f"The file has more than {MAX_COLUMNS:,} columns, the limit.")
    columns, candidates = _find_values(first), []
    for row in sample[: sample.index(first)]:
        cells = [row.get_cell(index) for index in columns]
        has_name = any(not resembles_value(c) and c.casefold() not in MISSING for c in cells)
        if has_name and all(map(YEAR.fullmatch, filter(is_value, cells))):
            candidates.append(row)

    def rank_header(row: CsvRow) -> tuple[bool, int]:
        """A title or a row of units has fewer distinct names, and none that has a meaning."""
        names = set(map(str.casefold, row.cells[: len(first.cells)])) - {""}
        return bool(names & {"x", "y", "split"}), len(names)

    if rows := [row for row in reversed(candidates) if not _is_comment(row)]:
        return max((row for row in rows if row.number >= rows[0].number - 1), key=rank_header)
    if _has_numeric_names(first) and not all(map(_has_numeric_names, below)):
        if 0 in columns:
            raise InputError(f"Row {first.number} could be a header or data. Name the columns.")
        return first
    for number, (prefix, *cells) in candidates[-1:]:  # numpy.savetxt's header is a comment
        for names in ([prefix.lstrip("# "), *cells], cells if prefix == "#" else []):
            if len(names) == len(first.cells):
                return CsvRow(number, names)
    return None


def _has_numeric_names(row: CsvRow) -> bool:
    """Whether the values of `row` are years, or the 0, 1, 2… that pandas gives unnamed columns."""
    cells = [row.cells[index] for index in _find_values(row)]
    return all(map(YEAR.fullmatch, cells)) or cells == list(map(str, range(len(cells))))


def _find_values(row: CsvRow, predicate: Callable[[str], bool] = resembles_value) -> list[int]:
    cells = [] if _is_comment(row) else row.cells[:MAX_COLUMNS]
    return [index for index, cell in enumerate(cells) if predicate(cell)]


def _is_comment(row: CsvRow) -> bool:
    return row.cells[0][:2] in ("#", "# ", "#\t", "##")  # not a label such as #1 or #ff0000


def _is_footer(row: CsvRow) -> bool:
    """Whether `row` is a line of text, such as `Source: lab book, page four`."""
    is_text = not _find_values(row) and row.cells[0].casefold() not in MISSING
    return is_text and (len(row.cells) == 1 or ":" in row.cells[0])


def check_alignment(table: DataTable, x_index: int, y_index: int) -> None:
    """Raise InputError if a quote or an unquoted comma in `table` has displaced cells.

    Only the columns up to `x_index` and `y_index` matter.
    """
    last = max(x_index, y_index)
    for row in table.rows:
        if len(lines := table.delimiter.join(row.cells).splitlines()) > 1:
            parts = (CsvRow(0, line.split(table.delimiter)) for line in lines)
            pairs = ((part.get_cell(x_index), part.get_cell(y_index)) for part in parts)
            if sum(is_value(x.strip()) and is_value(y.strip()) for x, y in pairs) > 1:
                raise InputError(f"Row {row.number} has a quote left open, which swallows rows.")
    if table.delimiter == "," and (suspects := _find_split_numbers(table, last)):
        raise InputError(
            f"Row {suspects[0].number} has an extra number, as if one were split at its comma. "
            "Quote such numbers. Otherwise name every column, and give every row all its cells."
        )


def _find_split_numbers(table: DataTable, last: int) -> list[CsvRow]:
    """An unquoted 1,005 lengthens its row, or spills into a spare cell after column `last`."""
    if all(len(row.cells) <= last + 1 for row in table.rows):
        return []
    rows = [row for row in table.rows if row.get_cell(last)]
    shortest = min((row.cells for row in rows), key=len, default=[])
    number_count = sum(map(is_value, shortest))
    longer = (row for row in rows if len(row.cells) > len(shortest))
    if suspects := [row for row in longer if sum(map(is_value, row.cells)) > number_count]:
        return suspects
    spilled = [row for row in rows if row.get_cell(last + 1)]
    if any(map(NOTE_HEADING.fullmatch, table.headings[last + 1 : last + 2])):
        pattern = r"-?\d+,\d+"
    else:  # only if the first halves have fewer digits than every other number in the column
        width = min((len(row.cells[last]) for row in rows if not row.get_cell(last + 1)), default=0)
        pattern = rf"(?!\d{{{width}}})\d\d?,\d\d\d"
    joined = (",".join(row.cells[last : last + 2]) for row in spilled)
    return spilled if all(re.fullmatch(pattern, text) for text in joined) else []
