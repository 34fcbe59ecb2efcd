"""Which of a student's files counts."""

import pytest
from grading.assignment import CONFIG, make_files, make_history, name_uploads
from grading.sample_class import (
    TUNED,
    enter_mark,
    find_answer_row,
    get_storage,
    make_roster_rows,
    make_student_history,
)

from schedlab.handlers.grade import requests
from schedlab.history.budget import make_budget


def test_finished_file_supersedes_draft_with_more_runs(assignment):
    draft, usage = make_history(1, limit=""), make_history(1)["budget"]["sittings"]["page-1"]
    draft["budget"] = make_budget({"page-1": usage | {"looked_at_runs": 1}})
    finished = name_uploads("canvas", {1: make_history(1)})
    assignment.add_zip(finished | name_uploads("canvas", {1: draft}, "z.json", upload=1))
    assert assignment.get_totals() == ["18"]


def test_file_with_recipe_supersedes_one_without(assignment):
    assignment.config.write_text(f"{CONFIG[:-2]} {{ id = 'challenge', points = 4 }}]")
    with_recipe, without = make_history(TUNED), make_history(TUNED)
    with_recipe["student"]["challenges"] = make_student_history(TUNED)["student"]["challenges"]
    files = name_uploads("moodle", {1: with_recipe}, "a.json") | name_uploads(
        "moodle", {1: without}
    )
    assignment.add_zip(files)
    assert assignment.grade()[0]["points_challenge"] == "4"


@pytest.mark.parametrize(
    ("lms", "name", "day", "upload", "total"),
    [
        ("moodle", "X (1).zip", 2, 0, "18"),
        ("moodle", "X (1).zip", 1, 0, "18"),
        ("moodle", "A.zip", 2, 0, "18"),
        ("moodle", "A.zip", 1, 0, ""),
        ("canvas", "A.zip", 1, 1, "18"),
    ],
)
@pytest.mark.parametrize("is_reversed", [False, True])
def test_later_download_replaces_earlier(assignment, lms, name, day, upload, total, is_reversed):
    assignment.add_zip(name_uploads(lms, {1: make_history(1, "9")}), "X.zip")
    assignment.add_zip(name_uploads(lms, {1: make_history(1)}, upload=upload), name, day)
    assignment.paths = assignment.paths[:: -1 if is_reversed else 1]
    assert assignment.get_totals() == [total]


def test_downloads_in_directory_are_ordered(assignment):
    (assignment.directory / "zips").mkdir()
    assignment.add_zip(name_uploads("moodle", {1: make_history(1, "9")}), "zips/X.zip")
    assignment.add_zip(make_files("moodle", 1), "zips/X (1).zip")
    assignment.paths = [assignment.directory / "zips"]
    assert assignment.get_totals() == ["18"]


def test_contradictory_download_order_is_held(assignment):
    assignment.add_zip(name_uploads("moodle", {1: make_history(1, "9")}), "X.zip", day=2)
    assignment.add_zip(make_files("moodle", 1), "X (1).zip")
    assert assignment.get_totals() == [""]


@pytest.mark.parametrize("has_roster", [True, False])
@pytest.mark.parametrize("first_answer", ["9", ""])
def test_emailed_correction_needs_choice(assignment, has_roster, first_answer):
    assignment.add_zip(name_uploads("canvas", {1: make_history(1, first_answer)}))
    assignment.add_file("emailed.json", make_history(1))
    if has_roster:
        assignment.set_roster(make_roster_rows("canvas", 1))
    assert assignment.get_totals() == [""]
    assert "2 files differ in graded work" in assignment.stderr
    assignment.edit_row("(file)", "Count emailed.json?\nLimit: 0.25", points="1")
    assert assignment.get_totals() == ["18"]
    assignment.edit_row("(file)", "history.json", points="1")
    assert assignment.get_totals() == [""]
    assignment.edit_row("(file)", "emailed.json", points="")
    assert assignment.get_totals() == ["2"]
    assignment.add_file("third.json", make_history(1, "8"))
    assert assignment.get_totals() == [""]


def test_page_resolves_and_reopens_hold(assignment):
    assignment.add_zip(name_uploads("canvas", {1: make_history(1, "9")}))
    assignment.add_file("emailed.json", make_history(1))
    (hold,) = assignment.open_page()["view"]["holds"]
    stale_row = find_answer_row("canvas-7001", "limit")
    for option, is_chosen, total in [(0, True, 2), (1, False, None), (1, True, 18)]:
        chosen = hold["options"][option]
        reply = requests.resolve_hold(chosen["student"], chosen["version"], is_chosen)
        assert reply["view"]["students"][0]["total"] == total
    with pytest.raises(ValueError, match="Another file counts"):
        enter_mark("canvas-7001", "limit", stale_row, points="1")
    assert assignment.open_page(get_storage(reply))["view"]["students"][0]["total"] == 18
