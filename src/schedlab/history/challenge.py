"""Challenge records are append-only, so any copies of one can be merged."""

from collections.abc import Iterable, Mapping
from typing import Any

from .records import Attempt, ChallengeRecord, RecipeSubmission
from .serialise import to_canonical_json


def get_attempt_key(attempt: Mapping[str, Any]) -> str:
    """Return the parameters of `attempt` as a key. Equal parameters give equal losses."""
    parameters = {**attempt.get("run", {}), **attempt.get("range", {})}
    return to_canonical_json({**parameters, "updates": attempt["updates"]})


def count_updates_spent(record: ChallengeRecord) -> int:
    """Return the total updates of the attempts in `record`."""
    return int(sum(attempt["updates"] for attempt in record["attempts"]))


def merge_challenges(records: Iterable[ChallengeRecord], max_updates: int) -> ChallengeRecord:
    """Return the union of `records`, in which the first submitted recipe counts.

    Attempts that do not fit in `max_updates` go to `excess_attempts`.
    """
    attempts: dict[str, Attempt] = {}
    excess: dict[str, Attempt] = {}
    submissions: list[RecipeSubmission] = []
    for record in records:
        for attempt in record["attempts"]:
            attempts.setdefault(get_attempt_key(attempt), attempt)
        for attempt in record.get("excess_attempts", ()):
            excess.setdefault(get_attempt_key(attempt), attempt)
        for submission in (record.get("handed_in"), *record.get("other_hand_ins", ())):
            if submission and all(submission["recipe"] != each["recipe"] for each in submissions):
                submissions.append(submission)
    merged: ChallengeRecord = {"attempts": []}
    for key, attempt in attempts.items():
        excess[key] = attempt
        if count_updates_spent(merged) + attempt["updates"] <= max_updates:
            merged["attempts"].append(excess.pop(key))
    if submissions:
        merged["handed_in"] = submissions[0]
    if excess:
        merged["excess_attempts"] = [excess[key] for key in sorted(excess)]
    if submissions[1:]:
        merged["other_hand_ins"] = submissions[1:]
    return merged
