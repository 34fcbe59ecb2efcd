"""Opening a file in the page: what an invalid file keeps, and what a merge cannot undo."""

import csv
import json
from statistics import median

import pytest
from submissions import add_selection, convert_to_version, make_submission
from support import SAMPLE_V2, call_handler, find_mismatch, perturb_fourth_digit, set_at_path

import schedlab
from schedlab.history.budget import add_usage
from schedlab.history.serialise import make_empty_history


def open_file(history, current=None, seed=18):
    """Send the two requests that open `history` on a page that holds `current`."""
    opened = call_handler("open_history", text=json.dumps(history), seed=seed)
    text = json.dumps(opened["history"])
    merged = call_handler(
        "merge_work", current=current or make_empty_history(), text=text, is_own=not current
    )
    return {"problem": opened["problem"], **merged}


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("path", "change", "runs", "selected"),
    [
        (("runs", 1, "checks", 4, "dev_loss"), perturb_fourth_digit, 4, True),
        (("runs", 0, "best", "update"), 5, 4, True),
        (("student", "selection", "dev_loss"), perturb_fourth_digit, 5, False),
        (("datasets", "seed-3", "dev", "y", 0), perturb_fourth_digit, 4, True),
        (("budget", "runs"), 1, 5, True),
    ],
)
def test_invalid_file_keeps_its_valid_records(version, path, change, runs, selected):
    history = add_selection(
        make_submission([*schedlab.compare(), schedlab.run("step", seed=3)], why="Because.")
    )
    reply = open_file(convert_to_version(version, set_at_path(history, path, change)))
    recovered = reply["history"]
    assert reply["problem"].startswith("It does not verify")
    assert recovered["student"]["answers"] == history["student"]["answers"]
    assert (len(recovered["runs"]), bool(recovered["student"]["selection"])) == (runs, selected)
    assert sum(len(summary["rows"]) for summary in reply["summaries"].values()) == runs
    assert (recovered["budget"]["runs"], find_mismatch(recovered)) == (5, None)


def test_id_mismatch_removes_nothing():
    history = make_submission(schedlab.compare(), "s1", why="Because.")
    reply = open_file(history, seed="per-student")
    assert "another ID's" in reply["problem"]
    assert {name: reply["history"][name] for name in history} == history


def test_earlier_download_keeps_later_look_and_budget():
    earlier = make_submission(schedlab.compare())
    later = add_selection(
        make_submission([*schedlab.compare(), schedlab.run("step", seed=3)]), run=4
    )
    later["budget"] = add_usage(later["budget"], "page-b", {"looked_at_runs": 7})
    merged = open_file(earlier, later)["history"]
    assert merged["student"]["frozen_looks"] == later["student"]["frozen_looks"]
    assert (merged["budget"], merged["last_comparison"]) == (later["budget"], 2)
    assert find_mismatch(merged) is None
    assert open_file(later, merged)["history"] == merged


def test_other_students_file_is_not_merged():
    theirs = make_submission(schedlab.compare(), "s2", "page-theirs")
    ours = add_selection(make_submission(schedlab.compare(), "s1"))
    assert open_file(theirs, ours) == {"problem": None, "ownership": "other"}


def test_merge_preserves_look_order():
    ours = add_selection(make_submission(schedlab.compare(), "s1"), run=0)
    first = ours["student"]["frozen_looks"][0]
    add_selection(ours, run=1, update=200)
    earlier = {**ours, "student": {**ours["student"], "frozen_looks": [first]}}
    merged = open_file(earlier, ours)["history"]
    assert merged["student"]["frozen_looks"] == ours["student"]["frozen_looks"]


def test_invalid_look_is_not_duplicated():
    ours = add_selection(make_submission(schedlab.compare(), "s1"))
    forged = json.loads(json.dumps(ours))
    set_at_path(forged, ("student", "frozen_looks", 0, "sealed_loss"), perturb_fourth_digit)
    merged = open_file(forged, ours)["history"]
    assert merged["student"]["frozen_looks"] == ours["student"]["frozen_looks"]


def test_contents_of_challenge_only_file():
    challenges = json.loads(SAMPLE_V2.read_bytes())["student"]["challenges"]
    history = make_empty_history()
    history["student"] |= {"id": "Zoë López", "challenges": challenges}
    handed_in = challenges["zoëlópez"]["handed_in"]
    score = median(handed_in["losses"]) / median(handed_in["reference"])
    assert open_file(history)["contents"] == (
        f"2 challenge attempts and a recipe handed in at {score:.3g} times the reference loss."
    )


def test_float_seed_keeps_its_dataset_id():
    history = set_at_path(
        make_submission(schedlab.compare()), ("datasets", "seed-18", "source", "seed"), 18.0
    )
    assert list(open_file(history)["history"]["datasets"]) == ["seed-18"]


def test_export_checks_has_a_row_for_each_check():
    (run,) = make_submission(schedlab.compare("cosine", allowance=20))["runs"]
    text = call_handler("export_checks", runs=[{**run, "id": "=1"}])
    rows = list(csv.DictReader(text.splitlines()))
    assert [float(row["w7"]) for row in rows] == [check["weights"][7] for check in run["checks"]]
    assert [int(row["update"]) for row in rows if row["best"] == "True"] == [run["best"]["update"]]
    assert {(row["comparison"], row["run"]) for row in rows} == {("1", "'=1")}
