"""Choose the x, y and split columns of a CSV, and build a Dataset from them."""

from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from schedlab.validation import SEED, InputError, quote_value

from .csv_cells import is_value, resembles_value
from .csv_table import MAX_COLUMNS, SAMPLE_SIZE, DataTable, check_alignment, find_table
from .csv_values import check_no_summary, parse_dates, parse_numbers
from .dataset import INPUT_FIELD, Dataset
from .dates import ISO_DATE
from .user_data import MIN_ROWS, TARGET_FIELD, own_dataset

MAX_CSV_BYTES = 10_000_000
CSV_TOO_LARGE = f"The file is over {MAX_CSV_BYTES // 10**6} MB, the limit for data."
MAX_LISTED_NAMES = 20
# What R, pandas and readr call the row numbers that they write.
INDEX_HEADINGS = {"", "unnamed: 0", "unnamed: 0.1", "rownames", "row.names", "...1"}
IS_DEV = {
    **dict.fromkeys(("train", "training"), False),
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), True),
}


def list_columns(text: str) -> tuple[list[str], str | None, str | None]:
    """Return the columns to choose from in `text`, and any default x and y, or raise InputError."""
    table = find_table(text)
    return _list_candidates(table), *_suggest_columns(table, None, None)


def parse_dataset(
    text: str,
    name: str = "data.csv",
    seed: int = int(SEED.default),
    x: str | None = None,
    y: str | None = None,
    notes: list[str] | None = None,
) -> Dataset:
    """Return the dataset `name` from columns `x` and `y` of `text`; `seed` draws a missing split.

    Append any assumption to `notes`. Raise InputError with the row and cause of bad input.
    """
    table = find_table(text)
    x, y = _choose_columns(table, x, y)
    check_alignment(table, table.columns[x], table.columns[y])
    has_dates = _is_mostly(table, x, ISO_DATE.fullmatch)
    fields = {y: TARGET_FIELD} if has_dates else {x: INPUT_FIELD, y: TARGET_FIELD}
    numbers = parse_numbers(table, fields, [] if notes is None else notes)
    triples = zip(table.rows, parse_dates(table, x) if has_dates else numbers[0], numbers[-1])
    complete = [(row, a, b) for row, a, b in triples if a is not None and b is not None]
    if len(complete) < MIN_ROWS:
        raise InputError(
            f"At least {MIN_ROWS} rows must have both {x[:60]} and {y[:60]}, "
            f"not {len(complete)} of {len(table.rows):,}."
        )
    rows, inputs, targets = map(list, zip(*complete))
    left_out, table = len(table.rows) - len(rows), table._replace(rows=rows)
    check_no_summary(table, inputs, targets)
    split = _find_heading(table, "split")
    is_dev = _parse_split(table, split) if split and split not in (x, y) else None
    dataset = own_dataset(inputs, targets, is_dev, seed=seed, name=name)
    source = {**dataset.source, "columns": [x, y], "left_out": left_out}
    return replace(dataset, source=source | ({"x_dates": True} if has_dates else {}))


def _is_mostly(table: DataTable, column: str, predicate: Callable[[str], object]) -> bool:
    """A majority suffices, so that one mistyped cell is reported and does not hide its column."""
    cells = list(islice(filter(None, table.iter_cells(column)), SAMPLE_SIZE))
    return 2 * len(list(filter(predicate, cells))) > len(cells)


def _list_candidates(table: DataTable) -> list[str]:
    """Include columns such as 01/02/2024 or 12 kg: choosing one gives the reason against it."""
    names = [
        name
        for name, index in table.columns.items()
        if name.casefold() in ("x", "y")
        or (index < MAX_COLUMNS and _is_mostly(table, name, resembles_value))
    ]
    if len(names) < 2:
        found = f"only {quote_value(names[0])} has them" if names else "none has them"
        raise InputError(f"Two columns of numbers or dates are needed, and {found}.")
    return names


