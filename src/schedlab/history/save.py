"""Save runs to a file, without overwriting work that cannot be recomputed."""

from collections.abc import Sequence
from pathlib import Path

from schedlab.training.run import Run
from schedlab.validation import InputError

from .budget import get_page_session_ids
from .build import build_history, dump_history
from .file_io import read_history_file, write_atomic
from .records import History
from .serialise import make_empty_history


def read_replaceable_history(path: Path, replacement: History | None = None) -> History | None:
    """Return any history at `path`; raise InputError if `replacement` would lose work from it."""
    if not path.is_file() or path.stat().st_size == 0:
        return None
    advice = "choose another name, or remove it"
    try:
        old = read_history_file(path)
    except InputError:
        raise InputError(f"{path} exists and is not a readable history; {advice}.") from None
    new = replacement or make_empty_history()
    # A later download from the same session may differ from an earlier one only in its usage.
    old_sessions, new_sessions = old["budget"]["sittings"], new["budget"]["sittings"]
    loses_usage = any(
        name not in new_sessions
        or any(new_sessions[name].get(key, 0) < count for key, count in old_sessions[name].items())
        for name in get_page_session_ids(old["budget"])
    )
    if loses_usage or old["student"] not in (new["student"], make_empty_history()["student"]):
        raise InputError(f"{path} holds work from the page; {advice}.")
    return old


def save_runs(runs: Sequence[Run], path: Path, source_history: History | None = None) -> None:
    """Write `build_history(runs, source_history)` to `path`; raise InputError if that fails."""
    history = build_history(runs, source_history)
    text = dump_history(history)
    read_replaceable_history(path, history)
    write_atomic(path, text.encode())
