"""A simulated class for the lab.toml of `schedlab init`, as Canvas or Moodle exports it."""

import csv
import html
import io
import json
import zipfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import schedlab
from schedlab.course.challenge.runs import score_recipe
from schedlab.course.challenge_rules import own_problem
from schedlab.course.exercises.outputs import record_outputs
from schedlab.course.seeds import get_student_seed
from schedlab.handlers.grade import requests
from schedlab.handlers.hand_in.selection import evaluate_sealed_split, select_checkpoint
from schedlab.history.budget import make_budget
from schedlab.history.build import build_history
from schedlab.history.student_id import normalise_id
from schedlab.training.progress import run_to_completion

CLASS_SIZE = 30
CORRECT_CODE = """def stop_check(losses, patience):
    reference, count = losses[0], 0
    for index, loss in enumerate(losses[1:], 1):
        if loss < reference - 0.0005:
            reference, count = loss, 0
        else:
            count += 1
        if count == patience:
            return index
"""
CODE_WITHOUT_RESET = CORRECT_CODE.replace("reference, count = loss, 0", "reference = loss")
MARKUP_ANSWER = '=1+1;@x <script>alert("x")</script> {{ 7*7 }} 学习率 مرحبا'
TASK_POINTS = {"reproduces": 2, "selection": 1, "sealed-look": 1, "steering": 1, "limit": 2}
TASK_POINTS |= {"patience": 2, "stop-rule": 3, "challenge": 4}
WRITTEN_TASKS = ("experiment", "second-look")

# Each special case, by student number. The other students submit one valid file.
LATE, TWO_FILES, NESTED, AS_TEXT, PASTED, PDF, NO_SUBMISSION, TRUNCATED, FORGED = range(1, 10)
COPIER, COPIED, MISTAKEN, TWO_LOOKS, WITH_MARKUP, NUMBER_IN_WORDS, OVERSIZED_ZIP = range(10, 17)
SAME_ESSAY, TUNED, UNTUNED = range(17, 20)
REWRITTEN, MISTYPED_ID, OTHER_QUESTION, EMPTY_HISTORY = range(21, 25)
UNREADABLE = (PDF, TRUNCATED, OVERSIZED_ZIP)
HELD = (COPIER, REWRITTEN, MISTYPED_ID, OTHER_QUESTION)
NOT_ENROLLED = 99

# The search for a student's seed trains several runs, and its own cache is smaller than the class.
get_cached_seed = cache(get_student_seed)


def format_student_id(number):
    return f"{number:07d}"


def format_student_name(number):
    return f"Sample{number:02d}" if number != WITH_MARKUP else "=学生<b>14"


def format_student_key(lms, number):
    return f"{lms}-{7000 + number}"


def get_exceptional_points(number):
    """Return the points of student `number` that differ from TASK_POINTS. None is unmarked."""
    return {"challenge": {TUNED: 4, UNTUNED: 1}.get(number, 0)} | {
        FORGED: {"reproduces": 0, "selection": 0, "sealed-look": 0},
        MISTAKEN: {"steering": 0, "limit": 0, "patience": 0, "stop-rule": 0},
        TWO_LOOKS: {"sealed-look": 0},
        NUMBER_IN_WORDS: {"limit": None},
        EMPTY_HISTORY: dict.fromkeys([*TASK_POINTS, *WRITTEN_TASKS], 0),
    }.get(number, {})


@cache
def _make_valid_json(number):
    id, session_id = format_student_id(number), f"page-{number}"
    seed = get_cached_seed(id)
    history = build_history(schedlab.compare(seed=seed))
    history["budget"] = make_budget({session_id: history["budget"]["sittings"]["python"]})
    run = history["runs"][2]
    data = history["datasets"][run["dataset"]]
    selection = select_checkpoint(run, data, run["best"]["update"], id)
    history["student"] = {
        "id": id,
        "answers": [],
        "predictions": [
            {"comparison": 1, "early": "constant", "final": ["cosine", "step"][number % 2]}
        ],
        "selection": selection,
        "frozen_looks": [evaluate_sealed_split(selection, data, session_id)],
        "drafts": {},
        "tries": {"warmup-answer": make_tries(["0.025", "0.02"][number % 3 == 0], "0.025")},
    }
    set_answer(history, "steering", "The development loss")
    set_answer(history, "limit", ["0.25", "0,25"][number % 2])
    set_answer(history, "patience", str(schedlab.run("constant", patience=3, seed=seed).updates))
    set_code(history, CORRECT_CODE)
    set_answer(
        history, "experiment", f"Essay {number}: a large rate gains early,\nand then fits noise."
    )
    set_answer(history, "second-look", f"Essay {number}: it has steered a choice, so it flatters.")
    if number % 4 == 0:
        history["student"]["tries"]["steering"] = make_tries(
            "The sealed loss", "The development loss"
        )
    return json.dumps(history)


