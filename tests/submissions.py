"""Submissions as the page writes them, in the current history version and in version 1."""

import copy

from support import call_handler, make_history

from schedlab.history.budget import make_budget

RUN_KEYS_SINCE_V2 = ("id", "chapter", "name")
CHECKPOINT_KEYS_SINCE_V2 = ("run", "planned_rates", "name", "warmup", "floor", "c1", "doubling")


def add_selection(history, run=0, update=None, look=True):
    """Select `update` of `run`, by default its best; with `look`, evaluate the sealed split."""
    record, student = history["runs"][run], history["student"]
    data = history["datasets"][record["dataset"]]
    update = record["best"]["update"] if update is None else update
    student["selection"] = call_handler(
        "select_checkpoint", run=record, data=data, update=update, student=None
    )
    if look:
        evaluation = call_handler(
            "evaluate_sealed_split", selection=student["selection"], data=data, session_id="page-a"
        )
        student["frozen_looks"].append(evaluation)
    return history


def make_submission(runs, student="", session_id="page-a", **answers):
    history = make_history(runs)
    usage = {**history["budget"]["sittings"]["python"], "worker_ms": 0}  # timing varies
    history["budget"] = make_budget({session_id: usage})
    history["student"]["id"] = student
    history["student"]["answers"] = [
        {"id": task, "question": "Why?", "answer": answer} for task, answer in answers.items()
    ]
    return history


def convert_to_version(version, history):
    """Return `history` in `version`. Version 1 had no run IDs, and fewer checkpoint settings."""
    history = copy.deepcopy(history)
    if version == 1:
        student = history["student"]
        history["version"] = 1
        del history["last_comparison"]
        for run in history["runs"]:
            for name in RUN_KEYS_SINCE_V2:
                run.pop(name, None)
        for checkpoint in filter(None, [student["selection"], *student["frozen_looks"]]):
            for name in (*CHECKPOINT_KEYS_SINCE_V2, "batch_size", "batch_seed"):
                checkpoint.pop(name, None)
    return history
