"""The gradebook of `schedlab verify --csv`: one row for each file, with the similar files."""

import csv
import hashlib
import io
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from schedlab.course.tasks import WARMUP_QUESTION_ID
from schedlab.course.work_summary import format_prediction_lines
from schedlab.formatting.labels import format_run_labels
from schedlab.formatting.spreadsheet import escape_formula, format_csv
from schedlab.formatting.summaries import (
    format_checkpoint,
    format_prediction,
    format_shared_settings,
)
from schedlab.history.budget import get_page_session_ids
from schedlab.history.deserialise import group_by_comparison
from schedlab.history.records import History
from schedlab.history.student_id import normalise_id
from schedlab.verification.history import VerificationResult

REPRODUCES, DOES_NOT_REPRODUCE, UNREADABLE = "reproduces", "does not reproduce", "unreadable"
BUDGET_COLUMNS = (
    "runs",
    "fitting_visits",
    "dev_evaluations",
    "value_evaluations",
    "slope_evaluations",
    "looked_at_runs",
)
COLUMNS = (
    "settings",
    "selected_checkpoint",
    "selected_dev_loss",
    "first_sealed_loss",
    "frozen_looks",
    *BUDGET_COLUMNS,
    "predictions",
    "warmup_answer",
    "tasks_left_empty",
)
SIMILARITY_COLUMNS = ("identical_file", "identical_answer", "same_sitting")
CHECKSUM_COLUMN = "row_checksum"
MAX_LISTED_MATCHES = 10  # listing every pair would be quadratic in the number of files
MIN_MATCH_LETTERS = 30  # shorter or numeric answers often coincide without copying


@dataclass
class GradebookEntry:
    """The result of verifying one file. `fingerprint` digests all of it but the student's ID."""

    file: str
    verdict: str
    detail: str
    student_id: str = ""
    cells: dict[str, object] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)
    fingerprint: str = ""
    session_ids: Sequence[str] = ()


class SimilarityKey(NamedTuple):
    """A `value` that suggests copying if two files share it. Only an answer has a `task`."""

    kind: Literal["identical_file", "identical_answer", "same_sitting", "same_id"]
    value: str
    task: str = ""


def make_verdict_entry(file: str, history: History, result: VerificationResult) -> GradebookEntry:
    """Return an entry for `file` with just the verdict of `result` and the ID in `history`."""
    detail = "; ".join([*result.mismatches[:1], *result.notes])
    verdict = DOES_NOT_REPRODUCE if result.mismatches else REPRODUCES
    return GradebookEntry(file, verdict, detail, history["student"]["id"])


def make_gradebook_entry(file: str, history: History, result: VerificationResult) -> GradebookEntry:
    """Return the full entry for `file`, given its `history` and the verification `result`."""
    entry, student = make_verdict_entry(file, history, result), history["student"]
    selection = student["selection"]
    entry.answers = {answer["id"]: answer["answer"] for answer in student["answers"]}
    empty_tasks = [task for task, text in entry.answers.items() if not text.strip()]
    entry.cells = {
        "settings": " | ".join(
            f"{'/'.join(format_run_labels(runs).values())}: {format_shared_settings(runs)}"
            for runs in group_by_comparison(result.runs).values()
        ),
        "selected_checkpoint": format_checkpoint(selection, history) if selection else "",
        "selected_dev_loss": result.selected_dev_loss,
        "first_sealed_loss": result.first_sealed_loss,
        "frozen_looks": len(student["frozen_looks"]),
        **{name: history["budget"].get(name) for name in BUDGET_COLUMNS},
        "predictions": " | ".join(
            [*map(format_prediction, student["predictions"]), *format_prediction_lines(student)]
        ),
        "warmup_answer": student["drafts"].get(WARMUP_QUESTION_ID, ""),
        "tasks_left_empty": ", ".join(empty_tasks) if entry.answers else "all",
    }
    entry.fingerprint = compute_fingerprint(history)
    entry.session_ids = get_page_session_ids(history["budget"])
    return entry


