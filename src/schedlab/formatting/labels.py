"""Ids and labels that distinguish the runs of one comparison."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from schedlab.optim.optimisers import OPTIMISERS
from schedlab.training.run import Run
from schedlab.training.settings import METHOD_LABELS, METHOD_OPTIONS, Settings
from schedlab.validation import escape_controls

# Settings that have no effect on a run unless they are among its active settings.
_CONDITIONAL_SETTINGS = {"momentum", "batch_seed"}.union(*METHOD_OPTIONS.values())


def _number_duplicates(names: Iterable[str], separator: str) -> Iterator[str]:
    counts: Counter[str] = Counter()
    for name in names:
        counts[name] += 1
        yield name if counts[name] == 1 else f"{name}{separator}{counts[name]}"


def group_as_comparison(runs: Sequence[Run]) -> None:
    """Make `runs` one comparison. Each id is the method, with a number if that repeats."""
    comparison_key = object() if len(runs) > 1 else None
    for run, run_id in zip(runs, _number_duplicates([run.settings.method for run in runs], "-")):
        run.id, run.comparison_key = run_id, comparison_key


def _get_applicable_values(settings: Settings, names: Iterable[str]) -> dict[str, Any]:
    inactive = _CONDITIONAL_SETTINGS - settings.get_active_settings().keys()
    return {name: getattr(settings, name) for name in names if name not in inactive}


def find_differing_settings(all_settings: Sequence[Settings]) -> list[str]:
    """Return the names of the settings, other than the method, that differ in `all_settings`."""
    active = dict.fromkeys(name for each in all_settings for name in each.get_active_settings())
    names = [name for name in active if name not in ("method", "name")]
    values = [_get_applicable_values(settings, names) for settings in all_settings]
    return [name for name in names if len({each[name] for each in values if name in each}) > 1]


def format_setting(name: str, value: Any) -> str:
    """Return a phrase for the setting `name` at `value`, such as "batch 16"."""
    match name:
        case "model":
            return f"{value} model" if value == "linear" else str(value)
        case "optimiser":
            return OPTIMISERS[value].label
        case "patience":
            return f"patience {value}" if value else "stopping off"
        case "doubling":
            return "doubling" if value else "no doubling"
        case "batch_size":
            return f"batch {value}" if value else "full batch"
        case "allowance":
            return f"allowance {value:,}"
    return f"{name.replace('_', ' ')} {value:.15g}"


def format_method(settings: Settings) -> str:
    """Return the name of the custom function in `settings`, or else its method's label."""
    return escape_controls(settings.name[:40]) or METHOD_LABELS[settings.method]


def format_run_labels(runs: Sequence[Run]) -> dict[str, str]:
    """Return a unique label for each of `runs`, by id: its method and any settings that differ."""
    names, labels = find_differing_settings([run.settings for run in runs]), []
    for run in runs:
        values = _get_applicable_values(run.settings, names)
        details = ", ".join(map(format_setting, values, values.values()))
        labels.append(format_method(run.settings) + (f" ({details})" if details else ""))
    return dict(zip((run.id for run in runs), _number_duplicates(labels, " ")))
