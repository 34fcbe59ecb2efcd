"""Detect that a history comes from a site that was built from another lab.toml."""

from collections.abc import Iterator
from itertools import islice

from schedlab.course.config import Course
from schedlab.course.seeds import PER_STUDENT
from schedlab.data.synthetic import GENERATORS
from schedlab.history.records import History
from schedlab.validation import quote_value
from schedlab.verification.seed_policy import get_seed_policy

from .automatic_marks import truncate_text

MAX_MISMATCHES = 20
MAX_QUESTION_LENGTH = 300


def find_course_mismatches(history: History, config: Course | None) -> list[str]:
    """Return a sentence for each difference of `history` from `config`, equal across files.

    If `config` is None, the tasks are the default ones and any seed is accepted.
    """
    mismatches = [*_compare_seed(history, config)] if config else []
    mismatches += islice(_compare_tasks(history, config or Course()), MAX_MISMATCHES)
    return list(dict.fromkeys(mismatches))


def _compare_seed(history: History, config: Course) -> Iterator[str]:
    sources = [dataset["source"] for dataset in history["datasets"].values()]
    generated = [source for source in sources if source.get("kind") in GENERATORS]
    if "course" in history or any(source.get("assigned") for source in generated):
        site_seed = history["course"]["seed"] if "course" in history else PER_STUDENT
        if site_seed != config.seed:
            yield f"The seed is {config.seed!r}, but the site's was {quote_value(site_seed)}."
    elif generated and not any(map(get_seed_policy(history, config.seed).matches_seed, generated)):
        yield f"The seed is {config.seed!r}, but all of the file's data are from other seeds."


def _compare_tasks(history: History, course: Course) -> Iterator[str]:
    texts = {task.id: task.text for task in course.tasks}
    records = history["student"]["answers"]
    questions = [(r["id"], r["question"]) for r in records if r["answer"].strip()]
    if "course" in history:
        site_questions = history["course"]["questions"]
        # A merged file can contain answers to another assignment's tasks, which earn nothing.
        questions = [*(pair for pair in questions if pair[0] in texts), *site_questions.items()]
        missing = [id for id in texts if id not in site_questions]
    else:  # before version 3, the page listed every written task, and the others once answered
        listed = {record["id"] for record in records}
        is_from_page = any(record["question"] for record in records)
        missing = [id for id in course.questions if is_from_page and id not in listed]
    unknown = sorted({id for id, _ in questions if id not in texts})
    for verb, ids in (("did not ask", missing), ("also asked", unknown)):
        if ids:
            yield f"The site {verb} {', '.join(map(quote_value, ids[:MAX_MISMATCHES]))}."
    for id, question in questions:
        if id in texts and question and question.split() != texts[id].split():
            yield f"For task {id!r} the site asked “{truncate_text(question, MAX_QUESTION_LENGTH)}”"
