"""Text that describes runs, shared by the page, the command line and the report."""

from collections.abc import Mapping, Sequence
from typing import Any

from schedlab.analysis.ranking import (
    Ranking,
    get_early_update,
    rank_early_losses,
    rank_final_losses,
)
from schedlab.data.dataset import Dataset
from schedlab.data.synthetic import GENERATORS
from schedlab.history.records import OPTIONAL_SETTINGS, Checkpoint, History, Prediction
from schedlab.training.run import Run
from schedlab.training.settings import METHOD_LABELS, Settings
from schedlab.validation import escape_controls

from .labels import find_differing_settings, format_run_labels, format_setting

CHECKPOINT_NAME = "{method} at update {update}"  # the page reads this from the manifest
_MAIN_SETTINGS = ("peak", "allowance", "patience")
_SETTING_ORDER = tuple(dict.fromkeys(("model", "optimiser", *_MAIN_SETTINGS, *OPTIONAL_SETTINGS)))


def format_list(items: Sequence[str]) -> str:
    """Return the non-empty `items` as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def format_count(count: int, noun: str) -> str:
    """Return `count` and `noun`, with a plural "s" unless `count` is 1."""
    return f"{count} {noun}{'' if count == 1 else 's'}"


def format_data_source(source: Mapping[str, Any]) -> str:
    """Return the seed and noise of a generated `source`, or else its file name and columns."""
    kind = source.get("kind")
    if kind not in GENERATORS:
        x, y = [*source.get("columns", []), "x", "y"][:2]
        columns = "" if (x.casefold(), y.casefold()) == ("x", "y") else f" ({y} against {x})"
        return escape_controls(f"{source.get('name', 'data of unknown origin')}{columns}")
    seed, noise = source["seed"], source["noise"]
    text = f"{'data' if kind == 'generated' else kind} seed {seed}"
    return text if noise == GENERATORS[kind].default_noise else f"{text}, noise {noise:g}"


def format_row_counts(dataset: Dataset) -> str:
    """Return the sizes of `dataset`'s splits, and the number of any incomplete rows dropped."""
    text = f"{len(dataset.train.y):,} training and {len(dataset.dev.y):,} development rows"
    dropped_count = dataset.source.get("left_out")
    return f"{text}, with {dropped_count:,} left out for a missing cell" if dropped_count else text


def format_settings(values: Mapping[str, Any], exclude: Sequence[str] = ()) -> list[str]:
    """Return a phrase for each setting in `values`, except `exclude` and options at default."""
    model = values.get("model", "linear")
    defaults = Settings("constant", allowance=values["allowance"], model=model)
    return [
        format_setting(name, values[name])
        for name in _SETTING_ORDER
        if name in values and name not in ("name", *exclude)
        if name in ("model", *_MAIN_SETTINGS) or values[name] != getattr(defaults, name)
    ]


def format_shared_settings(runs: Sequence[Run]) -> str:
    """Return the settings and data that `runs` share. Their labels give the rest."""
    all_settings = [run.settings for run in runs]
    values = dict(item for each in all_settings for item in each.get_active_settings().items())
    phrases = format_settings(values, find_differing_settings(all_settings))
    return ", ".join([*phrases, format_data_source(runs[0].dataset.source)])


def _format_ranking(ranking: Ranking, labels: Mapping[str, str]) -> str:
    leaders, near_ties = ([labels[run_id] for run_id in run_ids] for run_ids in ranking)
    if not leaders:
        return "no run leads: each has blown up or ended"
    text = f"{format_list(leaders)} {'tie for the lead' if len(leaders) > 1 else 'leads'}"
    return f"{text}, with {format_list(near_ties)} too close to call" if near_ties else text


def format_rankings(runs: Sequence[Run]) -> list[str]:
    """Return a sentence each on the early and final leaders of `runs`, or none for one run."""
    if len(runs) < 2:
        return []
    labels = format_run_labels(runs)
    return [
        f"At update {get_early_update(runs)}, {_format_ranking(rank_early_losses(runs), labels)}.",
        f"At the end, {_format_ranking(rank_final_losses(runs), labels)}.",
    ]


def format_checkpoint_name(checkpoint: Checkpoint) -> str:
    """Return the method and update of `checkpoint`."""
    method = METHOD_LABELS[checkpoint["method"]]
    return CHECKPOINT_NAME.format(method=method, update=checkpoint["update"])


def format_checkpoint(checkpoint: Checkpoint, history: History) -> str:
    """Return the name and settings of `checkpoint`, with its data from `history`."""
    source = format_data_source(history["datasets"][checkpoint["dataset"]]["source"])
    details = ", ".join([*format_settings(checkpoint), source])
    return f"{format_checkpoint_name(checkpoint)} ({details})"


def format_prediction(prediction: Prediction) -> str:
    """Return the comparison number and predicted leaders of `prediction`."""
    leaders = {"early": prediction.get("early"), "final": prediction.get("final")}
    parts = (f"{key} {METHOD_LABELS.get(name, name[:40])}" for key, name in leaders.items() if name)
    return f"comparison {prediction['comparison']}: {', '.join(parts)}"


def format_budget(budget: Mapping[str, Any]) -> list[str]:
    """Return sentences that state the totals of `budget`."""
    sentences = [
        f"Budget: {budget['runs']:,} runs, {budget['fitting_visits']:,} fitting visits, "
        f"{budget['dev_evaluations']:,} development evaluations."
    ]
    if budget["value_evaluations"]:
        sentences.append(
            f"Line-search trials: {budget['value_evaluations']:,} value and "
            f"{budget['slope_evaluations']:,} slope evaluations."
        )
    if budget["looked_at_runs"]:
        sentences.append(
            f"Looked at but not recorded: {budget['looked_at_runs']:,} runs, "
            f"{budget['looked_at_fitting_visits']:,} fitting visits."
        )
    return sentences
