"""Each command but `grade`, which has a part of its own. The times include starting Python."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import count

from . import samples
from .samples import get_temporary_path
from .timing import Table

ArgumentFactory = Callable[[int], Sequence[object]]


def _time_command(get_arguments: ArgumentFactory, size: int) -> float:
    arguments = get_arguments(size)  # its files are written before the clock starts
    started = time.perf_counter()
    samples.run_command(*arguments)
    return 1000 * (time.perf_counter() - started)


def run_benchmark(rounds: int) -> None:
    table, new_paths = Table(rounds), (get_temporary_path(f"new-{number}") for number in count())
    gradebook, report = (
        ("--csv", get_temporary_path("grades.csv")),
        ("--out", get_temporary_path("report.pdf")),
    )
    measure_sizes: dict[str, tuple[int, ArgumentFactory]] = {
        "run --out, updates": (1000, lambda n: ("run", "--allowance", n, "--out", "-")),
        "run --data, rows": (1000, lambda n: ("run", "--data", samples.create_csv(n))),
        "run --model network, updates": (
            1000,
            lambda n: ("run", "--model", "network", "--allowance", n, "--out", "-"),
        ),
        "verify four network runs, updates": (
            1000,
            lambda n: ("verify", samples.create_history("network", n)),
        ),
        "verify --csv, linear histories": (
            20,
            lambda n: ("verify", samples.create_linear_histories(n, searches=False), *gradebook),
        ),
        "verify --csv, linear histories with searches": (
            20,
            lambda n: ("verify", samples.create_linear_histories(n, searches=True), *gradebook),
        ),
        "verify, hand-ins with the challenge": (
            2,
            lambda n: ("verify", *samples.create_submissions(n)),
        ),
        "report, updates": (
            1000,
            lambda n: ("report", samples.create_history("linear", n), *report),
        ),
        "report on the network, updates": (
            1000,
            lambda n: ("report", samples.create_history("network", n), *report),
        ),
        "site --zip, tasks": (
            5,
            lambda n: ("site", next(new_paths), "--zip", "--config", samples.create_config(n)),
        ),
    }
    for feature, (size, get_arguments) in measure_sizes.items():
        table.measure_sizes(feature, size, partial(_time_command, get_arguments))
    table.measure_rounds("init", partial(_time_command, lambda _: ("init", next(new_paths))))
