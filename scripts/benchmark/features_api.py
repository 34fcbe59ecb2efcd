"""Each feature of `import schedlab`."""

import io

import schedlab
from schedlab.optim.line_search import LINE_SEARCHES
from schedlab.optim.optimisers import OPTIMISERS

from . import samples
from .timing import Table, create_timer


def _minimise_rosenbrock(updates: int) -> None:
    for method in LINE_SEARCHES.keys() - {"exact"}:
        schedlab.minimise(schedlab.Rosenbrock(), (-1.5, 2), method, allowance=updates)


def _compare_optimisers(updates: int) -> None:
    for name in OPTIMISERS:
        schedlab.minimise(
            schedlab.Bowl(), (-9, 2), "constant", optimiser=name, peak=0.1, allowance=updates
        )


def _measure_linear(table: Table) -> None:
    table.measure_sizes(
        "compare, updates", 1000, create_timer(lambda n: schedlab.compare(allowance=n, seed=3))
    )
    table.measure_sizes(
        "compare with batch 4, updates",
        1000,
        create_timer(lambda n: schedlab.compare(allowance=n, batch_size=4)),
    )
    table.measure_sizes(
        "three searches on Rosenbrock's valley, updates", 100, create_timer(_minimise_rosenbrock)
    )
    table.measure_sizes(
        "four optimisers on the bowl, updates", 300, create_timer(_compare_optimisers)
    )
    rows = {count: samples.create_csv(count) for count in (1000, 10_000)}
    table.measure_sizes(
        "read a CSV and compare, rows",
        1000,
        create_timer(lambda n: schedlab.compare(data=schedlab.read_csv(rows[n]))),
    )
    table.measure_sizes(
        "rate map, updates", 200, create_timer(lambda n: schedlab.rate_map(allowance=n))
    )
    table.measure_sizes(
        "many draws, seeds", 200, create_timer(lambda n: schedlab.many_draws(range(n)))
    )


def _measure_network(table: Table) -> None:
    table.measure_sizes(
        "network: four optimisers, updates",
        1000,
        create_timer(
            lambda n: schedlab.compare(
                "cosine", model="network", optimiser=list(OPTIMISERS), peak=0.01, allowance=n
            )
        ),
    )
    table.measure_sizes(
        "network: many draws, seeds",
        5,
        create_timer(lambda n: schedlab.many_draws(range(n), model="network")),
    )
    table.measure_sizes(
        "range test, updates", 200, create_timer(lambda n: schedlab.range_test(allowance=n))
    )
    runs = {n: schedlab.compare(model="network", allowance=n) for n in (1000, 10_000)}
    table.measure_sizes(
        "sharpness at every check, updates",
        1000,
        create_timer(
            lambda n: [schedlab.sharpness(runs[n][0], c.weights) for c in runs[n][0].checks]
        ),
    )
    table.measure_sizes(
        "plot four network runs, updates",
        1000,
        create_timer(lambda n: runs[n].plot().savefig(io.BytesIO())),
    )
    (hand_in,) = samples.create_submissions(1)
    table.measure_rounds(
        "verify a hand-in with the challenge", create_timer(lambda _: schedlab.verify(hand_in))
    )


def run_benchmark(rounds: int) -> None:
    table = Table(rounds)
    _measure_linear(table)
    _measure_network(table)
