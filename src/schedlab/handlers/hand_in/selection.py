"""Select a checkpoint, and only then evaluate it on the sealed split."""

from schedlab.course.seeds import PER_STUDENT
from schedlab.data.synthetic import generate_sealed_split
from schedlab.history.deserialise import deserialise_dataset, deserialise_model, deserialise_run
from schedlab.history.records import Checkpoint, DatasetRecord, RunRecord, SealedEvaluation
from schedlab.history.serialise import serialise_checkpoint
from schedlab.validation import InputError
from schedlab.verification.seed_policy import make_seed_policy


def select_checkpoint(
    run: RunRecord, data: DatasetRecord, update: int, student: str | None
) -> Checkpoint:
    """Return the checkpoint of `run` on `data` at `update`. `student` is a per-student course's ID.

    Raise InputError if `data` are not that ID's, or if `run` has no weights at `update`.
    """
    policy = make_seed_policy(student or "", None if student is None else PER_STUDENT)
    if not policy.accepts_data(data["source"]):
        raise InputError(
            "Select a run on the data drawn from your ID, at the usual noise: "
            "only those can be graded."
        )
    restored = deserialise_run(run, deserialise_dataset(data))
    check = next(check for check in restored.checks if check.update == update)
    if check.weights is None:
        raise InputError("This run keeps the weights of only its best and its last check.")
    return serialise_checkpoint(restored, check, run["dataset"], run["comparison"])


def evaluate_sealed_split(
    selection: Checkpoint, data: DatasetRecord, session_id: str
) -> SealedEvaluation:
    """Return `selection` with its sealed loss and `session_id`; raise InputError for own `data`."""
    if (split := generate_sealed_split(deserialise_dataset(data))) is None:
        raise InputError("Only generated data have a sealed split; the lab cannot measure yours.")
    model = deserialise_model(selection)
    loss = model.get_loss(split).value(model.to_vector(selection["weights"]))
    return {**selection, "sealed_loss": float(loss), "sitting": session_id}
