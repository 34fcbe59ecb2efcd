"""Read, verify and mark one submitted file, and retain only what the outputs need."""

import hashlib
import json
from dataclasses import dataclass, field
from html.parser import HTMLParser

from schedlab.analysis.ranking import rank_early_losses, rank_final_losses
from schedlab.course.config import Course
from schedlab.course.exercises.registry import EXERCISES
from schedlab.course.tasks import WARMUP_QUESTION_ID
from schedlab.formatting.labels import format_run_labels
from schedlab.history.budget import get_page_session_ids
from schedlab.history.deserialise import group_by_comparison
from schedlab.history.read import read_history
from schedlab.history.records import History
from schedlab.history.student_id import normalise_id
from schedlab.training.progress import ProgressGenerator
from schedlab.validation import InputError
from schedlab.verification.history import VerificationResult, verify_history_in_steps

from .archives import ClassArchive, ExtractedFile, strip_archive_name
from .automatic_marks import AutomaticMark, mark_task, truncate_text
from .course_mismatches import find_course_mismatches
from .gradebook import UNREADABLE, GradebookEntry, compute_fingerprint, make_verdict_entry
from .submitters import Submitter
from .workers import describe_failure

IGNORED_TAGS = ("title", "h1", "style", "script")  # Canvas names the assignment in the first two


@dataclass
class GradedSubmission(GradebookEntry):
    """`content_digests` has a digest of each part of the file that can earn points."""

    digest: str = ""
    archive: ClassArchive | None = None
    submitter: Submitter | None = None  # None if no LMS named the file, as with an emailed one
    content_digests: dict[str, str] = field(default_factory=dict)
    seed: int | None = None
    marks: dict[str, AutomaticMark] = field(default_factory=dict)
    predictions: dict[str, tuple[str, bool]] = field(default_factory=dict)
    first_warmup_answer: str = ""
    challenge_score: float | None = None
    course_mismatches: list[str] = field(default_factory=list)
    has_course_record: bool = False

    @property
    def path(self) -> str:
        return strip_archive_name(self.file, self.archive)

    @property
    def is_readable(self) -> bool:
        return bool(self.fingerprint)


def make_unreadable_submission(file: ExtractedFile, error: Exception) -> GradedSubmission:
    """Return the submission for a `file` that cannot be graded because of `error`."""
    name, detail = truncate_text(file.name), truncate_text(describe_failure(error))
    digest = hashlib.sha256(file.content).hexdigest()
    return GradedSubmission(name, UNREADABLE, detail, digest=digest, archive=file.archive)


def grade_submission(
    file: ExtractedFile, config: Course | None
) -> ProgressGenerator[GradedSubmission]:
    """Return `file` graded for `config`, or for the default tasks and any seed if that is None."""
    if file.error:
        return make_unreadable_submission(file, InputError(file.error))
    try:
        return (yield from _grade_history(file, config))
    except ModuleNotFoundError:  # the page installs the package and retries
        raise
    except Exception as error:  # one file must never abort the grading of the class
        return make_unreadable_submission(file, error)


def _grade_history(
    file: ExtractedFile, config: Course | None
) -> ProgressGenerator[GradedSubmission]:
    is_html = file.name.lower().endswith((".html", ".htm"))
    history = read_history(_extract_pasted_json(file.content) if is_html else file.content)
    course, course_seed = config or Course(), config.seed if config else None
    result = yield from verify_history_in_steps(history, course_seed)
    marks = {task.id: mark_task(task, result) for task in course.tasks}
    entry, student = make_verdict_entry(file.name, history, result), history["student"]
    tries = student.get("tries", {}).get(WARMUP_QUESTION_ID)
    warmup_answer = (tries and tries["first"]) or student["drafts"].get(WARMUP_QUESTION_ID, "")
    return GradedSubmission(
        file=truncate_text(entry.file),
        verdict=entry.verdict,
        detail=truncate_text(entry.detail),
        student_id=truncate_text(entry.student_id, 200),
        answers={id: marks[id].answer for id in course.questions},
        fingerprint=compute_fingerprint(history),
        session_ids=get_page_session_ids(history["budget"]),
        digest=hashlib.sha256(file.content).hexdigest(),
        archive=file.archive,
        content_digests=_digest_contents(history, result),
        seed=result.seed_policy.seed,
        marks=marks,
        predictions=_check_first_predictions(history, result),
        first_warmup_answer=truncate_text(warmup_answer, 40),
        challenge_score=result.challenge_score.score if result.challenge_score else None,
        course_mismatches=find_course_mismatches(history, config),
        has_course_record="course" in history,
    )


def _digest_contents(history: History, result: VerificationResult) -> dict[str, str]:
    """The names and digests enter the versions of stored hand marks, so neither may change."""
    student = history["student"]
    starters = [exercise.starter_code.split() for exercise in EXERCISES.values()]
    answers = {record["id"]: record["answer"].split() for record in student["answers"]}
    challenges = student.get("challenges", {}).values()
    parts: dict[str, object] = {
        "id": normalise_id(student["id"]),
        "runs": bool(history["runs"]),
        "verified": not result.mismatches,
        "selection": student["selection"] and student["selection"]["weights"],
        "challenge": [c["handed_in"]["recipe"] for c in challenges if "handed_in" in c],
        "challenge excess": any(
            "excess_attempts" in c or "other_hand_ins" in c for c in challenges
        ),
        **{f"look {index}": look["weights"] for index, look in enumerate(student["frozen_looks"])},
        **{f"answer {id}": words for id, words in answers.items() if words not in starters},
        **{f"outputs {id}": text for id, text in student.get("outputs", {}).items()},
    }
    return {
        name: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:16]
        for name, part in parts.items()
        if part
    }


def _check_first_predictions(
    history: History, result: VerificationResult
) -> dict[str, tuple[str, bool]]:
    """Return each phase's predicted leader and whether it led. Later predictions saw a result."""
    first = min(history["student"]["predictions"], key=lambda p: p["comparison"], default=None)
    if not (first and (runs := group_by_comparison(result.runs).get(first["comparison"]))):
        return {}
    labels = format_run_labels(runs)
    phases = {
        "early": (first.get("early"), rank_early_losses(runs)),
        "final": (first.get("final"), rank_final_losses(runs)),
    }
    return {
        phase: (truncate_text(labels.get(pick, pick), 60), pick in ranking.contenders)
        for phase, (pick, ranking) in phases.items()
        if pick
    }


class _TextExtractor(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.chunks: list[str] = []
        self.is_ignoring = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.is_ignoring |= tag in IGNORED_TAGS

    def handle_endtag(self, tag: str) -> None:
        self.is_ignoring &= tag not in IGNORED_TAGS

    def handle_data(self, data: str) -> None:
        if not self.is_ignoring:
            self.chunks.append(data)


def _extract_pasted_json(html: bytes) -> str:
    """Return the history pasted into an LMS's text box, without the editor's whitespace."""
    parser = _TextExtractor()
    parser.feed(html.decode("utf-8-sig", errors="replace"))
    parser.close()
    text = "".join(parser.chunks).translate(str.maketrans("\N{NO-BREAK SPACE}", " ", "\r\n"))
    if "{" not in text:
        raise InputError("It is a text entry or a link, with no history pasted into it.")
    return text[text.index("{") : text.rfind("}") + 1 or None]
