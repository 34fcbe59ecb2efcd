"""Check that a course's seed and defaults still produce the results that the lesson describes."""

from itertools import islice

from .config import GUIDED_FIELDS, Course
from .seeds import find_lesson_violation, get_student_seed, iter_lesson_seeds

SAMPLE_ID_COUNT = 20


def get_lesson_warning(course: Course) -> str | None:
    """Return a warning if the first comparison of `course` contradicts the lesson, or None."""
    if isinstance(course.seed, int) and (violation := find_lesson_violation(course.seed)):
        alternatives = ", ".join(map(str, islice(iter_lesson_seeds(course.seed), 4)))
        return f"seed {course.seed} does not show the lesson: {violation}. Try {alternatives}."
    overrides = {
        name: value
        for name, field in GUIDED_FIELDS.items()
        if (value := course.defaults.get(name)) != field.default
    }
    if not overrides:
        return None
    settings = ", ".join(f"{name} = {value}" for name, value in overrides.items())
    prefix = f"with {settings} under [defaults], the first run does not show the lesson"
    if isinstance(course.seed, int):
        violation = find_lesson_violation(course.seed, **overrides)
        return violation and f"{prefix}: {violation}."
    seeds = (get_student_seed(f"sample-{index}") for index in range(SAMPLE_ID_COUNT))
    violations = [each for seed in seeds if (each := find_lesson_violation(seed, **overrides))]
    if not violations:
        return None
    return (
        f"{prefix} for {len(violations)} of {SAMPLE_ID_COUNT} sample IDs: {violations[0]}. "
        "Students' seeds are chosen for the usual defaults."
    )
