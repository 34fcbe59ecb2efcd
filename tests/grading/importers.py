"""Models of Canvas's and Moodle's importers, for checking what an upload would do there.

The rules are those of canvas-lms (lib/gradebook_importer.rb, app/models/abstract_assignment.rb) and
of Moodle (mod/assign/feedback/offline, mod/assign/feedback/file/importziplib.php). An upload that
the system would reject fails an assert.
"""

import csv
import re
import zipfile
from datetime import datetime

CANVAS_IGNORED_HEADINGS = [
    *(f"{stage} {kind}" for stage in ("Current", "Final") for kind in ("Score", "Points", "Grade")),
    *(f"Override {kind}" for kind in ("Score", "Grade", "Status")),
]
ENGLISH = {
    "identifier": "Identifier",
    "grade": "Grade",
    "modified": "Last modified (grade)",
    "comments": "Feedback comments",
    "participant": "Participant ",
    "decimal_separator": ".",
}
GERMAN = {
    "identifier": "ID",
    "grade": "Bewertung",
    "modified": "Zuletzt geändert (Bewertung)",
    "comments": "Feedback als Kommentar",
    "participant": "Teilnehmer/in",
    "decimal_separator": ",",
}


def read_rows(path, encoding):
    with path.open(encoding=encoding, newline="") as file:
        return list(csv.reader(file))


def read_pages(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


class Canvas:
    """Assignment 42 of the course in `roster_rows`, with the uploads named in `file_names`."""

    def __init__(self, roster_rows, file_names=(), anonymous_ids=None):
        self.user_ids = {int(row[1]) for row in roster_rows[3:]}
        self.maximum = float(roster_rows[2][6])
        self.anonymous_ids = anonymous_ids or {}
        self.attachments = set(filter(None, map(self.parse_file_name, file_names)))
        self.grades, self.feedback = {}, {}

    def parse_file_name(self, path):
        parts = [part for part in path.rpartition("/")[2].split("_") if part != "LATE"]
        if parts[0] == "anon":
            return self.anonymous_ids.get(parts[1]), int(parts[2])
        numbers = [int(part) for part in parts if re.fullmatch("[0-9]+", part)]
        return tuple(numbers[:2]) if len(numbers) > 1 and not parts[-1].startswith("link") else None

    def import_feedback(self, path):
        for name, text in read_pages(path).items():
            attachment = self.parse_file_name(name)
            assert attachment in self.attachments, f"Canvas ignores {name}"
            self.feedback[attachment[0]] = text

    def import_grades(self, path):
        header, *rows = read_rows(path, "utf-8")  # Canvas does not strip the byte-order mark
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
        student_column_count = 3
        if header[2] == "SIS Login ID":
            student_column_count += 1
        elif header[2:4] == ["SIS User ID", "SIS Login ID"]:
            student_column_count += 2
        assert "Section" in header[student_column_count - 1]
        assignments = {
            index: re.fullmatch(r".*\s\(([0-9]+)\)", name)[1]
            for index, name in enumerate(header)
            if index >= student_column_count
            and not any(ignored in name for ignored in CANVAS_IGNORED_HEADINGS)
        }
        assert set(assignments.values()) <= {"42"}, "another assignment would change"
        for row in rows:
            for index in assignments:
                if "Points Possible" in row[0]:
                    self.maximum = float(row[index])
                elif not all(re.fullmatch(r"\s*(Muted|Manual Posting.*)?", cell) for cell in row):
                    self.set_grade(int(row[1]), row[index].strip())

    def set_grade(self, user_id, cell):
        assert user_id in self.user_ids
        if not cell:
            self.grades.pop(user_id, None)
        elif cell.upper() == "EX":
            self.grades[user_id] = "EX"
        else:  # the last comma or point is the decimal one
            self.grades[user_id] = float(re.sub("[.,](?=.*[.,])", "", cell).replace(",", "."))


class Moodle:
    """An assignment out of 100, with the participants in `roster_rows`."""

    def __init__(self, roster_rows, strings=ENGLISH):
        self.strings, self.maximum = strings, 100
        self.participants = {
            int(row[0].removeprefix(strings["participant"])) for row in roster_rows[1:]
        }
        self.grades, self.feedback, self.comments, self.modified = {}, {}, {}, {}

    def update_timestamp(self, participant):
        self.modified[participant] = datetime.now().timestamp()

    def import_feedback(self, path):
        for name, text in read_pages(path).items():
            _, participant, *plugin, _ = name.split("_", 4)
            assert name[0] not in ".~" and plugin == ["assignsubmission", "file"]
            assert int(participant) in self.participants
            self.feedback[int(participant)] = text
            self.update_timestamp(int(participant))

    def import_grades(self, path):
        header, *rows = read_rows(path, "utf-8-sig")
        assert {self.strings[name] for name in ("identifier", "grade", "modified")} <= set(header)
        for cells in rows:
            assert len(cells) == len(header)
            row = {name: dict(zip(header, cells)).get(text) for name, text in self.strings.items()}
            participant = int(row["identifier"][len(self.strings["participant"]) :])
            assert participant in self.participants
            if self.modified.get(participant, 0) > self.parse_time(row["modified"]) + 60:
                continue
            if row["comments"] is not None:
                self.comments[participant] = row["comments"]
            grade = self.parse_number(row["grade"])
            if grade and 0 <= grade <= self.maximum:  # the newer importer, which skips 0
                self.grades[participant] = round(grade, 5)
                self.update_timestamp(participant)

    def parse_number(self, cell):
        """As PHP's cast to float, which stops at the first character that is no part of one."""
        text = cell.replace(" ", "").replace(self.strings["decimal_separator"], ".")
        return float(re.match(r"[0-9]*\.?[0-9]*", text)[0] or 0) if text else None

    @staticmethod
    def parse_time(cell):
        """PHP's strtotime reads ISO dates and English ones. Anything else counts as 0."""
        for date_format in ("%Y-%m-%d %H:%M", "%A, %d %B %Y, %I:%M %p"):
            try:
                return datetime.strptime(cell, date_format).timestamp()
            except ValueError:
                pass
        return 0
