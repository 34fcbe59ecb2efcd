"""The state of Canvas and Moodle after they import the outputs."""

import json

import pytest
from grading.assignment import make_files, make_history, name_uploads
from grading.importers import GERMAN, Canvas, Moodle
from grading.sample_class import format_student_name, make_roster_rows

from schedlab.history.build import build_history

GERMAN_HEADER = [
    *("ID", "Vollständiger Name", "E-Mail-Adresse", "Status", "Bewertung", "Bestwertung"),
    *("Bewertung kann geändert werden", "Zuletzt geändert (Abgabe)", "Texteingabe online"),
    *("Zuletzt geändert (Bewertung)", "Feedback als Kommentar"),
]


def upload_outputs(assignment, lms):
    lms.import_feedback(assignment.output_directory / "feedback.zip")
    lms.import_grades(assignment.output_directory / "import.csv")
    return lms.grades


def test_canvas_keeps_every_mark_that_has_no_total(assignment):
    rows = make_roster_rows("canvas", 5)
    for row, mark in zip(rows[3:], ["EX", "1.00", "9.00", "12.00", ""]):
        row[6] = mark
    pending = {number: make_history(number, essay="Unmarked.") for number in (3, 5)}
    files = make_files("canvas", 1, 2) | name_uploads("canvas", pending)
    assignment.add_zip(files)
    assignment.set_roster(rows)
    assignment.grade()
    canvas = Canvas(rows, files)
    canvas.grades = {7001: "EX", 7002: 1, 7003: 9, 7004: 13, 7005: 7}  # two since the export
    assert upload_outputs(assignment, canvas) == {7001: "EX", 7002: 18, 7003: 9, 7004: 13, 7005: 7}
    assert "replaces the roster's mark for: Sample02, Test (1.00 by 18)." in assignment.stderr


@pytest.mark.parametrize("title", ["Final Grade lab", "Current Points", "Override Score", "=Lab"])
def test_canvas_imports_assignment_with_reserved_title(assignment, title):
    rows, files = make_roster_rows("canvas", 1), make_files("canvas", 1)
    rows[0][6] = f"{title} (42)"
    assignment.add_zip(files)
    assignment.set_roster(rows)
    assignment.grade("--column", title)
    assert upload_outputs(assignment, Canvas(rows, files)) == {7001: 18}


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("order", [[6, 4, 3, 1, 0, 2, 5], [0, 1, 2, 4, 6], [1, 0, 4, 6]])
def test_canvas_imports_roster_with_reordered_columns(assignment, order, delimiter):
    rows, files = make_roster_rows("canvas", 1), make_files("canvas", 1)
    rows[2][6] = "5.00"
    assignment.add_zip(files)
    assignment.set_roster(
        [[row[index].replace(".", ",") for index in order] for row in rows], delimiter
    )
    assignment.grade()
    assert upload_outputs(assignment, Canvas(rows, files)) == {7001: 4.5}
    assert "scales the tasks' 20 points to the assignment's 5" in assignment.stderr


def test_canvas_imports_roster_with_split_names(assignment):
    rows, files = make_roster_rows("canvas", 1), make_files("canvas", 1)
    names = [["LastName", "FirstName"], ["", ""], [rows[2][0], ""], ["Sample01", "Test"]]
    assignment.add_zip(files)
    assignment.set_roster([name + row[1:] for name, row in zip(names, rows)])
    assignment.grade()
    assert upload_outputs(assignment, Canvas(rows, files)) == {7001: 18}


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_rounded_id_is_not_copied(assignment, lms):
    rows = make_roster_rows(lms, 1)
    rows[-1][2] = "2.02401E+11"
    assignment.add_zip(make_files(lms, 1))
    assignment.set_roster(rows)
    assert assignment.get_totals() == ["18"]
    assert b"E+11" not in (assignment.output_directory / "import.csv").read_bytes()
    assert "A spreadsheet rounded the roster's ID" in assignment.stderr


def test_canvas_anonymous_grading(assignment):
    rows = make_roster_rows("canvas", 2)
    files = {
        "anon_Ab3dE_501_h.json": make_history(1),
        "LATE_anon_12345_502_h.json": make_history(2),
    }
    assignment.add_zip(files)
    assignment.set_roster(rows)
    assert [row["late"] for row in assignment.grade()] == ["", "late"]
    canvas = Canvas(rows, files, {"Ab3dE": 7001, "12345": 7002})
    assert upload_outputs(assignment, canvas) == {7001: 18, 7002: 18}
    assert "Sample02" in canvas.feedback[7002]
    assert "until its grades are posted" in assignment.stderr


