"""The outputs of `grade` after edits, signals, crashes, a full disk or an ASCII locale."""

import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from grading.assignment import CONFIG, make_files, make_history, name_uploads
from grading.sample_class import TUNED, make_roster_rows, make_student_history, make_upload_path

from schedlab.grading import archives, outputs, submission

TIMEOUT_SECONDS = 120


def make_command(assignment):
    options = ("--config", assignment.config, "--out", assignment.output_directory)
    return [sys.executable, "-m", "schedlab", "grade", *assignment.paths, *options]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
def test_workers_exit_with_command(assignment, signal_number):
    history = make_student_history(TUNED)  # slow to verify, so the workers are busy
    assignment.add_zip({make_upload_path("canvas", n, "h.json"): history for n in range(100)})
    environment = os.environ | {"PYTHON_CPU_COUNT": "2"}
    with psutil.Popen(make_command(assignment), env=environment) as command:
        wait_until(lambda: len(command.children()) >= 3)  # the resource tracker and two workers
        children = command.children()
        command.send_signal(signal_number)
    wait_until(lambda: not any(map(is_running, children)))
    assert not assignment.output_directory.exists()


def test_interrupt_between_renames_leaves_no_old_result(assignment, monkeypatch):
    assignment.add_zip(make_files("canvas", 1))
    assignment.set_roster(make_roster_rows("canvas", 1))
    assignment.grade()
    assignment.edit_row("limit", points="5")
    replace = Path.replace

    def interrupt_after_marks(source, target):
        replace(source, target)
        if target.name == "marks.csv":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", interrupt_after_marks)
        assert assignment.run()[0] == 130
    assert not (assignment.output_directory / "import.csv").exists()
    (assignment.output_directory / ".schedlab-grade-killed").mkdir()
    assert assignment.get_totals() == ["7"]
    assert [path.name for path in assignment.output_directory.glob(".schedlab-*")] == [
        ".schedlab-grade"
    ]


def test_full_disk_changes_nothing(assignment, monkeypatch):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    assignment.add_zip(make_files("canvas", 1))
    assignment.grade()
    before = assignment.read_outputs()
    monkeypatch.setattr(outputs, "render_summary", raise_disk_full)
    assert (
        f"results in {assignment.output_directory}: No space left on device"
        in assignment.get_error()
    )
    assert before == assignment.read_outputs()


def test_accented_name_in_ascii_locale(assignment):
    directory = assignment.directory / "sent" / "Zoë López_7001_assignsubmission_file"
    directory.mkdir(parents=True)
    assignment.add_file(directory / "h.json", make_history(1))
    assignment.paths = [directory.parent]
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for _ in range(2):
        subprocess.run(make_command(assignment), env=ascii_locale, check=True)
    pages = [path.name for path in (assignment.output_directory / "feedback").iterdir()]
    assert pages == ["Zoë-López_moodle-7001.html"]


def test_git_does_not_add_results(assignment):
    assignment.add_zip(make_files("canvas", 1))
    assignment.set_roster(make_roster_rows("canvas", 1))
    assignment.grade()
    for arguments in (["init", "--quiet"], ["add", "-A"], ["ls-files"]):
        output = subprocess.check_output(["git", *arguments], cwd=assignment.directory, text=True)
        assignment.grade()
    assert output.split() == [".gitignore", "graded/.gitignore"]


def test_results_inside_site_are_refused(assignment):
    assignment.add_zip(make_files("canvas", 1))
    assignment.cli("site", assignment.directory / "public", "--config", assignment.config)
    assignment.output_directory = assignment.directory / "public" / "graded"
    assert "would be published" in assignment.get_error()


@pytest.mark.parametrize(
    "name", ["marks.csv", "import.csv", "feedback.zip", "feedback/Test-Sample01_moodle-7001.html"]
)
def test_edited_output_is_not_replaced(marked, name):
    (marked.output_directory / name).write_text("mine")
    before = marked.read_outputs()
    assert f"{name} is not as schedlab wrote it" in marked.get_error()
    assert marked.read_outputs() == before


def test_regrading_preserves_modes_and_removes_only_stale_outputs(marked):
    directory = marked.output_directory
    (directory / "marks.csv").chmod(0o600)
    (directory / "feedback/mine.html").write_text("mine")
    marked.roster = None
    assert marked.get_totals() == ["16", "16"]
    assert (directory / "marks.csv").stat().st_mode & 0o777 == 0o600
    assert not (directory / "import.csv").exists()
    assert len(list((directory / "feedback").iterdir())) == 3


class FatalBytes(bytes):
    """Unpickling this ends the worker process, as running out of memory would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_crashed_worker_affects_only_its_file(assignment, monkeypatch):
    def read_with_fatal_file(file):
        return FatalBytes() if "_7016_" in file.name else read_file(file)

    read_file = archives._read_file
    monkeypatch.setattr(archives, "_read_file", read_with_fatal_file)
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    histories = dict.fromkeys(range(2, 17), "") | {1: make_history(1)}
    assignment.add_zip(name_uploads("canvas", histories))
    rows = assignment.grade()
    assert [row["student"] for row in rows] == [f"canvas-{7000 + n}" for n in range(1, 17)]
    assert [row["student"] for row in rows if "memory" in row["detail"]] == ["canvas-7016"]
    assert rows[0]["total"] == "18"


def test_invalid_tex_is_escaped(assignment):
    assignment.config.write_text(f"{CONFIG[:-2]} {{ id = 'a', text = '$5% <x$', points = 0 }}]")
    assignment.add_zip(make_files("canvas", 1))
    assignment.grade()
    assert "$5% &lt;x$" in next((assignment.output_directory / "feedback").iterdir()).read_text()


@pytest.mark.parametrize(
    ("error", "detail"), [(MemoryError(), "out of memory"), (KeyError("a"), "KeyError('a')")]
)
def test_exception_in_marking_gives_unreadable_row(assignment, monkeypatch, error, detail):
    monkeypatch.setattr(submission, "mark_task", Mock(side_effect=error))
    assignment.add_zip(make_files("canvas", 1))
    (row,) = assignment.grade()
    assert (row["verdict"], detail in row["detail"]) == ("unreadable", True)
