"""Hand marks are never lost, and never apply to an answer that has changed."""

import pytest
from grading.assignment import make_essays, make_history, name_uploads
from grading.sample_class import (
    WRITTEN_TASKS,
    make_roster_rows,
    make_valid_history,
    read_csv_rows,
    set_answer,
)
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from schedlab.grading.hand_marks import HandMark, MarkKey, read_hand_marks, serialise_hand_marks
from schedlab.handlers.grade import requests


@given(st.text('=+-@;,\t\n "aé学').map(str.strip))
def test_comment_round_trip(comment):
    key, mark = MarkKey("s", "t", "v"), HandMark(1, comment, 2, "name", "answer")
    assert read_hand_marks(serialise_hand_marks([(key, mark, "")])) == {key: mark}


def test_late_work_flags_only_changed_answer(marked):
    assert marked.get_totals() == ["16", "16", ""]
    set_answer(marked.histories[1], "experiment", "A new essay.")
    set_answer(marked.histories[2], "limit", "9")
    marked.write_submissions()
    assert marked.get_totals() == ["", "14", ""]
    assert "changed since" in marked.stderr
    assert marked.get_totals() == ["", "14", ""]
    first, *_, last = read_csv_rows(marked.hand_marks)
    assert (first["answer"], first["points"]) == ("A new essay.", "")
    assert first["status"] == "to mark: changed since it was given 2"
    assert (last["points"], last["comment"]) == ("2", "'=Clear;' -ish")
    assert last["answer"].startswith("Essay 1")
    marked.edit_mark(1, "experiment", points="0.5")
    assert marked.get_totals()[0] == "14.5"
    marked.histories[1] = make_valid_history(1)
    marked.write_submissions()
    assert marked.get_totals()[0] == "16"


def test_marks_survive_export_without_their_student(marked):
    marked.edit_mark(1, "experiment", marker="second marker")
    removed = marked.histories.pop(1)
    marked.write_submissions()
    assert marked.get_totals() == ["", "16", ""]
    marked.histories[1] = removed
    marked.write_submissions()
    assert marked.get_totals() == ["16", "16", ""]
    assert "second marker" in [row["marker"] for row in read_csv_rows(marked.hand_marks)]


def test_hand_mark_overrides_task_or_total(marked):
    marked.edit_mark(1, "challenge", points="3")
    marked.edit_mark(3, "total", points="0")
    assert marked.get_totals() == ["19", "16", "0"]
    marked.histories[3] = make_valid_history(3)
    for task in WRITTEN_TASKS:
        set_answer(marked.histories[3], task, "")
    marked.write_submissions()
    assert marked.get_totals() == ["19", "16", ""]
    marked.open_page()
    requests.add_hand_marks(str(marked.hand_marks))
    assert requests.drop_earlier_marks("moodle-7003", "total")["view"]["students"][2]["total"] == 12


def test_changed_task_points_invalidate_marks(marked):
    text = marked.config.read_text()
    marked.config.write_text(text.replace('"experiment"\npoints = 2', '"experiment"\npoints = 10'))
    assert marked.get_totals() == ["", "", ""]


@pytest.mark.parametrize("points", ["3", "-1", "good", "nan"])
def test_invalid_points_name_row_and_change_nothing(marked, points):
    marked.edit_mark(2, "experiment", points=points)
    before = marked.hand_marks.read_bytes()
    assert "hand-marks.csv: Row 3: Points must be a number from 0 to 2," in marked.get_error()
    assert marked.hand_marks.read_bytes() == before


def test_second_zip_adds_late_work(marked):
    late = {1: make_valid_history(1), 3: make_valid_history(3)}
    marked.add_zip(name_uploads("moodle", late), "late.zip")
    marked.roster = None
    rows = [(row["total"], row["detail"]) for row in marked.grade()]
    assert rows == [("16", ""), ("16", ""), ("", "")]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("status", "1.5"),
        ("status", "to mark 2"),
        ("out_of", "1.5"),
        ("out_of", "ok"),
        ("answer", "1"),
    ],
)
def test_mark_in_wrong_column_is_refused(assignment, column, value):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.grade()
    assignment.edit_row("essay", **{column: value})
    message = assignment.get_error()
    assert (column in message, repr(value) in message) == (True, True)
    assert read_csv_rows(assignment.hand_marks)[0][column] == value


def test_answer_rewritten_by_spreadsheet_is_accepted(assignment):
    assignment.add_zip(name_uploads("moodle", {1: make_history(1, "2.5e-1")}))
    assignment.grade()
    assignment.edit_row("limit", answer="0,25", out_of="16,00")
    assert assignment.get_totals() == ["18"]


def test_released_hand_marks_still_apply(assignment):
    """The sample was written by the release, and has a mark on a task of every kind."""
    assignment.config.unlink()
    assignment.cli("init", assignment.config)
    assignment.add_zip(
        name_uploads("canvas", {number: make_valid_history(number) for number in (1, 2)})
    )
    assignment.set_roster(make_roster_rows("canvas", 3))
    assignment.output_directory.mkdir()
    (ROOT / "tests/samples/hand-marks-release.csv").copy(assignment.hand_marks)
    assert assignment.get_totals() == ["15.5", "8", "0"]
