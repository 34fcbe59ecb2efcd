"""The numbers in the Network and Optimisers chapters. test_network.py checks the seed counts."""

import pytest
from support import call_handler, read_lesson

from schedlab.analysis.diagnostics import find_dead_units
from schedlab.analysis.range_test import RANGE_TEST_UPDATES
from schedlab.course.figures.outcomes import EDGE_RANGE, LEARNED_LOSS
from schedlab.course.figures.specs import FIGURES, SWEEP_SEEDS
from schedlab.handlers.line_search.surfaces import SURFACES, compute_curvatures
from schedlab.handlers.optimisers.trajectories import count_reversals, find_convergence_update
from schedlab.models.registry import generate
from schedlab.models.test_functions import Bowl
from schedlab.training.run import Run
from schedlab.training.settings import Settings


def test_network_chapter_numbers():
    peak = {id: spec.controls["peak"].default for id, spec in FIGURES.items() if spec.controls}
    cosine = Settings("cosine", model="network", optimiser="momentum")
    run, sweep = Run(cosine, generate(0, model="network")), FIGURES["optimisers"].runs
    peaks = [config.settings["peak"] for config in sweep if config.id == "sgd"]
    sizes = sorted({config.settings["batch_size"] for config in FIGURES["batches"].runs})
    clip = FIGURES["clipping"].runs[1].settings["clip"]
    phrases = [
        f"with {len(run.weights)} weights",
        f"for {cosine.allowance:,} updates",
        f"race on {len(SWEEP_SEEDS)}",
        f"At peak {peak['plans']}, warmup-cosine",
        f"has {sum(map(len, find_dead_units(run)))} [[units",
        f"peak is {peak['warmup']}, twice",
        f"[[Clipping]] at {clip} ",
        f"At peak {peak['clipping']}, no clipped update can move the weights further than "
        f"{peak['clipping'] * clip}.",
        f"2 ÷ {peak['sharpness']} = {2 / peak['sharpness']:g}",
        f"within {EDGE_RANGE[1] - 1:.0%}",
        f"the {len(run.dataset.train.y)} training points",
        f"With {FIGURES['noise'].runs[0].settings['batch_size']} points",
        f"at peak {peak['low-peak']}.",
        f"at {len(peaks)} peaks, from {peaks[0]} to {peaks[-1]}",
        f"{len(sweep)} full runs",
        f"β = {cosine.momentum}, a steady gradient moves the weights "
        f"{1 / (1 - cosine.momentum):.0f} times",
        "batches of {}, {} and {} points".format(*sizes),
        f"{len(peaks)} peaks costs {len(peaks) * cosine.allowance:,} updates",
        f"costs {RANGE_TEST_UPDATES}.",
        f"below {LEARNED_LOSS} ",
    ]
    assert [phrase for phrase in phrases if phrase not in read_lesson("network")] == []
    assert peak["warmup"] == 2 * peak["plans"]
    assert cosine.planned_rates[-1] == pytest.approx(cosine.peak / 10)


def test_optimisers_chapter_numbers():
    bowl = SURFACES["bowl"]
    start, beta = [bowl.a.default, bowl.b.default], bowl.optimiser_momentum
    comparison = call_handler(
        "compare_optimisers",
        surface="bowl",
        start=start,
        rates={},
        momentum=beta,
        updates=bowl.optimiser_updates,
    )
    sgd, momentum, nesterov, adam = comparison["trajectories"]
    flat, steep = compute_curvatures("bowl")
    bowl_map, valley_map = (
        call_handler("get_momentum_map", surface=name) for name in ("bowl", "rosenbrock")
    )
    rebound = comparison["findings"][-1].split("from update ")[1].split()[0]
    phrases = [
        f"{steep / flat:g} times as steep",
        f"At rate {sgd['rate']},",
        f"{count_reversals(sgd)} sharp turns, and arrives at update {find_convergence_update(sgd)}",
        f"beta = {beta}$,",
        f"{count_reversals(momentum)} sharp turn, "
        f"and arrives at update {find_convergence_update(momentum)}",
        f"2/{steep:g} = {sgd['rate_limit']:g}$",
        f"{1 + beta}/{steep:g} = {momentum['rate_limit']:g}$",
        f"narrower: {nesterov['rate_limit']:g}.",
        f"At rate {adam['rate']:g}, its first update moves each weight by "
        f"{abs(adam['a'][1] - adam['a'][0]):.3g},",
        "the gradient is {:g} or {:g}".format(*map(abs, Bowl().gradient(start))),
        f"again from update {rebound}.",
        f"SGD needs about {min(filter(None, bowl_map['updates'][0])):.0f} updates",
        f"β = {bowl_map['best']['beta']}, Momentum needs about {bowl_map['best']['updates']:.0f}.",
        f"best β is {valley_map['best']['beta']}.",
    ]
    assert [phrase for phrase in phrases if phrase not in read_lesson("optimisers")] == []
