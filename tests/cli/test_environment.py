"""Commands with a closed stdout, a full disk or an ASCII locale."""

import errno
import json
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path

import pytest
from support import make_csv_text

COMMANDS = {
    "lab.toml": ["init"],
    "public.zip": ["site", "public", "--zip"],
    "history.json": ["run", "--allowance", "20", "--out", "history.json"],
    "grades.csv": ["verify", "empty.json", "--csv", "grades.csv"],
    "report.svg": ["report", "empty.json", "--out", "report.svg"],
}
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0"}


@pytest.fixture(autouse=True)
def working_directory(small_site, empty_history, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_command(*arguments, environment=(), **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [sys.executable, "-m", "schedlab", *arguments]
    return subprocess.run(command, env=os.environ | dict(environment), **options)


@pytest.fixture
def closed_pipe():
    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "w", buffering=1) as stream:
        yield stream


@pytest.mark.parametrize("output", COMMANDS)
def test_output_file_is_written_when_stdout_is_closed_pipe(cli, closed_pipe, output):
    with redirect_stdout(closed_pipe):
        assert cli(*COMMANDS[output]) == (141, "", "")
    assert Path(output).stat().st_size > 0


def test_closed_pipe_prints_no_traceback_at_exit(closed_pipe):
    result = run_command("init", stdout=closed_pipe)
    assert (result.returncode, result.stderr) == (141, b"")


def test_command_succeeds_without_stdout_descriptor():
    result = run_command("init", preexec_fn=lambda: os.close(1))
    assert (result.returncode, result.stderr, Path("lab.toml").is_file()) == (0, b"", True)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_exit_code_is_2_when_stderr_is_full_too():
    with Path("/dev/full").open("w") as full:
        assert run_command("init", stdout=full, stderr=full).returncode == 2


@pytest.mark.parametrize("output", COMMANDS)
def test_full_disk_names_file_and_keeps_previous_output(cli, monkeypatch, output):
    def write_partially(path, content, write_bytes=Path.write_bytes):
        write_bytes(path, content[:1])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def read_files():
        return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}

    assert cli(*COMMANDS[output])[0] == 0
    before = read_files()
    monkeypatch.setattr(Path, "write_bytes", write_partially)
    status, _, errors = cli(*COMMANDS[output])
    assert status == 2
    assert re.fullmatch(
        rf"schedlab: Cannot write {Path(output).stem}\S*: No space left.*\n", errors
    )
    assert read_files() == before


def test_accented_names_in_default_c_locale():
    assert run_command("init", "été.toml", environment={"LC_ALL": "C"}).returncode == 0
    assert Path("été.toml").is_file()


def test_accented_names_without_utf8_mode(write_json):
    def run_successfully(*arguments):
        result = run_command(*arguments, environment=ASCII_LOCALE)
        assert (result.returncode, result.stderr) == (0, b"")

    history = json.loads(Path("empty.json").read_text())
    history["student"]["id"] = "Zoë"
    write_json(history, "López.json")
    Path("données.csv").write_text(make_csv_text(40).replace("x,y", "durée,y"), encoding="utf-8")
    run_successfully("init", "été.toml")
    Path("été.toml").write_text("title = 'Été'\n[data]\nfile = 'données.csv'", encoding="utf-8")
    run_successfully("site", "café", "--config", "été.toml", "--zip")
    assert "<title>Été" in Path("café/index.html").read_text(encoding="utf-8")
    run_successfully("run", "--data", "données.csv", "--x", "durée", "--out", "résultat.json")
    run_successfully("verify", "López.json", "résultat.json", "--csv", "évaluation.csv")
    assert "López.json,Zoë,reproduces" in Path("évaluation.csv").read_text(encoding="utf-8")
    run_successfully("report", "López.json", "--out", "é.svg")
    assert "Student: Zoë. File: López.json." in Path("é.svg").read_text(encoding="utf-8")
