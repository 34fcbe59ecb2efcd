"""Reading a roster, and matching submissions to it."""

import json

import pytest
from grading.assignment import make_files, make_history
from grading.sample_class import (
    encode_csv,
    make_roster_rows,
    make_valid_history,
    read_csv_rows,
    write_lms_export,
)

from schedlab import InputError
from schedlab.grading.lms import read_roster
from schedlab.handlers.grade import requests


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize(("lms", "max_points"), [("canvas", 20), ("moodle", 100)])
def test_roster_saved_by_spreadsheet(lms, max_points, delimiter):
    rows = [[cell.replace(".00", ",00") for cell in row] for row in make_roster_rows(lms, 2)]
    content = encode_csv([["Week 4"], *rows, [], ["", ""]], delimiter)
    roster = read_roster(content, "How to choose a learning rate")
    assert (roster.lms, roster.max_points) == (lms, max_points)
    assert [entry.id for entry in roster.students.values()] == ["0000001", "0000002"]


def test_translated_worksheet_needs_grade_column():
    content = encode_csv(
        [["ID", "Name", "Note", "Bestwert"], ["Teilnehmer/in7", "Test A", "", "10,00"]]
    )
    with pytest.raises(InputError, match="Which column takes the marks: 'Note', 'Bestwert'"):
        read_roster(content, "")
    roster = read_roster(content, "", "Note")
    assert (roster.students["moodle-7"].name, roster.grade_column, roster.max_points) == (
        "Test A",
        2,
        10,
    )


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b"7002", b"7001", "Row 3: student 7001 is listed twice"),
        (b"Participant 7002", b"", "Row 3: '' is not a student's number"),
        (b"Test Sample01", b'"Test', "Row 2 has a quote"),
        (b"Test Sample01", b"A,B,C", "Row 2 has more cells"),
        (b"Test", b"T\xe9st", "CSV UTF-8"),
        (b"Maximum Grade", b"Scale", "on a scale"),
    ],
)
def test_invalid_roster(old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(encode_csv(make_roster_rows("moodle", 2)).replace(old, new), "")


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n"])
def test_empty_roster(content):
    with pytest.raises(InputError, match="The file is empty"):
        read_roster(content, "")


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_roster_without_students_is_refused(lms):
    with pytest.raises(InputError, match="lists no students"):
        read_roster(encode_csv(make_roster_rows(lms, 0)), "Another title")


@pytest.mark.parametrize("has_group_column", [True, False])
def test_moodle_group_download_is_refused(assignment, has_group_column):
    rows = make_roster_rows("moodle", 13)
    if has_group_column:
        rows = [[*row[:5], "Team A" if row[0][0] == "P" else "Group", *row[5:]] for row in rows]
    assignment.add_zip({"Team A_7013_assignsubmission_file/h.json": make_history(1)})
    assignment.set_roster(rows)
    assert "Group assignments are not supported" in assignment.get_error()


def test_only_assignment_with_other_title_needs_column(assignment):
    rows = [row[:5] + row[6:] for row in make_roster_rows("canvas", 1)]
    rows[0][5] = "Midterm exam (41)"
    assignment.add_zip(make_files("canvas", 1))
    assignment.set_roster(rows)
    assert "Which column takes the marks: 'Midterm exam (41)'?" in assignment.get_error()
    assert "no assignments called 'Lab 9'" in assignment.get_error("--column", "Lab 9")
    reply = requests.open_class([], None, str(assignment.roster), None, cores=1)
    assert (reply["columns"], "--column" in reply["cause"]) == (["Midterm exam (41)"], False)
    assert assignment.get_totals("--column", "Midterm exam") == ["18"]


def test_other_courses_roster_is_refused(assignment):
    assignment.add_zip(make_files("canvas", 8, 9))
    assignment.set_roster(make_roster_rows("canvas", 3))
    assert "No student on this roster matches the 2 files" in assignment.get_error()
    assert not assignment.output_directory.exists()


def test_directory_is_matched_by_student_id(cli, tmp_path):
    directory = tmp_path / "sent"
    (directory / "empty").mkdir(parents=True)
    for number in (1, 2):
        (directory / f"lab_2027_10_0{number}.json").write_text(
            json.dumps(make_valid_history(number))
        )
    roster = write_lms_export(tmp_path, "moodle", {}, size=3).roster
    for _ in range(2):  # the second time, the results are among the submissions
        status, _, err = cli("grade", directory, "--roster", roster, "--out", directory / "graded")
        assert (status, "so not marked: empty." in err, "site's lab.toml" in err) == (0, True, True)
    verdicts = [row["verdict"] for row in read_csv_rows(directory / "graded/marks.csv")]
    assert verdicts == ["reproduces", "reproduces", "nothing handed in"]
    assert "give --out a" in cli("grade", directory, "--out", directory)[2]
