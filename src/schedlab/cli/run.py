"""`schedlab run`"""

import sys
from argparse import Namespace
from pathlib import Path

from schedlab.api import compare, read_csv, save
from schedlab.formatting.labels import find_differing_settings
from schedlab.formatting.summaries import (
    format_budget,
    format_rankings,
    format_row_counts,
    format_shared_settings,
)
from schedlab.formatting.tables import format_comparison_lines
from schedlab.history.budget import measure_usage
from schedlab.history.build import build_history, dump_history
from schedlab.history.deserialise import deserialise_settings
from schedlab.history.save import read_replaceable_history
from schedlab.models.registry import MODEL_OPTIONS
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.run import Run
from schedlab.training.settings import CUSTOM_METHOD, SETTING_FIELDS
from schedlab.validation import SEED, InputError

from .output import escape_line, prefix_errors, validate_destination


def main(arguments: Namespace) -> int:
    """Train and print the runs that `arguments` names; return 0, or raise InputError."""
    options = {
        name: value
        for name in (*SETTING_FIELDS, *MODEL_OPTIONS, "model", "seed", "noise")
        if (value := getattr(arguments, name)) is not None
    }
    if arguments.out not in (None, "-"):
        validate_destination(Path(arguments.out), [arguments.data])
        _validate_replaceable(Path(arguments.out))
    if arguments.data:
        if "noise" in options:
            raise InputError("--noise applies to generated data, not to --data.")
        seed = int(SEED.validate(options.pop("seed", SEED.default)))
        with prefix_errors(arguments.data):
            options["data"] = read_csv(arguments.data, seed=seed, x=arguments.x, y=arguments.y)
    elif arguments.x or arguments.y:
        raise InputError("--x and --y choose columns of --data, which is missing.")
    methods = dict.fromkeys(arguments.method or DEFAULT_SCHEDULES)
    optimisers = list(dict.fromkeys(arguments.optimiser or ["sgd"]))
    runs = compare(methods, optimiser=optimisers, doubling=not arguments.no_doubling, **options)
    if arguments.out == "-":
        sys.stdout.write(dump_history(build_history(runs)))
        return 0
    if arguments.out:
        save(runs, arguments.out)
    print(_format_table(runs))
    return 0


def _validate_replaceable(path: Path) -> None:
    """This command makes one comparison of named methods and optimisers, so it replaces no more."""
    if (history := read_replaceable_history(path)) is None:
        return
    settings = [deserialise_settings(run) for run in history["runs"]]
    # batch_size differs when a line search, which has no batches, is among the methods.
    has_per_run_settings = set(find_differing_settings(settings)) - {"optimiser", "batch_size"}
    has_custom_method = any(each.method == CUSTOM_METHOD for each in settings)
    if history["last_comparison"] > 1 or has_per_run_settings or has_custom_method:
        raise InputError(f"{path} holds runs that this command did not make; choose another name.")


def _format_table(runs: list[Run]) -> str:
    dataset = runs[0].dataset
    details = f"{format_row_counts(dataset)}; patience threshold {dataset.tolerance:g}"
    heading = escape_line(f"{format_shared_settings(runs)} ({details})")
    notes = [*format_rankings(runs), *format_budget(measure_usage(runs))]
    return "\n".join([heading, "", *format_comparison_lines(runs), "", *notes])