def test_moodle_imports_after_feedback_and_earlier_grades(assignment):
    rows = make_roster_rows("moodle", 3)
    assignment.add_zip(make_files("moodle", 1, 2))
    assignment.set_roster(rows)
    moodle = Moodle(rows)
    moodle.grades, moodle.comments = {7003: 50}, {7001: "Entered since the export."}
    assignment.grade()
    assert upload_outputs(assignment, moodle) == {7001: 90, 7002: 90, 7003: 50}
    assignment.edit_row("limit", "7002", points="15.5")
    assignment.grade()
    assert upload_outputs(assignment, moodle) == {7001: 90, 7002: 87.5, 7003: 50}
    assert moodle.comments == {7001: "Entered since the export."}
    assert set(moodle.feedback) == {7001, 7002}


def test_moodle_imports_zero(assignment):
    rows, empty = make_roster_rows("moodle", 1), json.loads(json.dumps(build_history([])))
    empty["student"]["id"], empty["course"] = "0000001", make_history(1)["course"]
    assignment.add_zip(name_uploads("moodle", {1: empty}))
    assignment.set_roster(rows)
    assert assignment.get_totals() == ["0"]
    assert upload_outputs(assignment, Moodle(rows)) == {7001: 0}


def test_moodle_imports_fraction_from_resaved_worksheet(assignment):
    rows = make_roster_rows("moodle", 1)
    assignment.add_zip(make_files("moodle", 1))
    header = [name.upper() for name in rows[0]]
    assignment.set_roster([header, [f" {cell}".replace(".00", ",00") for cell in rows[1]]], ";")
    assignment.grade()
    assignment.edit_row("limit", points="15.5")
    assignment.grade()
    assert upload_outputs(assignment, Moodle(rows)) == {7001: 87.5}


def test_moodle_draft_and_locked_rows_are_noted(assignment):
    rows = make_roster_rows("moodle", 2)
    rows[1][4], rows[2][7] = "Draft (not submitted)", "No"
    assignment.add_zip(make_files("moodle", 1, 2))
    assignment.set_roster(rows)
    details = [row["detail"] for row in assignment.grade()]
    assert details == ["it is still a draft in Moodle", "the roster's mark cannot be changed"]
    assert "still a draft in Moodle: Test Sample01." in assignment.stderr
    assert "import.csv has no mark for: Test Sample02." in assignment.stderr
    assert upload_outputs(assignment, Moodle(rows)) == {7001: 90}


def test_moodle_worksheet_in_german(assignment):
    date = "Dienstag, 2. Dezember 2025, 10:37"
    states = [
        ("Zur Bewertung abgegeben - 1 Tag 10 Stunden zu spät -  - ", "Ja"),
        (f"Zur Bewertung abgegeben - Verlängerung bis: {date}", "Ja"),
        ("Entwurf (nicht abgegeben)", "Nein"),
        ("Keine Abgabe - Abgabeende ist seit 2 Tagen überschritten", "Ja"),
    ]
    rows = [GERMAN_HEADER] + [
        [
            *(f"Teilnehmer/in{7000 + n}", f"Test Sample{n:02d}", f"s{n}@example.org", status),
            *("", "100,00", changeable, date, "", date if n == 1 else "-", "Gut"),
        ]
        for n, (status, changeable) in enumerate(states, start=1)
    ]
    assignment.add_zip(make_files("moodle", 1, 2, 3))
    assignment.set_roster(rows)
    assert "'Bewertung'" in assignment.get_error()
    marks = assignment.grade("--column", "Bewertung")
    assert [row["late"] for row in marks] == ["late", "", "", ""]
    assert (
        marks[2]["detail"] == "it is still a draft in Moodle; the roster's mark cannot be changed"
    )
    moodle = Moodle(rows, GERMAN)
    assert (upload_outputs(assignment, moodle), moodle.comments) == ({7001: 90, 7002: 90}, {})


def test_held_student_gets_no_feedback(assignment):
    rows = make_roster_rows("moodle", 2)
    assignment.add_zip(name_uploads("moodle", {1: make_history(1), 2: make_history(1)}))
    assignment.set_roster(rows)
    assignment.grade()
    moodle = Moodle(rows)
    assert (upload_outputs(assignment, moodle), set(moodle.feedback)) == ({7001: 90}, {7001})
    assert format_student_name(1) in moodle.feedback[7001]
