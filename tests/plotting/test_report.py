import json
from unittest.mock import patch
from xml.etree import ElementTree

import pytest
from support import SAMPLE_V1, make_default_history

from schedlab.history.read import read_history
from schedlab.plotting import report
from schedlab.plotting.report import TRUNCATION_NOTE


def get_report_text(cli, file):
    out = file.with_suffix(".svg")
    assert cli("report", file, "--out", out)[0] == 0
    return " ".join(ElementTree.parse(out).getroot().itertext())


def test_student_text_is_escaped(cli, write_json):
    history = json.loads(SAMPLE_V1.read_text())
    answer = r"<script>x</script> $\frac{1$ & 5$"
    history["student"]["answers"][1]["answer"] = answer + "\x00\ud800"
    text = get_report_text(cli, write_json(history))
    for expected in (
        answer,
        "Verdict: reproduces",
        "Budget:",
        "Sealed look 1",
        "(left empty)",
        "0.040094",
    ):
        assert expected in text


def test_report_shows_divergence_and_mismatch(cli, write_json):
    history = make_default_history(peak=100)
    history["runs"][0]["checks"][1]["dev_loss"] = 0.01
    text = get_report_text(cli, write_json(history))
    assert "does not reproduce" in text
    assert "diverged, unstable" in text


def test_bad_input_writes_nothing(cli, tmp_path):
    (tmp_path / "cut.json").write_text("{")
    assert cli("report", SAMPLE_V1, "--out", tmp_path / "report.docx")[0] == 2
    assert cli("report", tmp_path / "cut.json", "--out", tmp_path / "report.pdf")[0] == 2
    assert [path.name for path in tmp_path.iterdir()] == ["cut.json"]


@pytest.mark.parametrize(
    ("file_format", "magic"), [("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")]
)
def test_each_format_escapes_run_name(cli, write_json, tmp_path, file_format, magic):
    history = make_default_history(allowance=20)
    history["runs"][0]["name"] = "my\x00own\x1brun\ud800$x$"
    file, out = write_json(history), tmp_path / f"report.{file_format}"
    assert cli("report", file, "--out", out) == (0, f"Wrote {out}\n", "")
    assert out.read_bytes().startswith(magic)
    if file_format == "svg":  # once in the legend, and once in the table
        texts = list(ElementTree.parse(out).getroot().itertext())
        assert texts.count(r"my\x00own\x1brun\ud800$x$") == 2


def get_answer_text(line_counts, question="Why?"):
    """Return the text of the blocks of a report whose answers have `line_counts` lines."""
    history = make_default_history(allowance=20)
    history["student"]["answers"] = [
        {
            "id": f"task-{task}",
            "question": question,
            "answer": "\n".join(f"task{task}:{line}" for line in range(line_count)),
        }
        for task, line_count in enumerate(line_counts)
    ]
    with patch.object(report, "render_blocks", lambda blocks, file_format: blocks):
        blocks = report.render_report(read_history(json.dumps(history)), "a.json", "svg")
    return " ".join(block.text for block in blocks)


def test_line_limit_truncates_longest_answers_equally():
    text = get_answer_text([400] * 10 + [30])
    line_counts = [text.count(f"task{task}:") for task in range(11)]
    # 600, less the verdict, the selection, 11 questions and the short answer, shared by ten.
    assert line_counts == [(600 - 2 - 11 - 30) // 10] * 10 + [30]
    assert text.count(TRUNCATION_NOTE) == 10


def test_text_within_line_limit_is_complete():
    text = get_answer_text([450, 20])
    assert (text.count("task0:"), text.count("task1:")) == (450, 20)
    assert TRUNCATION_NOTE not in text


def test_line_limit_covers_questions_and_counts_omitted_answers():
    text = get_answer_text([50] * 103, question="question\n" * 50)
    assert (text.count("question"), text.count("task")) == (200, 200)
    assert "(3 more answers in the history file.)" in text
