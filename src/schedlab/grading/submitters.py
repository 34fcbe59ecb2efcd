"""Parse the submitter from the file name that an LMS assigned, and name the feedback file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

Lms = Literal["canvas", "moodle", "blackboard", "brightspace"]

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z]+(?:_.*)?")
BLACKBOARD = re.compile(r"(?P<name>.+?)_attempt_[0-9]{4}(?:-[0-9]{2}){5}(?:_.+|\.txt)")
BRIGHTSPACE = re.compile(r"(?P<id>[0-9]+)-[0-9]+ - (?P<name>.+?) - .+")
CANVAS_UPLOAD = r"_(?:(?P<upload>[1-9][0-9]*)_.+|(?:text|link)\.html)"
CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>(?P<id>anon_[^\W_]{{5}})){CANVAS_UPLOAD}")
CANVAS = re.compile(rf"(?P<name>.*?)(?P<late>_LATE|_late)?_(?P<id>[1-9][0-9]*){CANVAS_UPLOAD}")
DATE = re.compile(r"(?:20[0-9]{2}_[0-9]{1,2}_[0-9]{1,2}|[0-9]{1,2}_[0-9]{1,2}_20[0-9]{2})(?![0-9])")
MAX_SEGMENT_LENGTH = 1000  # longer than any name that an LMS generates


class Submitter(NamedTuple):
    """`id` is the LMS's ID for the student, and `upload_id` is Canvas's ID for the file."""

    lms: Lms
    id: str
    name: str
    is_late: bool = False
    upload_id: str = ""

    @property
    def key(self) -> str:
        """The student's key. It is not a bare number, which a spreadsheet might reformat."""
        return f"{self.lms}-{self.id}"

    @property
    def is_anonymous(self) -> bool:
        """Whether `id` is from Canvas's anonymous grading, and so is in no roster."""
        return self.lms == "canvas" and not self.id.isdigit()


def _parse_submitter(segment: str) -> Submitter | None:
    if match := MOODLE.fullmatch(segment):
        return Submitter("moodle", match["id"], match["name"])
    if match := BLACKBOARD.fullmatch(segment):  # no delimiter separates assignment and login
        return Submitter("blackboard", match["name"], match["name"])
    if match := BRIGHTSPACE.fullmatch(segment):
        return Submitter("brightspace", f"{match['id']}-{slugify(match['name'])}", match["name"])
    match = CANVAS_ANONYMOUS.fullmatch(segment) or CANVAS.fullmatch(segment)
    if match and not DATE.match(segment, match.start("id")):
        is_late, upload_id = bool(match["late"]), match["upload"] or ""
        return Submitter("canvas", match["id"], match["name"], is_late, upload_id)
    return None


def parse_submitters(path: str) -> list[Submitter]:
    """Return the submitters that `path` names, outermost first: students control inner names."""
    segments = (segment for segment in path.split("/") if len(segment) <= MAX_SEGMENT_LENGTH)
    return list(filter(None, map(_parse_submitter, segments)))


def detect_lms(paths: Sequence[str]) -> Lms | None:
    """Return the LMS that named at least half of `paths`. A few may match Canvas by chance."""
    counts = Counter(found[0].lms for found in map(parse_submitters, paths) if found)
    return next((lms for lms, count in counts.most_common(1) if 2 * count >= len(paths)), None)


def slugify(text: str) -> str:
    """Return `text` as a portable file name without underscores, on which each LMS splits."""
    slug = re.sub(r"[\W_]+", "-", text).encode()[:80].decode(errors="ignore").strip("-")
    return slug or "student"


def make_feedback_file_name(submitter: Submitter) -> str | None:
    """Return the name that routes a file to `submitter`, or None: Canvas needs an upload ID."""
    name = slugify(submitter.name)
    if submitter.lms == "moodle":
        return f"{name}_{submitter.id}_assignsubmission_file_feedback.html"
    if not submitter.upload_id:
        return None
    # Canvas reads the first two numbers as the student and the upload, unless "anon" comes first.
    name = f"student{name}" if name.isdigit() or name == "anon" else name
    prefix = "" if submitter.is_anonymous else f"{name}_"
    return f"{prefix}{submitter.id}_{submitter.upload_id}_feedback.html"
