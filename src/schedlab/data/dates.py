"""Dates as x: days since 1970-01-01. A time without a zone counts as UTC."""

import re
from datetime import UTC, date, datetime, time
from typing import Any

SECONDS_PER_DAY = 86_400
ISO_DATE = re.compile(
    r"[0-9]{4}(?:-[0-9]{2}|[-/][0-9]{2}[-/][0-9]{2}(?:[T ][0-9]{2}:[0-9]{2}.{0,30})?)"
)


def convert_to_days(value: Any) -> float | None:
    """Return `value` in days if it is a date, datetime, numpy.datetime64 or ISO text, else None."""
    if type(value).__name__ == "datetime64":
        value = value.astype("datetime64[us]").item()  # at nanoseconds, item() gives an int
    try:
        if isinstance(value, str) and ISO_DATE.fullmatch(value):
            text = f"{value}-01" if len(value) == len("2024-01") else value.replace(" UTC", "Z")
            value = datetime.fromisoformat(text.replace("/", "-"))
        if not isinstance(value, date):
            return None
        moment = value if isinstance(value, datetime) else datetime.combine(value, time())
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() / SECONDS_PER_DAY
    except ValueError:  # such as month 13, or pandas.NaT
        return None
