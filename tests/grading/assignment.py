"""A small assignment, graded by the command or the page from the files that a test adds."""

import json

from grading.sample_class import (
    WRITTEN_TASKS,
    encode_csv,
    format_student_key,
    grade_in_page,
    make_roster_rows,
    make_upload_path,
    make_valid_history,
    make_zip,
    read_csv_rows,
    set_answer,
    write_csv_rows,
)

CONFIG = """seed = "per-student"
tasks = [
  { id = "reproduces", points = 2 },
  { id = "limit", kind = "number", text = "The limit?", answer = 0.25, points = 16 },
  { id = "essay", text = "Why?", points = 2 },
]
"""


def make_history(number, limit="0.25", essay=""):
    """Return a history that gets 18 of 20, and needs a hand mark only if it has an `essay`."""
    history = make_valid_history(number)
    history["student"] |= {"answers": [], "outputs": {}}
    history["course"] = {
        "title": "How to choose a learning rate",
        "seed": "per-student",
        "questions": {
            "reproduces": "Training again gives the runs in your file.",
            "limit": "The limit?",
            "essay": "Why?",
        },
    }
    return set_answer(set_answer(history, "limit", limit), "essay", essay)


def name_uploads(lms, histories, name="history.json", upload=0):
    return {make_upload_path(lms, n, name, upload): history for n, history in histories.items()}


def make_files(lms, *numbers):
    return name_uploads(lms, {number: make_history(number) for number in numbers})


def make_essays(lms, *numbers, text="Essay"):
    return name_uploads(lms, {n: make_history(n, essay=f"{text} {n}") for n in numbers})


class Assignment:
    def __init__(self, cli, directory):
        self.cli, self.directory, self.output_directory = cli, directory, directory / "graded"
        self.config, self.roster, self.paths = directory / "lab.toml", None, []
        self.hand_marks = self.output_directory / "hand-marks.csv"
        self.config.write_text(CONFIG)

    def set_roster(self, rows, delimiter=","):
        self.roster = self.directory / "roster.csv"
        self.roster.write_bytes(encode_csv(rows, delimiter))

    def add_file(self, name, content):
        self.paths.append(self.directory / name)
        self.paths[-1].write_bytes(
            content if isinstance(content, bytes) else json.dumps(content).encode()
        )

    def add_zip(self, files, name="submissions.zip", day=1):
        texts = {
            path: data if isinstance(data, str) else json.dumps(data)
            for path, data in files.items()
        }
        self.add_file(name, make_zip(texts, day))

    def run(self, *options):
        inputs = {"--config": self.config, "--roster": self.roster, "--out": self.output_directory}
        flags = [word for flag, path in inputs.items() if path for word in (flag, path)]
        return self.cli("grade", *self.paths, *flags, *options)

    def grade(self, *options):
        """Return the rows of marks.csv, and store the command's warnings in `stderr`."""
        status, _, self.stderr = self.run(*options)
        assert status == 0, self.stderr
        return read_csv_rows(self.output_directory / "marks.csv")

    def get_totals(self, *options):
        return [row["total"] for row in self.grade(*options)]

    def get_error(self, *options):
        status, _, stderr = self.run(*options)
        assert (status, stderr.count("\n")) == (2, 1), stderr
        return stderr

    def edit_row(self, task, containing="", **cells):
        """Change the first row of hand-marks.csv for `task` that has the text `containing`."""
        rows = [dict.fromkeys(cells, "") | row for row in read_csv_rows(self.hand_marks)]
        matches = (
            row for row in rows if row["task"] == task and containing in " ".join(row.values())
        )
        next(matches).update(cells)
        write_csv_rows(self.hand_marks, rows)

    def read_outputs(self):
        paths = self.output_directory.rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def open_page(self, stored=None):
        return grade_in_page(self.paths, self.config, self.roster, stored=stored)


class MarkedAssignment(Assignment):
    """The lab.toml of `init`, and a Moodle class of three: two with marked essays, one absent."""

    def __init__(self, cli, directory):
        super().__init__(cli, directory)
        self.config.unlink()
        cli("init", self.config)
        self.set_roster(make_roster_rows("moodle", 3))
        self.histories = {1: make_valid_history(1), 2: make_valid_history(2)}
        self.write_submissions()
        self.grade()
        for number in self.histories:
            for task in WRITTEN_TASKS:
                self.edit_mark(number, task, points="2", comment="=Clear; -ish")

    def write_submissions(self):
        """Replace the zip by one of `histories`."""
        self.paths.clear()
        self.add_zip(name_uploads("moodle", self.histories))

    def edit_mark(self, number, task, **cells):
        self.edit_row(task, format_student_key("moodle", number), **cells)
