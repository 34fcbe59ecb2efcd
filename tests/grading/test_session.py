"""The Grade page's requests, and the marks that it stores."""

import pytest
from grading.assignment import CONFIG, make_essays, make_files, make_history, name_uploads
from grading.sample_class import (
    enter_mark,
    find_answer_row,
    get_storage,
    grade_in_page,
    make_roster_rows,
    make_upload_path,
    set_answer,
    write_lms_export,
)

from schedlab import InputError
from schedlab.handlers.grade import requests
from schedlab.history.build import build_history
from schedlab.training.progress import run_to_completion


def get_totals(reply):
    return [student["total"] for student in reply["view"]["students"]]


@pytest.mark.parametrize("task", ["essay", "limit", "total"])
def test_comment_without_points_survives_late_zip(assignment, task):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.open_page()
    stored = get_storage(enter_mark("moodle-7001", task, comment="See me."))
    assignment.grade()
    assignment.edit_row(task, comment="See me.")
    late = name_uploads("moodle", {1: make_history(1, "0,25", "New essay")})
    assignment.add_zip(late, "late.zip", day=2)

    assignment.open_page(stored)
    assert "See me." in requests.get_feedback_page("moodle-7001")
    assert enter_mark("moodle-7001", task, comment="")["stored"] is None
    for _ in range(2):
        assignment.grade()
        assert "See me." in next((assignment.output_directory / "feedback").iterdir()).read_text()


def test_two_tabs_edit_one_answer(assignment):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.open_page()
    stale_row = find_answer_row("moodle-7001", "essay")
    enter_mark("moodle-7001", "essay", comment="First.")
    enter_mark("moodle-7001", "essay", stale_row, points="1")
    enter_mark("moodle-7001", "essay", stale_row, comment="Second.")
    with pytest.raises(InputError, match="Another tab gave this answer 1"):
        enter_mark("moodle-7001", "essay", stale_row, points="2")
    row = find_answer_row("moodle-7001", "essay")
    assert row["saved"] == {"points": "1", "comment": "First.\nSecond."}


def test_imported_points_keep_comment(assignment):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.grade()
    assignment.edit_row("essay", points="2")
    assignment.open_page()
    enter_mark("moodle-7001", "essay", comment="Clear.")
    reply = requests.add_hand_marks(str(assignment.hand_marks))
    assert (get_totals(reply), reply["match_count"], reply["mark_count"]) == ([20], 1, 1)
    assert "Clear." in requests.get_feedback_page("moodle-7001")


def test_import_of_other_class_is_refused(assignment):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.grade()
    assignment.edit_row("essay", points="2")
    assignment.paths.clear()
    assignment.add_zip(make_essays("moodle", 2))
    assignment.open_page()
    with pytest.raises(InputError, match="match its 1 mark, such as that for 'Test Sample01'"):
        requests.add_hand_marks(str(assignment.hand_marks))


def test_marks_follow_when_roster_is_added_and_title_edited(assignment):
    assignment.add_file("a.json", make_history(1, essay="Essay"))
    assignment.open_page()
    stored = get_storage(enter_mark("id-0000001", "essay", points="1.5"))
    assignment.grade()
    assignment.edit_row("essay", points="1.5")
    assignment.set_roster(make_roster_rows("moodle", 1))
    assignment.config.write_text(f"title = 'Lab 4'\n{CONFIG}")
    reply = assignment.open_page(stored)
    assert (get_totals(reply), reply["stored"]["title"]) == ([19.5], "Lab 4")
    assert reply["key"] in stored
    assert assignment.get_totals() == ["19.5"]


@pytest.mark.parametrize("column", [None, "Quiz 1"])
def test_two_assignments_with_default_title_have_separate_marks(assignment, column):
    assignment.add_zip(make_essays("canvas", 1))
    assignment.set_roster(make_roster_rows("canvas", 2))
    assignment.open_page()
    enter_mark("canvas-7001", "essay", points="2")
    stored = get_storage(enter_mark("canvas-7002", "total", points="0"))
    assignment.paths.clear()
    assignment.add_zip(make_essays("canvas", 1, text="Another essay"))
    roster = assignment.roster if column else None
    reply = grade_in_page(assignment.paths, assignment.config, roster, column, stored)
    assert (reply["stored"], reply["replaced_keys"], reply["key"] in stored) == (None, [], False)
    assert set(get_totals(reply)) == {None}


@pytest.mark.parametrize("has_roster", [True, False])
def test_late_zip_alone_warns_of_stored_marks(assignment, has_roster):
    assignment.add_zip(make_essays("canvas", 1))
    if has_roster:
        assignment.set_roster(make_roster_rows("canvas", 2))
    assignment.open_page()
    stored = get_storage(enter_mark("canvas-7001", "essay", points="2"))
    assignment.add_zip(make_essays("canvas", 2), "late.zip")
    first_zip = assignment.paths.pop(0)
    reply = assignment.open_page(stored)
    assert "Marks are kept" in reply["view"]["warnings"][0]
    assert "not here" in reply["view"]["warnings"][0]
    stored |= get_storage(enter_mark("canvas-7002", "essay", points="1"))
    assignment.paths.append(first_zip)
    reply = assignment.open_page(stored)
    assert (get_totals(reply), set(reply["replaced_keys"])) == ([20, 19], set(stored))


