"""The course's rule for which data seed a student must use."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from schedlab.course.seeds import PER_STUDENT, get_student_seed
from schedlab.data.synthetic import GENERATORS
from schedlab.history.records import History

CourseSeed = int | str | None


class SeedPolicy(NamedTuple):
    """`seed` is the required seed, or None if no rule is known or a required ID is missing."""

    seed: int | None
    is_per_student: bool

    @property
    def is_unrestricted(self) -> bool:
        return self.seed is None and not self.is_per_student

    def matches_seed(self, source: Mapping[str, Any]) -> bool:
        """Return whether the data of `source` were generated from the required seed."""
        is_generated = source.get("kind") in GENERATORS
        return self.is_unrestricted or (is_generated and source["seed"] == self.seed)

    def accepts_data(self, source: Mapping[str, Any]) -> bool:
        """Return whether losses on the data of `source` are comparable with other students'."""
        if self.is_unrestricted or not self.matches_seed(source):
            return self.is_unrestricted
        return bool(source["noise"] == GENERATORS[source["kind"]].default_noise)


def make_seed_policy(student_id: str, course_seed: CourseSeed) -> SeedPolicy:
    """Return the policy for `student_id` in a course whose seed setting is `course_seed`."""
    if course_seed == PER_STUDENT:
        return SeedPolicy(get_student_seed(student_id) if student_id.strip() else None, True)
    return SeedPolicy(int(course_seed) if isinstance(course_seed, int | float) else None, False)


def get_seed_policy(history: History, course_seed: CourseSeed) -> SeedPolicy:
    """Return the policy for `history`: by `course_seed`, or if that is None by its own record."""
    if course_seed is None:
        course_seed = history["course"]["seed"] if "course" in history else None
        if course_seed != PER_STUDENT and not isinstance(course_seed, int | float):
            # A file that records no rule is per-student if it marks any data as `assigned`.
            sources = (dataset["source"] for dataset in history["datasets"].values())
            course_seed = PER_STUDENT if any(each.get("assigned") for each in sources) else None
    return make_seed_policy(history["student"]["id"], course_seed)
