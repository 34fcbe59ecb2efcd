import csv
import json
import socket

import pytest
from support import SAMPLE_V1, assert_input_error, make_csv_text, make_default_history

import schedlab


def test_run_prints_four_schedules(cli):
    status, out, _ = cli("run")
    assert status == 0
    assert "Constant and Step tie for the lead" in out
    assert "0.040094" in out
    assert "12,800 fitting visits" in out


def test_run_flags_unstable_runs(cli):
    assert "allowance, unstable" in cli("run", "--peak", "1.05")[1]


def test_run_prints_history_with_given_settings(cli):
    options = ["--method=exact", "--method=step", "--peak=0,5", "--allowance=30", "--seed=3"]
    history = json.loads(cli("run", *options, "--out", "-")[1])
    expected = schedlab.compare(["exact", "step"], peak=0.5, allowance=30, seed=3)
    assert [run["last_weights"] for run in history["runs"]] == [run.weights for run in expected]


def test_run_on_own_data_verifies(cli, tmp_path):
    data, out = tmp_path / "data.csv", tmp_path / "out.json"
    data.write_text(make_csv_text(100))
    assert (
        "75 training and 25 development"
        in cli("run", "--data", data, "--batch-size", 8, "--out", out)[1]
    )
    status, line, _ = cli("verify", out)
    assert (status, "not the lab's own" in line) == (0, True)
    assert_input_error(cli("run", "--data", data, "--out", data), "also an input")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            (("--peak", value), "Peak rate must be")
            for value in ("", "0", "-1", "NaN", "1e999", "fast")
        ),
        (("--allowance", "19"), "Allowance must be"),
        (("--patience", "1.5"), "Patience must be"),
        (("--seed", "-1"), "Data seed must be"),
        (("--method", "a\nb"), "Unknown method"),
        (("--data", "missing.csv"), "missing.csv"),
        (("--colour",), "--colour"),
    ],
)
def test_bad_input_is_one_line_and_changes_nothing(cli, tmp_path, arguments, cause):
    out = tmp_path / "out.json"
    schedlab.save(schedlab.run("step", allowance=20), out)
    before = out.read_text()
    assert_input_error(cli("run", *arguments, "--out", out), cause)
    assert [path.read_text() for path in tmp_path.iterdir()] == [before]


def test_run_does_not_replace_student_work(cli, tmp_path):
    out = tmp_path / "out.json"
    assert cli("run", "--out", out)[0] == cli("run", "--out", out)[0] == 0
    out.write_bytes(SAMPLE_V1.read_bytes())
    assert_input_error(cli("run", "--out", out), "work from the page")
    assert out.read_bytes() == SAMPLE_V1.read_bytes()


def test_verify_prints_each_file_and_worst_exit_code(cli, write_json, tmp_path):
    history = make_default_history()
    valid_file = write_json(history, "a.json")
    assert cli("verify", valid_file)[0] == 0
    history["runs"][1]["checks"][4]["dev_loss"] += 1e-5
    write_json(history, "sub/b.JSON")
    assert cli("verify", tmp_path)[0] == 1
    (tmp_path / "0.json").write_text("{")
    status, out, _ = cli("verify", tmp_path, tmp_path / "gone.json")
    assert status == 2
    assert [line.split()[0] for line in out.splitlines()] == [
        "UNREADABLE",
        "OK",
        "FAIL",
        "UNREADABLE",
    ]
    assert "runs[1].checks[4].dev_loss" in out


def test_verify_fails_on_empty_directory(cli, tmp_path):
    assert cli("verify", tmp_path)[0] == 2


def test_gradebook_columns(cli, write_json, tmp_path):
    original = json.loads(SAMPLE_V1.read_text())
    student = original["student"]
    write_json(original, "class/a.json")
    write_json({**original, "student": {**student, "id": "=cmd|x\n\x1b[2J"}}, "class/b.json")
    answers = [{**student["answers"][0], "answer": student["answers"][0]["answer"].upper()}]
    write_json({**make_default_history(), "student": {"answers": answers}}, "class/c.json")
    for index in range(16):
        write_json(make_default_history(allowance=20, seed=index), f"class/more{index}.json")
    status, out, _ = cli("verify", tmp_path / "class", "--csv", tmp_path / "grades.csv")
    assert (status, len(out.splitlines()), "\x1b" in out) == (0, 19, False)
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        a, b, c, other, *_ = csv.DictReader(file)
    assert (a["id"], a["verdict"], a["frozen_looks"]) == (student["id"], "reproduces", "1")
    assert a["answer_experiment"] == student["answers"][0]["answer"]
    assert a["tasks_left_empty"] == "implementation, management"
    assert "peak 0.2" in a["settings"]
    assert "at update" in a["selected_checkpoint"]
    assert b["id"].startswith("'=")
    assert a["identical_file"].endswith("b.json")
    assert a["same_sitting"].endswith("b.json")
    assert (c["identical_file"], "a.json" in c["identical_answer"]) == ("", True)
    assert other["identical_answer"] == other["same_sitting"] == ""


def test_serve_names_invalid_or_busy_port(cli):
    assert_input_error(cli("serve", "--port", "web"), "Port must be")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_input_error(cli("serve", "--port", taken.getsockname()[1]), "Cannot use port")


@pytest.mark.parametrize("content", ["x,y\n1,2\n", SAMPLE_V1.read_text()[:900]], ids=len)
def test_run_does_not_replace_unreadable_file(cli, tmp_path, content):
    out = tmp_path / "m.csv"
    out.write_text(content)
    assert_input_error(cli("run", "--out", out), "not a readable history")
    assert out.read_text() == content


def test_run_does_not_replace_notebook_runs(cli, tmp_path):
    out = tmp_path / "out.json"
    for runs in (
        [schedlab.run(lambda t, allowance, peak: peak)],
        [schedlab.run("step"), schedlab.run("step", peak=0.1)],
        schedlab.compare([{"method": "step", "peak": 0.1}, "cosine"]),
    ):
        schedlab.save(runs, out)
        assert_input_error(cli("run", "--out", out), "did not make")


def test_network_round_trips_through_run_verify_and_report(cli, tmp_path):
    out, report = tmp_path / "out.json", tmp_path / "report.svg"
    flags = "--model network --method cosine --optimiser sgd --optimizer adam --peak 0.02"
    flags += " --allowance 50 --weight-decay 0.01 --clip 2 --start-seed 3 --momentum 0.8"
    for _ in range(2):
        status, table, _ = cli("run", *flags.split(), "--out", out)
        assert (status, "Cosine (Adam)" in table, "Dev at 25" in table) == (0, True, True)
    options = {"weight_decay": 0.01, "clip": 2, "start_seed": 3, "momentum": 0.8}
    expected = schedlab.Settings("cosine", 0.02, 50, model="network", optimiser="adam", **options)
    assert schedlab.load(out)[1].settings == expected
    assert cli("verify", out)[:2] == (0, f"OK {out}: reproduces\n")
    assert cli("report", out, "--out", report)[0] == 0
    assert "Cosine (Adam)" in report.read_text(encoding="utf-8")
    assert_input_error(cli("run", "--method", "exact", "--optimiser", "adam"), "takes sgd")