def make_valid_history(number):
    """Return a history with correct answers and no challenge for student `number`."""
    return json.loads(_make_valid_json(number))


def make_tries(first, last):
    return {"first": first, "last": last, "count": 1 + (first != last)}


def set_answer(history, task, text):
    others = [record for record in history["student"]["answers"] if record["id"] != task]
    history["student"]["answers"] = [*others, {"id": task, "question": "", "answer": text}]
    return history


def set_code(history, code):
    recorded = record_outputs("stop_check", code, history["student"]["id"])
    history["student"]["outputs"] = {"stop-rule": recorded["outputs"]}
    return set_answer(history, "stop-rule", code)


@cache
def _make_challenges(number):
    problem = own_problem(format_student_id(number))
    untuned = {"optimiser": "sgd", "method": "constant", "peak": 1e-9}
    handed_in, _ = run_to_completion(
        score_recipe(problem, problem.reference if number == TUNED else untuned)
    )
    return {normalise_id(format_student_id(number)): {"attempts": [], "handed_in": handed_in}}


def make_student_history(number):
    history = make_valid_history(
        {COPIER: COPIED, MISTYPED_ID: 10 * MISTYPED_ID}.get(number, number)
    )
    student = history["student"]
    if number == FORGED:
        history["runs"][0]["checks"][3]["dev_loss"] /= 2
    elif number == MISTAKEN:
        stop = next(record["answer"] for record in student["answers"] if record["id"] == "patience")
        set_answer(history, "patience", str(int(stop) + 10))
        set_answer(history, "steering", "The training loss")
        set_code(set_answer(history, "limit", "0.125"), CODE_WITHOUT_RESET)
    elif number == TWO_LOOKS:
        student["frozen_looks"] *= 2
    elif number == WITH_MARKUP:
        set_answer(history, "experiment", MARKUP_ANSWER)
    elif number == NUMBER_IN_WORDS:
        set_answer(history, "limit", "a quarter")
    elif number == SAME_ESSAY:
        set_answer(
            history,
            "experiment",
            make_valid_history(20)["student"]["answers"][-2]["answer"].upper(),
        )
    elif number in (TUNED, UNTUNED):
        student["challenges"] = _make_challenges(number)
    elif number == OTHER_QUESTION:
        student["answers"][-1]["question"] = "What is a first look worth?"
    elif number == EMPTY_HISTORY:
        history = build_history([])
        history["student"] = {**history["student"], "id": format_student_id(number)}
    return history


def make_zip(files, day=1):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, (2026, 10, day, 12, 0, 0))
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return content.getvalue()


def _make_uploads(number):
    text = json.dumps(make_student_history(number))
    if number == TWO_FILES:
        draft = make_student_history(number)
        draft["student"] |= {"answers": [], "frozen_looks": []}
        return {"history.json": text, "z-draft.json": json.dumps(draft), "notes.pdf": "%PDF-1.7"}
    if number == REWRITTEN:
        rewritten = set_answer(make_student_history(number), "limit", "0.5")
        return {"history.json": text, "history (1).json": json.dumps(rewritten)}
    if number == NESTED:
        inner = make_zip({"lab/history.json": text, "__MACOSX/lab/._history.json": "\0"})
        return {"work.zip": make_zip({"again.zip": inner, ".DS_Store": "\0"})}
    if number == OVERSIZED_ZIP:
        return {"work.zip": make_zip({f"{n}.json": "" for n in range(501)})}
    return {
        AS_TEXT: {"history.json.txt": f"\ufeff{text}\r\n"},
        PDF: {"report.pdf": "%PDF-1.7"},
        NO_SUBMISSION: {},
        PASTED: {},
        TRUNCATED: {"history.json": text[:5000]},
    }.get(number, {"history.json": text})


def _format_text_entry(history):
    text = html.escape(json.dumps(history)).replace("  ", "&nbsp; ")
    return f"<p>Here it is:</p>\n<p><span>{text}</span></p>"


