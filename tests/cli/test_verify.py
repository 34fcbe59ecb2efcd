"""`verify` as an instructor uses it: on a directory, with the course's config and a gradebook."""

import csv
import io
import os
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from submissions import add_selection, make_submission
from support import SAMPLE_V1, assert_input_error, make_default_history

import schedlab
from schedlab.cli import verify
from schedlab.course.seeds import get_student_seed
from schedlab.grading.gradebook import GradebookEntry, serialise_gradebook

ESSAY = "The early leader went on to fit the noise in the training rows."


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {Path(row["file"]).name: row for row in csv.DictReader(file)}


def make_short_runs(**options):
    return schedlab.compare("cosine", allowance=20, **options)


def test_every_file_in_directory_has_row(cli, tmp_path):
    directory = tmp_path / "class"
    (directory / "sent nothing").mkdir(parents=True)
    for name in ("a.json", "b.txt", "c", ".hidden", ".DS_Store"):
        (directory / name).write_bytes(SAMPLE_V1.read_bytes())
    (directory / "d.pdf").write_bytes(b"%PDF-1.7")
    (directory / "gone.json").symlink_to("nowhere")
    with zipfile.ZipFile(directory / "e.zip", "w") as archive:
        archive.write(SAMPLE_V1, "history.json")
    for _ in range(2):  # the second time, the gradebook lies among them
        status, out, stderr = cli("verify", directory, "--csv", directory / "grades.csv")
        assert (status, len(out.splitlines()), ".DS_Store" in stderr) == (2, 8, True)
    rows = read_rows(directory / "grades.csv")
    assert {name: row["verdict"] for name, row in rows.items()} == {
        **dict.fromkeys(("a.json", "b.txt", "c", ".hidden"), "reproduces"),
        **dict.fromkeys(("d.pdf", "e.zip", "gone.json", "sent nothing"), "unreadable"),
    }
    assert "not UTF-8 text" in rows["e.zip"]["detail"]


def test_config_enforces_per_student_seed(cli, write_json, tmp_path):
    own = add_selection(make_submission(make_short_runs(seed=get_student_seed("s1")), "s1"))
    write_json(own, "class/own.json")
    write_json({**own, "student": {**own["student"], "id": "s2"}}, "class/copy.json")
    write_json({**own, "student": {**own["student"], "id": " "}}, "class/nameless.json")
    write_json(add_selection(make_submission(make_short_runs(), "s3")), "class/seed-18.json")
    config, grades = tmp_path / "lab.toml", tmp_path / "grades.csv"
    config.write_text('seed = "per-student"')
    assert cli("verify", tmp_path / "class")[0] == 0
    assert cli("verify", tmp_path / "class", "--config", config, "--csv", grades)[0] == 1
    rows = read_rows(grades)
    graded = rows.pop("own.json")
    assert float(graded["selected_dev_loss"]) == own["student"]["selection"]["dev_loss"]
    assert float(graded["first_sealed_loss"]) == own["student"]["frozen_looks"][0]["sealed_loss"]
    assert {
        (row["verdict"], row["selected_dev_loss"], row["first_sealed_loss"])
        for row in rows.values()
    } == {("does not reproduce", "", "")}
    config.write_text("sead = 3")
    assert_input_error(cli("verify", SAMPLE_V1, "--config", config), "'sead'")


def test_gradebook_is_replaced_until_edited(cli, write_json, tmp_path):
    file = write_json(make_submission(make_short_runs(), "Zoë\0", why='a\r\nb,"c"\r\ud800'))
    grades = tmp_path / "grades.csv"
    assert cli("verify", file, "--csv", grades)[0] == 0
    grades.chmod(0o600)
    assert cli("verify", file, SAMPLE_V1, "--csv", grades)[0] == 0
    assert (stat.S_IMODE(grades.stat().st_mode), len(read_rows(grades))) == (0o600, 2)
    written = grades.read_bytes()
    for marked in (
        written.replace(b"row_checksum", b"row_checksum,mark"),
        written.replace(b"reproduces", b"8/10", 1),
        written + b"late,s9\r\n",
        b"name,mark\r\n",
        b"PK\x03\x04\xff",
    ):
        grades.write_bytes(marked)
        assert_input_error(cli("verify", file, "--csv", grades), "may hold marks")
        assert grades.read_bytes() == marked
    assert_input_error(cli("verify", "--csv", file, SAMPLE_V1), "a name for the gradebook")


