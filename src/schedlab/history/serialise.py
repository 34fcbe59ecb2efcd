"""Convert runs and datasets to the records of a history file."""

import json
import zlib
from typing import Any, cast

from schedlab.data.dataset import Dataset
from schedlab.data.synthetic import GENERATORS
from schedlab.optim.early_stopping import Check
from schedlab.optim.vectors import Tensor
from schedlab.training.run import Run
from schedlab.training.settings import CUSTOM_METHOD

from .budget import make_budget
from .constants import FORMAT, VERSION
from .records import Checkpoint, DatasetRecord, History, RunRecord, ScoredWeights

SEED_PREFIXES = ("seed-", "assigned-")  # of the ids that `make_dataset_id` gives generated data


def to_json(value: object) -> str:
    """Return `value` as compact, strict JSON; raise ValueError for a non-finite float."""
    return json.dumps(value, allow_nan=False, separators=(",", ":"))


def to_canonical_json(value: object) -> str:
    """Return JSON of `value` that is independent of key order and of JavaScript's 1 for 1.0."""
    return json.dumps(json.loads(json.dumps(value), parse_int=float), sort_keys=True)


def compute_checksum(value: object) -> str:
    """Return the CRC-32 of the canonical JSON of `value`, in hexadecimal."""
    return f"{zlib.crc32(to_canonical_json(value).encode()):08x}"


def serialise_dataset(dataset: Dataset) -> DatasetRecord:
    """Return the record of `dataset`."""
    return {
        "train": {"x": list(dataset.train.x), "y": list(dataset.train.y)},
        "dev": {"x": list(dataset.dev.x), "y": list(dataset.dev.y)},
        "tolerance": dataset.tolerance,
        "source": cast(Any, dict(dataset.source)),
    }


def make_dataset_id(dataset: Dataset) -> str:
    """Return the id of `dataset`: its seed and options if it is generated, else a content hash."""
    source, kind = dataset.source, dataset.source.get("kind")
    if kind not in GENERATORS:
        return f"data-{zlib.crc32(to_json(serialise_dataset(dataset)).encode()):08x}"
    parts = ["assigned" if source.get("assigned") else "seed", str(int(source["seed"]))]
    if kind != "generated":
        parts.append(kind)
    if source["noise"] != GENERATORS[kind].default_noise:
        parts += ["noise", str(float(source["noise"]))]
    return "-".join(parts)


def _to_list(weights: Tensor) -> list[float]:
    return cast(list[float], weights if isinstance(weights, list) else weights.tolist())


def _serialise_scored_weights(check: Check) -> ScoredWeights:
    return {"update": check.update, "dev_loss": check.dev_loss, "weights": _to_list(check.weights)}


def _serialise_check(check: Check, with_weights: bool) -> dict[str, Any]:
    update, train_loss, dev_loss, weights = check
    record: dict[str, Any] = {"update": update, "train_loss": train_loss, "dev_loss": dev_loss}
    if with_weights:
        record["weights"] = _to_list(weights)
    return record


def _serialise_definition(run: Run, dataset_id: str, comparison: int | None) -> dict[str, Any]:
    return {**run.settings.get_active_settings(), "dataset": dataset_id, "comparison": comparison}


def serialise_run(run: Run, dataset_id: str, comparison: int | None, chapter: str) -> RunRecord:
    """Return the record of `run` on `dataset_id`, which the page shows in `chapter`.

    `comparison` is the number shared by runs made together, or None for the individual run.
    """
    planned_rates = run.settings.planned_rates
    record = {
        "id": run.id,
        **_serialise_definition(run, dataset_id, comparison),
        "chapter": chapter,
        "updates": run.updates,
        "stop_reason": run.stop_reason,
        "unstable": run.unstable,
        "work": run.work._asdict(),
        "worker_ms": round(1000 * run.elapsed_seconds, 3),
        "last_weights": _to_list(run.weights),
        "best": _serialise_scored_weights(run.best),
        "planned_rates": None if planned_rates is None else list(planned_rates),
        "rates": run.rates,
        "checks": [_serialise_check(check, run.model.saves_all_weights) for check in run.checks],
        "searches": [
            {**search._asdict(), "trials": [trial._asdict() for trial in search.trials]}
            for search in run.searches
        ],
    }
    return cast(RunRecord, record)


def serialise_checkpoint(
    run: Run, check: Check, dataset_id: str, comparison: int | None
) -> Checkpoint:
    """Return a self-contained record of `run` at `check`, on `dataset_id` and in `comparison`."""
    record = _serialise_definition(run, dataset_id, comparison)
    record |= {"run": run.id, **_serialise_scored_weights(check)}
    if run.settings.method == CUSTOM_METHOD:
        record["planned_rates"] = list(run.settings.planned_rates or ())
    return cast(Checkpoint, record)


def make_empty_history() -> History:
    """Return a new history with no runs and no student's work."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "student": {
            "id": "",
            "answers": [],
            "predictions": [],
            "selection": None,
            "frozen_looks": [],
            "drafts": {},
        },
        "budget": make_budget({}),
        "last_comparison": 0,
        "datasets": {},
        "runs": [],
    }
