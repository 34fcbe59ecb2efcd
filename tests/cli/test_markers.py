"""Commands replace only the unmodified files that their markers list."""

import hashlib
import json

import pytest
from support import SAMPLE_V1, assert_input_error

from schedlab.plotting import report


@pytest.mark.parametrize("file_format", ["pdf", "png", "svg"])
def test_empty_file_and_unmodified_report_are_replaced(cli, empty_history, tmp_path, file_format):
    out = tmp_path / f"report.{file_format}"
    out.touch()
    assert cli("report", empty_history, "--out", out)[0] == 0
    first = out.read_bytes()
    assert cli("report", empty_history.rename(tmp_path / "other.json"), "--out", out)[0] == 0
    assert out.read_bytes() not in (first, b"")


def test_modified_report_is_refused_before_input_is_read(cli, empty_history, tmp_path):
    out = tmp_path / "report.pdf"
    assert cli("report", empty_history, "--out", out)[0] == 0
    original = out.read_bytes()
    for content in (
        b"My own notes",
        original + b"9 0 obj (Good work)\nstartxref\n9\n%%EOF\n",
        original[:99] + bytes([original[99] ^ 1]) + original[100:],
        original[:-1],
    ):
        out.write_bytes(content)
        result = cli("report", tmp_path / "missing.json", "--out", out)
        assert_input_error(result, "may hold your work")
        assert out.read_bytes() == content


def test_file_saved_during_rendering_is_kept(cli, empty_history, tmp_path, monkeypatch):
    out = tmp_path / "report.svg"

    def save_and_render(blocks, file_format, render_blocks=report.render_blocks):
        out.write_text("My own notes")
        return render_blocks(blocks, file_format)

    monkeypatch.setattr(report, "render_blocks", save_and_render)
    assert cli("report", empty_history, "--out", out)[0] == 2
    assert out.read_text() == "My own notes"


def test_report_marker_is_not_verified(cli, empty_history, tmp_path):
    assert cli("report", empty_history, "--out", tmp_path / "report.svg")[0] == 0
    (tmp_path / "report.svg").unlink()
    assert cli("verify", tmp_path)[0] == 0


@pytest.mark.parametrize(("is_configured", "status"), [("false", 0), ("true", 2)])
def test_site_marker_of_second_release(cli, small_site, tmp_path, is_configured, status):
    (tmp_path / "index.html").write_bytes(b"Old page")
    digest = hashlib.sha256(b"Old page").hexdigest()
    marker = f"Made by `schedlab site`.\r\npage {digest}\r\nconfigured {is_configured}\r\n"
    (tmp_path / ".schedlab-site").write_text(marker, newline="")
    assert cli("site", tmp_path)[0] == status
    assert ((tmp_path / "index.html").read_bytes() == b"Old page") == bool(status)


def test_grading_marker_of_second_release(cli, tmp_path):
    old_files = {"marks.csv": b"Old marks", "feedback/stale.html": b"Old page"}
    (tmp_path / "feedback").mkdir()
    for name, content in old_files.items():
        (tmp_path / name).write_bytes(content)
    records = [[name, hashlib.sha256(content).hexdigest()] for name, content in old_files.items()]
    (tmp_path / ".schedlab-grade").write_text(json.dumps(records))
    assert cli("grade", SAMPLE_V1, "--out", tmp_path)[0] == 0
    assert b"reproduces" in (tmp_path / "marks.csv").read_bytes()
    (page,) = (tmp_path / "feedback").iterdir()
    copy = page.copy(page.with_name("first version.html"))
    assert cli("grade", SAMPLE_V1, "--out", tmp_path)[0] == 0
    assert set(page.parent.iterdir()) == {page, copy}
