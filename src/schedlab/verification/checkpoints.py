"""Verify the selection and the sealed evaluations: training must reproduce their weights."""

from collections.abc import Mapping, Sequence
from typing import Any

from schedlab.data.dataset import Dataset
from schedlab.data.synthetic import generate_sealed_split
from schedlab.history.deserialise import deserialise_model, deserialise_settings
from schedlab.optim.early_stopping import Check
from schedlab.training.run import Run
from schedlab.training.settings import CUSTOM_METHOD, Settings

from .rerun import (
    MAX_DEVIATION,
    SAFETY_FACTOR,
    compute_loss_deviation,
    compute_weight_deviation,
    train_perturbed_runs,
)
from .tolerance import MismatchError, require_all_close, require_close, require_loss

_ROUNDING_SENSITIVE = "rounding decides its run"
_INCOMPLETE_SETTINGS = "its run is not in the file, and its settings are incomplete"


def _find_check(run: Run, update: int) -> Check | None:
    return next((check for check in run.checks if check.update == update), None)


def _compute_deviation(weights: Sequence[float], dev_loss: float, run: Run, update: int) -> float:
    if (check := _find_check(run, update)) is None:
        return 1.0
    loss_deviation = compute_loss_deviation(dev_loss, check.dev_loss, run.checks[0].train_loss)
    return max(compute_weight_deviation(weights, check.weights), loss_deviation)


def verify_checkpoint(
    checkpoint: Mapping[str, Any],
    dataset: Dataset,
    verified_runs: Sequence[tuple[Run, Run]],
    rerun_cache: dict[tuple[Settings, str], Run],
) -> str | None:
    """Return any reason why `checkpoint` cannot be confirmed; raise MismatchError if it is false.

    `verified_runs` pairs the file's valid runs with their reruns. If its run is not among them,
    it is trained on `dataset` and stored in `rerun_cache`.
    """
    weights, dev_loss = checkpoint["weights"], checkpoint["dev_loss"]
    model = deserialise_model(checkpoint)
    vector = model.to_vector(weights)
    require_loss("dev_loss", dev_loss, model, dataset.dev, vector)
    if "sealed_loss" in checkpoint:
        if (sealed_split := generate_sealed_split(dataset)) is None:
            raise MismatchError("dataset has no sealed split")
        require_loss("sealed_loss", checkpoint["sealed_loss"], model, sealed_split, vector)
    if (update := int(checkpoint["update"])) > checkpoint["allowance"]:
        raise MismatchError(f"update is {update}, more than the allowance")
    if checkpoint["method"] == CUSTOM_METHOD and "planned_rates" not in checkpoint:
        return _INCOMPLETE_SETTINGS
    settings = deserialise_settings(checkpoint)
    run_key = (checkpoint["comparison"], checkpoint["run"], settings, dataset)
    for run, rerun in () if checkpoint.get("incomplete") else verified_runs:
        is_source = run_key == (run.origin[1]["comparison"], run.id, run.settings, run.dataset)
        if is_source and (check := _find_check(run, update)):
            if check.weights is not None:
                require_all_close("weights", weights, check.weights)
            require_close("dev_loss", dev_loss, check.dev_loss)
            deviation = _compute_deviation(weights, dev_loss, rerun, update)
            return None if deviation <= MAX_DEVIATION else _ROUNDING_SENSITIVE
    if (cache_key := (settings, checkpoint["dataset"])) not in rerun_cache:
        rerun_cache[cache_key] = Run(settings, dataset).finish()
    rerun = rerun_cache[cache_key]
    if (deviation := _compute_deviation(weights, dev_loss, rerun, update)) <= MAX_DEVIATION:
        return None
    if checkpoint.get("incomplete"):
        return _INCOMPLETE_SETTINGS
    if _is_explained_by_rounding(deviation, rerun, update):
        return _ROUNDING_SENSITIVE
    raise MismatchError(f"weights are not what its settings train to at update {update}")


def _is_explained_by_rounding(deviation: float, rerun: Run, update: int) -> bool:
    runs = train_perturbed_runs(rerun, update + 1)
    if (check := _find_check(rerun, update)) is None:
        return rerun.updates < update and any(run.updates != rerun.updates for run in runs)
    spread = max(_compute_deviation(check.weights, check.dev_loss, run, update) for run in runs)
    return spread > MAX_DEVIATION or deviation <= SAFETY_FACTOR * spread