def compute_fingerprint(history: History) -> str:
    """Return a digest of `history` without its student ID and its runs' long, derivable lists."""
    long_lists = dict.fromkeys(("planned_rates", "rates", "checks", "searches"))
    runs = [{**run, **long_lists} for run in history["runs"]]
    anonymous = {**history, "runs": runs, "student": {**history["student"], "id": ""}}
    return hashlib.sha256(json.dumps(anonymous, sort_keys=True).encode()).hexdigest()


def _list_similarity_keys(entry: GradebookEntry) -> Iterator[SimilarityKey]:
    yield SimilarityKey("identical_file", entry.fingerprint)
    yield from (SimilarityKey("same_sitting", id) for id in entry.session_ids)
    yield SimilarityKey("same_id", normalise_id(entry.student_id))
    for task, text in entry.answers.items():
        if len("".join(filter(str.isalpha, text)).encode(errors="replace")) >= MIN_MATCH_LETTERS:
            yield SimilarityKey("identical_answer", "".join(text.casefold().split()), task)


def group_similar_entries(entries: Sequence[GradebookEntry]) -> dict[SimilarityKey, list[int]]:
    """Return each key that several of `entries` share, with the indices of those entries."""
    groups = defaultdict(list)
    for index, entry in enumerate(entries):
        for key in _list_similarity_keys(entry):
            groups[key].append(index)
    return {key: indices for key, indices in groups.items() if key.value and len(indices) > 1}


def _format_similar_files(entries: Sequence[GradebookEntry]) -> dict[tuple[int, str], str]:
    """Return the non-empty cells of SIMILARITY_COLUMNS, by row index and column."""
    files: dict[tuple[int, str], set[str]] = defaultdict(set)
    overflows: dict[tuple[int, str], set[str]] = defaultdict(set)
    for (column, _, task), indices in group_similar_entries(entries).items():
        suffix = task and f" ({task})"
        first_files = [entries[index].file for index in indices[: MAX_LISTED_MATCHES + 1]]
        for index in indices:
            others = [f for f in first_files if f != entries[index].file][:MAX_LISTED_MATCHES]
            files[index, column].update(file + suffix for file in others)
            if unlisted_count := len(indices) - 1 - len(others):
                overflows[index, column].add(f"and {unlisted_count} more{suffix}")
    return {cell: ", ".join(sorted(files[cell]) + sorted(overflows[cell])) for cell in files}


def serialise_gradebook(entries: Sequence[GradebookEntry]) -> bytes:
    """Return the CSV file for `entries`, with a checksum in each row."""
    similar_files = _format_similar_files(entries)
    tasks = list(dict.fromkeys(task for entry in entries for task in entry.answers))
    header = ["file", "id", "verdict", "detail", *COLUMNS, *SIMILARITY_COLUMNS]
    header = [_format_cell(name) for name in (*header, *(f"answer_{task}" for task in tasks))]
    rows = [[*header, CHECKSUM_COLUMN]]
    for index, entry in enumerate(entries):
        values = [
            *(entry.file, entry.student_id, entry.verdict, entry.detail),
            *map(entry.cells.get, COLUMNS),
            *(similar_files.get((index, column)) for column in SIMILARITY_COLUMNS),
            *map(entry.answers.get, tasks),
        ]
        cells = list(map(_format_cell, values))
        rows.append([*cells, _compute_checksum(header, cells)])
    return format_csv(rows).encode("utf-8-sig")  # Excel needs the byte-order mark to read UTF-8


def _format_cell(value: object) -> str:
    return "" if value is None else str(escape_formula(value)).encode(errors="replace").decode()


def _compute_checksum(header: Sequence[str], row: Sequence[str]) -> str:
    return f"c{zlib.crc32(json.dumps([header, row]).encode()):08x}"


def is_unmodified_gradebook(text: str) -> bool:
    """Return whether `text` is a gradebook whose rows all match their checksums."""
    csv.field_size_limit(len(text) + 2**17)
    header, *rows = [row for row in csv.reader(io.StringIO(text, newline="")) if row] or [[""]]
    matches = (row[-1] == _compute_checksum(header[:-1], row[:-1]) for row in rows)
    return header[-1] == CHECKSUM_COLUMN and all(matches)