@pytest.mark.parametrize(
    "answer", ["=1+1", "a;=1+1;b", "a\t@SUM(1)", "a\n-1+1", 'a;"=1+1', " +1", "a,=1+1"]
)
def test_formulas_are_escaped_for_any_delimiter(cli, write_json, tmp_path, answer):
    file = write_json(make_submission(make_short_runs(), answer, why=answer))
    cli("verify", file, "--csv", tmp_path / "grades.csv")
    text = (tmp_path / "grades.csv").read_bytes().decode("utf-8-sig")
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        cells = [cell.lstrip() for row in rows for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    assert read_rows(tmp_path / "grades.csv")[file.name]["answer_why"].replace("'", "") == answer


def test_only_long_answers_match(cli, write_json, tmp_path):
    essays = {"a": ESSAY, "b": f"  {ESSAY.upper()}", "c": f"Not so. {ESSAY}"}
    for name, essay in essays.items():
        numbers = ", ".join(["0.020000"] * 9)
        history = make_submission(
            make_short_runs(), name, f"page-{name}", why=essay, one="1.0", many=numbers
        )
        write_json(history, f"class/{name}.json")
    cli("verify", tmp_path / "class", "--csv", tmp_path / "grades.csv")
    rows = read_rows(tmp_path / "grades.csv")
    assert rows["a.json"]["identical_answer"] == f"{tmp_path / 'class' / 'b.json'} (why)"
    assert rows["c.json"]["identical_answer"] == ""


def test_memory_error_affects_only_its_row(cli, write_json, tmp_path, monkeypatch):
    def verify_history(history, seed, real=verify.verify_history):
        if history["student"]["id"] == "huge":
            raise MemoryError
        return real(history, seed)

    monkeypatch.setattr(verify, "verify_history", verify_history)
    files = [
        write_json(make_submission(make_short_runs(), name), name) for name in ("huge", "small")
    ]
    assert cli("verify", *files, "--csv", tmp_path / "grades.csv")[0] == 2
    rows = read_rows(tmp_path / "grades.csv")
    assert ("memory" in rows["huge"]["detail"], rows["small"]["verdict"]) == (True, "reproduces")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_gradebook_is_written_when_stdout_is_full(write_json, tmp_path, unbuffered):
    file, grades = write_json(make_default_history(allowance=20)), tmp_path / "grades.csv"
    for arguments in (["verify", file], ["verify", file, "--csv", grades], ["run", "--out", "-"]):
        with Path("/dev/full").open("w") as full:
            result = subprocess.run(
                [sys.executable, "-m", "schedlab", *arguments],
                stdout=full,
                stderr=subprocess.PIPE,
                text=True,
                env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
            )
        assert (result.returncode, result.stderr.count("\n")) == (2, 1)
        assert "No space left" in result.stderr
    assert read_rows(grades)[file.name]["verdict"] == "reproduces"


def test_gradebook_size_is_linear_when_all_files_match():
    shared = {
        "cells": {"runs": 1},
        "answers": {"why": ESSAY},
        "fingerprint": "f",
        "session_ids": ["s"],
    }
    entries = [GradebookEntry(f"{index:04}", "reproduces", "", **shared) for index in range(2000)]
    content = serialise_gradebook(entries)
    assert len(content) < 500 * len(entries)
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    for index, expected_indices in {0: range(1, 11), 1999: range(10)}.items():
        expected = [*(f"{other:04}" for other in expected_indices), "and 1989 more"]
        assert rows[index]["same_sitting"] == rows[index]["identical_file"] == ", ".join(expected)
        assert rows[index]["identical_answer"] == ", ".join(f"{each} (why)" for each in expected)