def _find_heading(table: DataTable, heading: str) -> str | None:
    return list(table.columns)[table.headings.index(heading)] if heading in table.headings else None


def _is_index(table: DataTable, column: str) -> bool:
    """An index that starts above 1,000 is more likely to hold years."""
    leading = set(table.headings[: table.columns[column] + 1])
    cells = list(islice(table.iter_cells(column), SAMPLE_SIZE))
    is_counter = all(map(str.isdecimal, cells)) and 0 < len(set(cells)) == len(cells)
    return bool(leading) and leading <= INDEX_HEADINGS and is_counter and float(cells[0]) <= 1000


def _suggest_columns(
    table: DataTable, x: str | None, y: str | None
) -> tuple[str | None, str | None]:
    """Fill in whichever of `x` and `y` is None and unambiguous."""
    named_x, named_y = (
        _find_heading(table, axis) if table.headings.count(axis) == 1 else None for axis in "xy"
    )
    x = x or (named_x if named_x != y else None)
    y = y or (named_y if named_y != x else None)
    if (x and y) or max(map(table.headings.count, "xy")) > 1:
        return x, y
    names = _list_candidates(table)
    readable = [name for name in names if _is_mostly(table, name, is_value)]
    names = readable if len(readable) > 1 else names
    free = [name for name in names if name not in (x, y) and not _is_index(table, name)]
    dates = [name for name in free if _is_mostly(table, name, ISO_DATE.fullmatch)]
    numbers = [name for name in free if name not in dates]
    if x:
        return x, numbers[0] if len(numbers) == 1 else None
    if y:
        return free[0] if len(free) == 1 else None, y
    return ((dates + numbers)[0], numbers[-1]) if len(free) == 2 and numbers else (None, None)


def _choose_columns(table: DataTable, x: str | None, y: str | None) -> tuple[str, str]:
    x, y = _suggest_columns(table, _match_name(table, x), _match_name(table, y))
    for heading, column in (("x", x), ("y", y), ("split", None)):
        if not column and table.headings.count(heading) > 1:
            raise InputError(f"The header has two columns named {heading}.")
    if not (x and y):
        expected = "a column for y" if x else "a column for x" if y else "columns for x and y"
        raise InputError(f"Choose {expected} from {_format_candidates(table)}.")
    if x == y:
        raise InputError(f"x and y are both {quote_value(x)}; choose two different columns.")
    if _is_mostly(table, y, ISO_DATE.fullmatch):
        raise InputError(f"{quote_value(y)} holds dates, which can be x but not y.")
    return x, y


def _match_name(table: DataTable, name: str | None) -> str | None:
    if name is None:
        return None
    if not isinstance(name, str):
        raise InputError(f"Choose a column by its name, not by {quote_value(name)}.")
    if (key := " ".join(name.split())) in table.columns:
        return key
    matches = [column for column in table.columns if column.casefold() == key.casefold()]
    if len(matches) != 1:
        raise InputError(
            f"{'More than one' if matches else 'No'} column is named {quote_value(name)}; "
            f"choose from {_format_candidates(table)}."
        )
    return matches[0]


def _format_candidates(table: DataTable) -> str:
    names = _list_candidates(table)
    suffix = f" and {count:,} more" if (count := len(names) - MAX_LISTED_NAMES) > 0 else ""
    return ", ".join(map(quote_value, names[:MAX_LISTED_NAMES])) + suffix


def _parse_split(table: DataTable, column: str) -> list[bool]:
    is_dev = []
    for row in table.rows:
        cell = row.get_cell(table.columns[column])
        if cell.casefold() not in IS_DEV:
            advice = " Test rows must not steer tuning: remove them, or relabel them dev."
            raise InputError(
                f"Row {row.number}: split must be train or dev, not {quote_value(cell)}."
                + (advice if cell.casefold() == "test" else "")
            )
        is_dev.append(IS_DEV[cell.casefold()])
    return is_dev
