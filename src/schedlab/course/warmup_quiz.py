"""The warmup quiz, which asks for the rate of update 5 at peak 0.05."""

import math
from typing import TypedDict

from schedlab.training.settings import Settings
from schedlab.validation import NumberField

PEAK = 0.05
UPDATE = 5
ANSWER_FIELD = NumberField("A rate", 0, 0, 100, open_low=True)


class Verdict(TypedDict):
    is_correct: bool
    text: str


def check_warmup_answer(answer: str) -> Verdict:
    """Return the verdict on `answer`; raise InputError if it is not a rate."""
    value = ANSWER_FIELD.validate(answer)
    rates = Settings("warmup-cosine", PEAK).planned_rates or ()
    is_correct = math.isclose(value, rates[UPDATE - 1])
    mistakes = (
        (rates[UPDATE - 2], "That is update 4's rate: the warmup uses t + 1, not t."),
        (rates[UPDATE], "That is update 6's rate: update 5 has t = 4."),
        (PEAK, "That is the peak, which warmup reaches at update 10."),
        (rates[UPDATE - 1] / PEAK, "That is the share of the peak; now multiply by the peak."),
    )
    hint = next((text for rate, text in mistakes if math.isclose(value, rate)), "Not quite.")
    solution = f"Update {UPDATE} uses {UPDATE}/10 of {PEAK}, which is {rates[UPDATE - 1]:g}."
    return {"is_correct": is_correct, "text": f"{'Right.' if is_correct else hint} {solution}"}