def test_marks_can_be_chosen_for_class(assignment):
    assignment.add_zip(make_essays("moodle", 1))
    assignment.open_page()
    stored = get_storage(enter_mark("moodle-7001", "essay", points="2"))
    assignment.paths.clear()
    assignment.add_zip(make_essays("moodle", 1, text="Rewritten"))
    assert assignment.open_page(stored)["stored"] is None
    assert requests.restore_marks(stored, list(stored))["replaced_keys"] == list(stored)
    assert find_answer_row("moodle-7001", "essay")["earlier"]["points"] == 2


def test_overridden_total_is_flagged(assignment):
    assignment.add_zip(make_files("moodle", 1))
    assignment.open_page()
    enter_mark("moodle-7001", "total", points="10")
    view = enter_mark("moodle-7001", "limit", points="3")["view"]
    assert (view["students"][0]["total"], view["students"][0]["is_overridden"]) == (10, True)
    assert "add up to 5" in view["students"][0]["detail"]
    assert "overrules" in find_answer_row("moodle-7001", "limit")["override_note"]
    assert "A total entered by hand overrules the tasks of: Test Sample01." in view["warnings"]


def test_comment_keeps_its_shortcut(assignment):
    def get_shortcuts():
        return {
            item["key"]: item["comment"]
            for item in requests.get_class_answers("essay")["shortcuts"]
        }

    assignment.add_zip(make_essays("moodle", 1, 2, 3))
    assignment.open_page()
    for number, comment in [(3, "Once."), (1, "Twice."), (2, "Twice.")]:
        reply = enter_mark(f"moodle-700{number}", "essay", points="1", comment=comment)
    assignment.open_page(get_storage(reply))
    assert get_shortcuts() == {"a": "Once.", "b": "Twice."}
    enter_mark("moodle-7003", "essay", comment="")
    assert get_shortcuts() == {"b": "Twice."}


def test_marks_move_between_command_and_page(marked):
    assert get_totals(marked.open_page()) == [None, None, None]
    requests.add_hand_marks(str(marked.hand_marks))
    reply = enter_mark("moodle-7001", "second-look", points="1", comment="Why?")
    with pytest.raises(InputError, match="from 0 to 2"):
        enter_mark("moodle-7001", "second-look", points="5")
    with pytest.raises(InputError, match="no such answer"):
        enter_mark("moodle-7003", "second-look", find_answer_row("moodle-7003", "total"))
    set_answer(marked.histories[2], "experiment", "A new essay.")
    marked.write_submissions()
    assert get_totals(marked.open_page(get_storage(reply))) == [15, None, None]
    listing = requests.get_class_answers("experiment")
    assert [row["status"] for row in listing["answers"]] == ["marked", "changed"]
    assert [row["needs_marking"] for row in listing["answers"]] == [False, True]
    assert listing["answers"][1]["earlier"]["points"] == 2
    assert listing["shortcuts"] == [{"comment": "=Clear; -ish", "points": 2, "key": "a"}]
    assert "Why?" in requests.get_feedback_page("moodle-7001")
    marked.hand_marks.write_text(reply["stored"]["csv"], encoding="utf-8")
    assert marked.get_totals() == ["15", "", ""]
    assert get_totals(enter_mark("moodle-7001", "second-look", points="", comment=""))[0] is None


def test_ambiguous_column_returns_choices(tmp_path):
    archive, roster = write_lms_export(tmp_path, "canvas", {"a_7001_5_b.json": "{}"})
    roster.write_bytes(roster.read_bytes().replace(b"How to choose", b"Lab on"))
    reply = requests.open_class([str(archive)], None, str(roster), None, cores=2)
    assert reply["columns"] == ["Quiz 1 (41)", "Lab on a learning rate (42)"]
    assert len(get_totals(grade_in_page([archive], None, roster, "Quiz 1 (41)"))) == 30


def test_missing_job_result_is_rejected(tmp_path):
    archive, _ = write_lms_export(tmp_path, "canvas", {"a.json": "{}", "b.json": "{}"})
    assert requests.open_class([str(archive)], None, None, None, cores=2)["job_count"] == 2
    first = run_to_completion(requests.grade_job(requests.get_next_job()))
    with pytest.raises(InputError, match="Not every file was graded"):
        requests.collect_results([first, first])


def test_stored_digests_are_stable(assignment):
    """Browsers already store resolved holds and assignments under these digests."""
    for upload, limit in enumerate("98"):
        history = set_answer(build_history([]), "limit", limit)
        history["student"]["id"] = "0000002"
        assignment.add_file(make_upload_path("canvas", 1, "h.json", upload), history)
    assignment.set_roster(make_roster_rows("canvas", 2))
    assignment.config.write_text(CONFIG.replace('"limit"', '"bound"'))
    assignment.open_page()
    reply = enter_mark("canvas-7001", "essay", points="1")
    versions = [option["version"] for hold in reply["view"]["holds"] for option in hold["options"]]
    assert versions == ["v45dfc98f3c", "v816e0fb4fd", "v5dae6e5be0", "v6e89863dda"]
    assert reply["stored"]["assignment"]["tasks"] == ["v82de17a42c", "v9fe268d249", "vf8e902bcfb"]
