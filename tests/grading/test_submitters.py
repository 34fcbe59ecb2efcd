"""The file names that each LMS assigns and accepts."""

import pytest
from grading.assignment import make_history
from hypothesis import given
from hypothesis import strategies as st

from schedlab.grading.submitters import Submitter, make_feedback_file_name, parse_submitters


@pytest.mark.parametrize(
    ("path", "submitter"),
    [
        ("testa_12_345_history.json", Submitter("canvas", "12", "testa", False, "345")),
        ("testa_LATE_12_345_6_7_h.json", Submitter("canvas", "12", "testa", True, "345")),
        ("all/test_a_LATE_12_text.html", Submitter("canvas", "12", "test_a", True)),
        (
            "testa_12_345_w.zip/testb_13_346_h.json",
            Submitter("canvas", "12", "testa", False, "345"),
        ),
        ("Test A_7_assignsubmission_file/h.json", Submitter("moodle", "7", "Test A")),
        ("Test A_7_assignsubmission_file_/a/h.json", Submitter("moodle", "7", "Test A")),
        ("Test A_7_assignsubmission_file_lab_1_2_h.json", Submitter("moodle", "7", "Test A")),
    ],
)
def test_parse_submitter(path, submitter):
    assert parse_submitters(path)[0] == submitter


@pytest.mark.parametrize(
    "name", ["submissions_2026_10_15.zip", "lab_15_10_2026_a.json", "a_2026_1_5_b/history.json"]
)
def test_date_is_not_a_submitter(name):
    assert parse_submitters(name) == []


@given(st.text(), st.sampled_from(["canvas", "moodle"]))
def test_feedback_name_routes_to_student(name, lms):
    file_name = make_feedback_file_name(Submitter(lms, "12", name, upload_id="345"))
    assert (file_name.split("_")[1], "/" in file_name, file_name[0] in ".~") == ("12", False, False)


@pytest.mark.parametrize(
    ("pattern", "extra"),
    [
        ("31{n}-900 - Test {n} - Jan 5, 2027 926 PM/h.json", "index.html"),
        (
            "Lab_4_2_s{n}_attempt_2027-01-05-21-26-00_h.json",
            "Lab_4_2_s1_attempt_2027-01-05-21-26-00.txt",
        ),
    ],
)
def test_other_lms_gives_one_row_per_student(assignment, pattern, extra):
    files = {pattern.format(n=n): make_history(min(n, 2)) for n in (1, 2, 3)}
    assignment.add_zip(files | {extra: "Name: Test 1"})
    rows = assignment.grade()
    assert [(row["verdict"], row["total"]) for row in rows] == [
        ("reproduces", total) for total in ("18", "", "")
    ]
