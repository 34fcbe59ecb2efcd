"""Commands that receive a signal leave no temporary file, no worker and no unusable site."""

import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest
from support import assert_input_error, make_default_history

from schedlab.cli import site
from schedlab.history.file_io import write_atomic

# Signals itself when a temporary file is complete, just before the rename.
SIGNAL_BEFORE_RENAME = """
import os, pathlib, sys
from schedlab.cli.main import main
replace = pathlib.Path.replace
def signal_and_replace(self, target):
    os.kill(os.getpid(), int(sys.argv[1]))
    return replace(self, target)
pathlib.Path.replace = signal_and_replace
sys.exit(main(sys.argv[2:]))
"""
COMMANDS = {
    "init": ["init"],
    "site": ["site", "public"],
    "run": ["run", "--allowance", "20", "--out", "history.json"],
    "verify": ["verify", "empty.json", "--csv", "grades.csv"],
    "report": ["report", "empty.json", "--out", "report.svg"],
}


@pytest.fixture(autouse=True)
def working_directory(small_site, empty_history, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_with_signal(signal_number, arguments, prefix=()):
    command = [*prefix, sys.executable, "-c", SIGNAL_BEFORE_RENAME, str(signal_number), *arguments]
    restore_sighup = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # pytest may ignore it
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, preexec_fn=restore_sighup
    )


def find_temporary_files():
    return list(Path().rglob("*.tmp"))


@pytest.mark.parametrize("command", COMMANDS)
def test_sigterm_removes_temporary_file(cli, monkeypatch, command):
    monkeypatch.setattr(Path, "replace", lambda *paths: signal.raise_signal(signal.SIGTERM))
    status, _, stderr = cli(*COMMANDS[command])
    assert (status, stderr, find_temporary_files()) == (128 + signal.SIGTERM, "", [])


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGHUP])
def test_signal_sets_exit_code(signal_number):
    result = run_with_signal(signal_number, ["init"])
    assert (result.returncode, result.stderr) == (128 + signal_number, "")
    assert find_temporary_files() == []


def test_nohup_still_ignores_sighup():
    assert run_with_signal(signal.SIGHUP, ["init"], prefix=["nohup"]).returncode == 0
    assert Path("lab.toml").is_file()


@pytest.mark.parametrize("command", ["init", "site"])
def test_next_run_removes_temporary_file_after_sigkill(cli, command):
    run_with_signal(signal.SIGKILL, COMMANDS[command])
    assert len(find_temporary_files()) == 1
    assert cli(*COMMANDS[command])[0] == 0
    assert find_temporary_files() == []


def test_stale_gradebook_file_is_not_verified(cli):
    arguments = ["verify", ".", "--csv", "grades.csv"]
    run_with_signal(signal.SIGKILL, arguments)
    assert cli(*arguments) == (0, "OK empty.json: reproduces; it holds no runs\n", "")


def test_temporary_file_of_running_process_is_kept():
    kept = {Path(f".schedlab-{os.getppid()}-0123abcd.tmp"), Path(".schedlab-notes.tmp")}
    for path in kept:
        path.touch()
    write_atomic(Path("a" * 255), b"content")
    assert set(find_temporary_files()) == kept


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_verify_workers_exit_with_parent(write_json, signal_number):
    file = write_json(make_default_history(), "class/0.json")
    for index in range(1, 500):
        file.with_name(f"{index}.json").hardlink_to(file)
    code = (
        "import os, signal, sys; from schedlab.cli.main import main; os.cpu_count = lambda: 2;"
        "signal.signal(signal.SIGINT, signal.default_int_handler); sys.exit(main())"
    )
    command = [sys.executable, "-u", "-c", code, "verify", "class"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"OK")
        assert len(process.children()) >= 2
        process.send_signal(signal_number)
        # The workers inherit both pipes, so end-of-file means that they have all exited.
        _, errors = process.communicate(timeout=60)
    if signal_number != signal.SIGKILL:
        assert (process.returncode, errors) == (128 + signal_number, b"")


@pytest.mark.parametrize("page_replaced", [False, True])
def test_site_interrupted_around_page_rename_is_rebuilt(cli, monkeypatch, page_replaced):
    def write_and_interrupt(path, content):
        if page_replaced or path.name != "index.html":
            write_atomic(path, content)
        if path.name == "index.html":
            raise KeyboardInterrupt

    def build_site(title):
        Path("course.toml").write_text(f"title = '{title}'")
        return cli("site", "public", "--config", "course.toml")

    build_site("First")
    with monkeypatch.context() as patch:
        patch.setattr(site, "write_atomic", write_and_interrupt)
        assert build_site("Second")[0] == build_site("Third")[0] == 130
    assert_input_error(cli("site", "public"), "Give --config again")
    page = Path("public/index.html")
    content = page.read_bytes()
    page.write_bytes(content + b"<p>An edit")
    assert_input_error(build_site("Fourth"), "is not as schedlab wrote it")
    page.write_bytes(content)
    assert build_site("Fourth")[0] == 0
    assert b"<title>Fourth" in page.read_bytes()