def make_upload_path(lms, number, name, index=0):
    if lms == "moodle":
        return f"Test {format_student_name(number)}_{7000 + number}_assignsubmission_file/{name}"
    late = "_LATE" if number == LATE else ""
    return f"sample{number:02d}test{late}_{7000 + number}_{500_000 + 10 * number + index}_{name}"


@cache
def make_class_files(lms):
    """Return the files of the zip that `lms` exports, by path."""
    files = {
        make_upload_path(lms, number, name, index): content
        for number in [*range(1, CLASS_SIZE + 1), NOT_ENROLLED]
        for index, (name, content) in enumerate(_make_uploads(number).items())
    }
    body = _format_text_entry(make_student_history(PASTED))
    if lms == "canvas":
        document = (
            f"<html><head><title>Lab {{4}}</title></head><body><h1>Lab {{4}}</h1><div>{body}</div>"
        )
        files[f"sample05test_{7000 + PASTED}_text.html"] = document
    else:
        directory = (
            f"Test {format_student_name(PASTED)}_{7000 + PASTED}_assignsubmission_onlinetext"
        )
        files[f"{directory}/onlinetext.html"] = f"<!DOCTYPE html><html><body>{body}</body></html>"
    return files | {
        ".DS_Store": "\0",
        f"__MACOSX/._{make_upload_path(lms, NO_SUBMISSION, 'x.json')}": "\0",
    }


def make_roster_rows(lms, size=CLASS_SIZE):
    numbers = range(1, size + 1)
    if lms == "canvas":
        header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz 1 (41)"]
        return [
            [*header, "How to choose a learning rate (42)", "Current Score"],
            ["", "", "", "", "", "Manual Posting", "", ""],
            ["    Points Possible", "", "", "", "", "5.00", "20.00", "(read only)"],
            *(
                [
                    f"{format_student_name(n)}, Test",
                    str(7000 + n),
                    format_student_id(n),
                    f"s{n}",
                    "A",
                    "4.00",
                    "",
                    "80",
                ]
                for n in numbers
            ),
        ]
    header = ["Identifier", "Full name", "ID number", "Email address", "Status", "Grade"]
    header += [
        "Maximum Grade",
        "Grade can be changed",
        "Last modified (grade)",
        "Feedback comments",
    ]
    status = {LATE: "Submitted for grading - 2 hours late", NO_SUBMISSION: "No submission"}
    return [
        header,
        *(
            [
                *(
                    f"Participant {7000 + n}",
                    f"Test {format_student_name(n)}",
                    format_student_id(n),
                ),
                *(f"s{n}@example.org", status.get(n, "Submitted for grading")),
                *("", "100.00", "Yes", "-", ""),
            ]
            for n in numbers
        ),
    ]


def encode_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def read_csv_rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv_rows(path, rows):
    Path(path).write_bytes(encode_csv([list(rows[0]), *(row.values() for row in rows)]))


class LmsExport(NamedTuple):
    zip: Path
    roster: Path


def write_lms_export(directory, lms, files=None, size=CLASS_SIZE):
    export = LmsExport(directory / "submissions.zip", directory / "roster.csv")
    export.zip.write_bytes(make_zip(make_class_files(lms) if files is None else files))
    export.roster.write_bytes(encode_csv(make_roster_rows(lms, size)))
    return export


def grade_in_page(paths, config, roster, column=None, stored=None):
    """Open `paths` through the Grade page's requests, with the jobs finishing in reverse."""
    paths = list(map(str, paths))
    requests.open_class(paths, config and str(config), roster and str(roster), column, cores=2)
    results = [
        run_to_completion(requests.grade_job(job)) for job in iter(requests.get_next_job, None)
    ]
    requests.collect_results(results[::-1])
    return requests.restore_marks(stored or {}, [])


def find_answer_row(student, task):
    return next(
        row for row in requests.get_class_answers(task)["answers"] if row["student"] == student
    )


def enter_mark(student, task, row=None, **edits):
    """Edit the fields as they were in `row`, which defaults to the current row."""
    row = row or find_answer_row(student, task)
    return requests.enter_mark(student, task, row["version"], row["saved"] | edits, row["saved"])


def get_storage(reply):
    """Return what the browser stores after `reply`."""
    return json.loads(json.dumps({reply["key"]: reply["stored"]}))
