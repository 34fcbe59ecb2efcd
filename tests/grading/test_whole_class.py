"""A class of 30 from `init` to import.csv, and the page's requests on the same files."""

import json
import re

import pytest
from grading import sample_class as sample
from grading.importers import Canvas, Moodle
from grading.sample_class import read_csv_rows, write_csv_rows

from schedlab.handlers.grade import requests
from schedlab.training.progress import run_to_completion

NUMBERS = range(1, 31)
UNGRADED = (*sample.UNREADABLE, sample.NO_SUBMISSION)


def get_expected_points(number, essay_points):
    essays = dict.fromkeys(sample.WRITTEN_TASKS, essay_points)
    return sample.TASK_POINTS | essays | sample.get_exceptional_points(number)


def check_automatic_marks(lms, rows):
    assert [row["student"] for row in rows] == [sample.format_student_key(lms, n) for n in NUMBERS]
    assert [row["id"] for row in rows] == [f"{n:07d}" for n in NUMBERS]
    verdicts = dict.fromkeys(sample.UNREADABLE, "unreadable")
    verdicts |= {sample.NO_SUBMISSION: "nothing handed in", sample.FORGED: "does not reproduce"}
    for number, row in zip(NUMBERS, rows):
        assert row["verdict"] == verdicts.get(number, "reproduces"), row
        assert row["total"] == ("0" if number == sample.EMPTY_HISTORY else "")
        assert row["late"] == ("late" if number == sample.LATE else "")
        expected = get_expected_points(number, essay_points=None)
        if number == sample.REWRITTEN:  # until a file is chosen, the later upload is shown
            expected["limit"] = 0
        if number in UNGRADED:
            expected = dict.fromkeys(expected)
        actual = {task: int(cell) if (cell := row[f"points_{task}"]) else None for task in expected}
        assert actual == expected, row
    for number, column, text in [
        (sample.PDF, "detail", "is not JSON"),
        (sample.OVERSIZED_ZIP, "detail", "500 files"),
        (sample.TWO_FILES, "file", "history.json"),
        (sample.TWO_FILES, "detail", "z-draft.json"),
        (sample.NESTED, "file", "work.zip/again.zip/lab/history.json"),
        (sample.COPIER, "detail", "is that of"),
        (sample.REWRITTEN, "detail", "2 files differ"),
        (sample.MISTYPED_ID, "detail", "'0000220', but the roster has '0000022'"),
        (sample.OTHER_QUESTION, "detail", "What is a first look worth?"),
    ]:
        assert text in rows[number - 1][column]


def upload_outputs(lms, output_directory):
    """Return a model of `lms` that has imported the feedback and then the marks."""
    rows = sample.make_roster_rows(lms)
    importer = Canvas(rows, sample.make_class_files(lms)) if lms == "canvas" else Moodle(rows)
    importer.import_feedback(output_directory / "feedback.zip")
    importer.import_grades(output_directory / "import.csv")
    return importer


def check_grades(importer, held):
    assert importer.grades == {
        7000 + number: sum(get_expected_points(number, 1.5).values()) * importer.maximum / 20
        for number in NUMBERS
        if number not in (*UNGRADED, sample.NUMBER_IN_WORDS, *held)
    }


def check_feedback(importer, feedback_directory):
    pages = {id - 7000: html for id, html in importer.feedback.items()}
    text_entries = [sample.PASTED] if isinstance(importer, Canvas) else []
    assert set(pages) == set(NUMBERS) - {sample.NO_SUBMISSION, sample.COPIER, *text_entries}
    assert len(list(feedback_directory.iterdir())) == 30
    stop = sample.make_valid_history(sample.MISTAKEN)["student"]["answers"][2]["answer"]
    for text in (f"{stop}, on your data", "never went back to 0", "- Say why.", "<mfrac>"):
        assert text in pages[sample.MISTAKEN]
    assert "&lt;/script&gt; {{ 7*7 }} 学习率 مرحبا" in pages[sample.WITH_MARKUP]
    assert not re.search("<script|<b>", pages[sample.WITH_MARKUP])
    (held_page,) = feedback_directory.glob(f"*-{7000 + sample.COPIER}.html")
    assert sample.format_student_name(sample.COPIED) not in held_page.read_text(encoding="utf-8")


def check_summary(html):
    for text in ("10 too high", "The sealed loss", "Well tuned", "Led or tied", "_7099_"):
        assert text in html
    assert not re.search("<script|<b>", html)
    cards = html[html.index("Likely copies") : html.index("<h2>Students")].split("<h3>")[1:]
    assert [re.findall(r"Sample(\d+)", card) for card in cards] == [["10", "11"], ["17", "20"]]
    assert "The same runs and answers" in cards[0]
    assert "The same answer to “Experiment”" in cards[1]


@pytest.mark.parametrize("lms", ["canvas", "moodle"])
def test_from_init_to_import(cli, tmp_path, lms):
    config, output_directory = tmp_path / "lab.toml", tmp_path / "graded"
    hand_marks = output_directory / "hand-marks.csv"
    assert cli("init", config)[0] == 0
    assert cli("site", tmp_path / "public", "--config", config)[::2] == (0, "")
    archive, roster = sample.write_lms_export(tmp_path, lms)
    command = ("grade", archive, "--config", config, "--roster", roster, "--out", output_directory)

    status, stdout, stderr = cli(*command)
    assert (status, "Held: 4" in stdout, "Not on the roster" in stderr) == (0, True, True)
    check_automatic_marks(lms, read_csv_rows(output_directory / "marks.csv"))

    rows = read_csv_rows(hand_marks)
    essays = [row for row in rows if row["task"] in sample.WRITTEN_TASKS and row["answer"]]
    for row in essays:
        row |= {"points": "1,5", "comment": "- Say why."}
    write_csv_rows(hand_marks, rows)
    assert cli(*command)[0] == 0
    check_grades(upload_outputs(lms, output_directory), sample.HELD)

    rows = read_csv_rows(hand_marks)
    holds = [row for row in rows if row["status"].startswith("held: put 1")]
    assert holds == rows[:5]
    choices = [row for row in holds if not re.search(r"is that of|\(1\)\.json\?", row["answer"])]
    for row in choices:
        row["points"] = "1"
    write_csv_rows(hand_marks, rows)
    assert "Held: 1" in cli(*command)[1]
    importer = upload_outputs(lms, output_directory)
    check_grades(importer, [sample.COPIER])
    check_feedback(importer, output_directory / "feedback")
    check_summary((output_directory / "summary.html").read_text(encoding="utf-8"))
    for path in output_directory.glob("*.csv"):
        cells = [cell for row in read_csv_rows(path) for cell in row.values() if cell != "-"]
        assert not [cell for cell in cells if re.search("(^|;)[=+@-]", cell)]

    reply = sample.grade_in_page([archive], config, roster)
    assert json.loads(json.dumps(reply, allow_nan=False)) == reply
    for row in essays:
        sample.enter_mark(row["student"], row["task"], points="1.5", comment="- Say why.")
    for row in choices:
        requests.resolve_hold(row["student"], row["version"], True)
    run_to_completion(requests.get_class_downloads(str(tmp_path / "page")))
    names = {path.name for path in (tmp_path / "page").iterdir() if path.is_file()}
    assert len(names) == 5
    for name in names - {"summary.html"}:
        assert (tmp_path / "page" / name).read_bytes() == (output_directory / name).read_bytes()
