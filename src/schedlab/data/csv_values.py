"""Parse a table's cells as numbers or dates, and refuse ambiguous cells and summary rows."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import chain

from schedlab.validation import InputError, NumberField, quote_value

from .csv_cells import GROUPED_NUMBER, OTHER_DATE, PLAIN_NUMBER, is_number, is_value, split_unit
from .csv_table import SAMPLE_SIZE, DataTable
from .dates import convert_to_days

AMBIGUOUS_NUMBER = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
SENTINELS = {-99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999}
OTHER_MARK = {".": ",", ",": "."}
CORRECT_OR_REMOVE = "Correct it, or remove the row if it is not data."
TOTAL_LABEL = re.compile(r"(\S+ )?(sub)?totals?:?")
STATISTIC_LABEL = re.compile(r"(sum|(over)?all|mean|average|median|min|max|count|sd|std.{0,5}):?")
LABEL_COLUMN_COUNT = 3
SUMMARY_TOLERANCE = 1e-3


def parse_dates(table: DataTable, column: str) -> list[float | None]:
    """Return `column` of `table` in days, None if missing; raise InputError for non-dates."""
    days = []
    for row_index, cell in enumerate(table.iter_cells(column)):
        days.append(convert_to_days(cell))
        if cell and days[-1] is None:
            cause = f"not a date such as 2024-01-31. {CORRECT_OR_REMOVE}"
            raise InputError(f"{table.describe_cell(row_index, column)}, {cause}")
    return days


def parse_numbers(
    table: DataTable, fields: dict[str, NumberField], notes: list[str]
) -> list[list[float | None]]:
    """Return the numbers, None if missing, in each column of `table` named in `fields`.

    Append to `notes` if a point is assumed decimal. Raise InputError for any other ambiguity, and
    for a cell that is not a number in its field's range.
    """
    columns = {column: _read_number_texts(table, column) for column in fields}
    decimal_marks, group_marks = _find_marks(chain(*columns.values()))
    if not decimal_marks:
        cells = (cell for row in table.rows[:SAMPLE_SIZE] for cell in row.cells)
        decimal_marks, _ = _find_marks(filter(PLAIN_NUMBER.fullmatch, cells))
    numbers = []
    for column, texts in columns.items():
        unproven = []
        for row_index, text in enumerate(texts):
            if match := GROUPED_NUMBER.fullmatch(text):
                if match[1] in group_marks - decimal_marks or not AMBIGUOUS_NUMBER.fullmatch(text):
                    texts[row_index] = text.replace(match[1], "")
                elif decimal_marks != {match[1]}:
                    unproven.append(row_index)
        if unproven:
            integer = re.sub("[.,]", "", texts[unproven[0]])
            advice = "save the file without thousands separators."
            # Semicolons go with the decimal comma, and 850 beside 1.060 suggests 1060.
            has_commas_or_integers = any(re.search(r",|^-?\d\d+$", text) for text in texts)
            if decimal_marks or table.delimiter == ";" or has_commas_or_integers:
                cause = f"which could be a decimal or {integer}. Write four decimals, or {advice}"
                raise InputError(f"{table.describe_cell(unproven[0], column)}, {cause}")
            cause = f"and the point is read as decimal. If it means {integer}, {advice}"
            notes.append(f"{table.describe_cell(unproven[0], column)}, {cause}")
        numbers.append([float(text.replace(",", ".")) if text else None for text in texts])
        _check_range(table, column, numbers[-1], fields[column])
    return numbers


def _read_number_texts(table: DataTable, column: str) -> list[str]:
    texts, units = list(table.iter_cells(column)), set()
    if all(map(PLAIN_NUMBER.fullmatch, filter(None, texts))):
        return texts
    for row_index, cell in enumerate(texts):
        if not cell:
            continue
        text, unit = split_unit(cell)
        units.add(unit)
        texts[row_index] = text
        if OTHER_DATE.match(cell) and not is_value(cell):
            cause = "a date in a form that is not read. Write it year first, as 2024-01-31."
        elif not is_number(text):
            cause = f"not a plain number. {CORRECT_OR_REMOVE}"
        elif len(units) > 1:  # 5% beside 0.05, or $5 beside €5
            cause = "in another unit than the rows above. Write every row the same way."
        else:
            continue
        raise InputError(f"{table.describe_cell(row_index, column)}, {cause}")
    return texts


def _find_marks(texts: Iterable[str]) -> tuple[set[str], set[str]]:
    """Return the decimal and grouping marks that `texts` prove: 0.5 and 1,234,567 prove a point."""
    decimal_marks, group_marks = set(), set()
    for text in texts:
        if match := GROUPED_NUMBER.fullmatch(text):
            if AMBIGUOUS_NUMBER.fullmatch(text):
                continue
            group_marks.add(match[1])
            text = OTHER_MARK.get(match[1], text)
        if "." in text or "," in text:
            decimal_marks.add("." if "." in text else ",")
    return decimal_marks, group_marks


def _check_range(
    table: DataTable, column: str, values: list[float | None], field: NumberField
) -> None:
    """Refuse a value outside `field`, and a sentinel such as -999 far below the other values."""
    others = [value for value in values if value is not None and value not in SENTINELS] or [0]
    floor = min(others) - 2 * (max(others) - min(others))
    low, high = float(field.low), float(field.high)
    for row_index, value in enumerate(values):
        if value in SENTINELS and value < floor:
            cause = "which probably marks a missing value. Replace it by an empty cell or NA."
            raise InputError(f"{table.describe_cell(row_index, column)}, {cause}")
        if value is not None and not low <= value <= high:
            cause = f"outside the range {low:g} to {high:g}."
            raise InputError(f"{table.describe_cell(row_index, column)}, {cause}")


def check_no_summary(table: DataTable, x: list[float], y: list[float]) -> None:
    """Raise InputError if a row of `table`, whose values are `x` and `y`, summarises the others."""
    cells = (cell for row in table.rows for cell in row.cells[:LABEL_COLUMN_COUNT])
    counts = Counter(cell for cell in cells if not cell[-1:].isdigit())
    # A frequent label is a category, such as the rating Average.
    labels = {
        label
        for label, count in counts.items()
        if 2 * count <= len(y) and TOTAL_LABEL.fullmatch(label.casefold())
    }
    for row in (table.rows[0], *table.rows[-3:]):
        labels |= {
            c for c in row.cells if counts[c] == 1 and STATISTIC_LABEL.fullmatch(c.casefold())
        }
    for row in table.rows if labels else ():
        if found := labels.intersection(row.cells):
            raise InputError(
                f"Row {row.number}: {quote_value(min(found))} may sum up other rows. Remove the "
                "row, or if it is a measurement, change its label."
            )
    is_total = math.isclose(y[-1], math.fsum(y[:-1]), rel_tol=SUMMARY_TOLERANCE)
    is_outlier = abs(y[-1]) > 2.1 * max(map(abs, y[:-1]))  # unlike a doubling series
    if (is_total and is_outlier) or (_ends_with_mean(x) and _ends_with_mean(y)):
        raise InputError(
            f"Row {table.rows[-1].number} holds the total or mean of the rows above. Remove it, "
            "or if it is a measurement, move it up."
        )


def _ends_with_mean(values: list[float]) -> bool:
    deviation = abs(values[-1] - math.fsum(values) / len(values))
    return deviation < SUMMARY_TOLERANCE * (max(values) - min(values))
