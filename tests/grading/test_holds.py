"""A total is withheld while its student or its questions are uncertain."""

import pytest
from grading.assignment import CONFIG, make_files, make_history, name_uploads
from grading.sample_class import make_roster_rows, read_csv_rows, set_answer


def test_one_misnamed_moodle_file_is_held(assignment):
    files = make_files("moodle", 1, 2) | {"Team A_7003_assignsubmission_file/h": make_history(3)}
    assignment.add_zip(files)
    assignment.set_roster([row[:2] + row[4:] for row in make_roster_rows("moodle", 3)])
    assert assignment.get_totals() == ["18", "18", ""]
    assert "names the file for 'Team A'" in assignment.stderr


def test_classmates_file_is_held_when_roster_lost_zeros(assignment):
    rows = [[cell.lstrip("0") for cell in row] for row in make_roster_rows("canvas", 3)]
    assignment.add_zip(name_uploads("canvas", {1: make_history(1), 2: make_history(3)}))
    assignment.set_roster(rows)
    assert assignment.get_totals() == ["18", "", ""]
    assert "'0000003', is that of Sample03" in assignment.stderr


@pytest.mark.parametrize("has_roster", [True, False])
@pytest.mark.parametrize("limit", ["0.25", "0,25"])
def test_copy_is_held_without_id_column(assignment, has_roster, limit):
    copies = name_uploads("moodle", {2: make_history(1, limit)})
    assignment.add_zip(make_files("moodle", 1, 3) | copies)
    if has_roster:
        assignment.set_roster([row[:2] + row[3:] for row in make_roster_rows("moodle", 3)])
    assert assignment.get_totals() == ["", "", "18"]
    assignment.edit_row("(student)", "moodle-7001", points="1")
    assignment.edit_row("total", "moodle-7002", points="0")
    assert assignment.get_totals() == ["18", "0", "18"]
    assert "Held" not in assignment.stderr


def test_anonymous_copy_is_held(assignment):
    assignment.add_zip({f"anon_Ab3d{n}_50{n}_h.json": make_history(1) for n in (1, 2)})
    assignment.set_roster(make_roster_rows("canvas", 2))
    assert assignment.get_totals() == ["", ""]


def test_id_that_differs_from_roster_is_held(assignment):
    assignment.add_zip(name_uploads("canvas", {30: make_history(300)}))
    assignment.set_roster(make_roster_rows("canvas"))
    assert assignment.get_totals()[-1] == ""
    assert "is '0000300', but the roster has '0000030'" in assignment.stderr
    assignment.edit_row("(student)", points="1")
    assert assignment.get_totals()[-1] == "18"


def remove_course(history):
    """As version 2 saved it: with the question beside item answer, and no list of tasks."""
    questions = history.pop("course")["questions"]
    for answer in history["student"]["answers"]:
        answer["question"] = questions[answer["id"]]
    return history | {"version": 2}


@pytest.mark.parametrize("records_course", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "evidence"),
    [
        ("The limit?", "Another limit?", "For task 'limit' the site asked “The limit?”"),
        ("\n]", "{ id = 'extra', text = '?', points = 1 }]", "did not ask 'extra'"),
        ("\n]", "{ id = 'n', kind = 'number', text = '?', answer = 1, points = 1 }]", "'n'"),
        ('"limit"', '"bound"', "also asked 'limit'"),
        ('"per-student"', "18", "The seed is 18, but"),
    ],
)
def test_other_config_holds_class(assignment, records_course, old, new, evidence):
    histories = {number: make_history(number) for number in (1, 2)}
    if not records_course:
        histories = {number: remove_course(item) for number, item in histories.items()}
    assignment.add_zip(name_uploads("canvas", histories))
    assignment.set_roster(make_roster_rows("canvas", 2))
    assert assignment.get_totals() == ["18", "18"]
    assignment.config.write_text(CONFIG.replace(old, new))
    assert assignment.get_totals() == ["", ""]
    assert "Held, 2 students: Is this the site's lab.toml?" in assignment.stderr
    assert evidence in assignment.stderr
    assert len(read_csv_rows(assignment.output_directory / "import.csv")) == 1  # Points Possible
    assignment.edit_row("(lab.toml)", points="1")
    assert {row["to_mark"] for row in assignment.grade()} == {""}
    assert "Held" not in assignment.stderr


def test_changed_key_or_points_holds_nothing(assignment):
    assignment.add_zip(make_files("canvas", 1))
    assignment.config.write_text(CONFIG.replace("0.25, points = 16", "0.3, points = 5"))
    assert assignment.get_totals() == ["2"]


def test_answer_from_another_assignment_holds_nothing(assignment):
    assignment.add_zip(name_uploads("canvas", {1: set_answer(make_history(1), "lab-1", "Old.")}))
    assert assignment.get_totals() == ["18"]
