"""The types that define an exercise."""

from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

# The arguments of one call, in order. Their reprs must be exact: learners see them, and history
# files hold their checksum.
Case = dict[str, Any]
Solution = Callable[..., Any]
MistakeTable = dict[str, dict[str, Solution]]  # explanation → hint → incorrect solution


class KnownMistake(NamedTuple):
    """Different code can give the same outputs, so `hint` describes only the outputs."""

    hint: str
    explanation: str
    solution: Solution


class Exercise(NamedTuple):
    """A simple case can be computed by hand; a general one catches what round numbers hide."""

    label: str
    starter_code: str
    sample_simple_case: Callable[[Random], Case]
    sample_general_case: Callable[[Random], Case]
    solution: Solution
    mistake_table: MistakeTable

    @property
    def known_mistakes(self) -> list[KnownMistake]:
        return [
            KnownMistake(hint, explanation, solution)
            for explanation, solutions in self.mistake_table.items()
            for hint, solution in solutions.items()
        ]


def sample_decimals(random: Random, count: int) -> list[float]:
    """Return `count` numbers from `random`, uniform in [-1, 1] and rounded to two decimals."""
    return [round(random.uniform(-1, 1), 2) for _ in range(count)]
