"""Each feature of the lab's page, from a gesture to its painted result."""

from functools import partial
from itertools import count
from pathlib import Path

from playwright.sync_api import Playwright

from schedlab.cli.built_site import get_site_directory

from . import samples
from .site_page import SitePage, open_site
from .timing import Table

# Each figure's slot, and its tab if the slot has two.
FIGURES = {
    "warmup, with sharpness": ("network-rescue", "Warmup"),
    "sharpness": ("network-sharpness", None),
    "small batches": ("network-decay", "Small batches"),
    "range test": ("network-range", None),
    "peaks by batch size": ("network-peaks", "By batch size"),
    "peaks by optimiser": ("network-peaks", "By optimiser"),
}


def _time_input(site_page: SitePage, slot: str, label: str, request: str, value: object) -> float:
    site_page.wait_for_idle(slot)
    site_page.field(slot, label).fill(str(value))
    return site_page.wait_for_paint(request)


def _time_allowance(site_page: SitePage, slot: str, request: str, updates: int) -> float:
    _time_input(site_page, slot, "Allowance", request, updates - 1)
    return _time_input(site_page, slot, "Allowance", request, updates)


def _measure_why(site_page: SitePage, table: Table) -> None:
    site_page.go_to("stability")
    table.add_row("first numpy figure", site_page.wait_for_paint("get_stability"))
    table.measure_rounds(
        "stability, after a change",
        lambda round_index: _time_input(
            site_page, "stability", "Peak rate", "get_stability", (round_index + 3) / 100
        ),
    )
    table.measure_rounds(
        "rate map, after a change",
        lambda round_index: _time_input(
            site_page, "rate-map", "Patience", "get_rate_map", 50 + round_index
        ),
    )
    table.measure_rounds(
        "many draws, after a change",
        lambda round_index: _time_input(
            site_page, "draws", "Patience", "run_noise_sweep", 90 - round_index
        ),
    )
    _time_input(site_page, "draws", "Patience", "run_noise_sweep", 0)


def _measure_optimisers(site_page: SitePage, table: Table) -> None:
    site_page.wait_for_idle("optimiser-comparison")
    site_page.slot("optimiser-comparison").get_by_text("Start and allowance").click()
    table.measure_sizes(
        "optimiser comparison, updates",
        100,
        partial(_time_allowance, site_page, "optimiser-comparison", "compare_optimisers"),
    )

    def time_map(round_index: int) -> float:
        site_page.wait_for_idle("speed-map")
        site_page.field("speed-map", "Optimiser").select_option(
            ("nesterov", "momentum")[round_index % 2]
        )
        return site_page.wait_for_paint("get_momentum_map")

    table.measure_rounds("momentum map", time_map)


def _measure_experiment(site_page: SitePage, table: Table) -> None:
    preview = partial(_time_allowance, site_page, "live", "preview_comparison")
    table.measure_sizes("preview four plans, updates", 1000, preview)
    preview(300)

    def open_csv(rows: int) -> float:
        site_page.wait_for_idle("own-data")
        site_page.page.get_by_label("Open a CSV").set_input_files(samples.create_csv(rows))
        return site_page.wait_for_paint("preview_comparison")

    table.measure_sizes("open a CSV and preview, rows", 1000, open_csv)
    site_page.field("model", "Model").select_option("network")
    table.measure_sizes("preview four network runs, updates", 1000, preview)


def _measure_network(site_page: SitePage, table: Table) -> None:
    site_page.wait_for_idle("network-plans")
    site_page.press("network-predict", "Train the network")
    table.add_row("figure: four plans", site_page.wait_for_paint("run_figure"))
    _measure_seed_sweep(site_page, table, "four plans", "network-plans")
    for name, (slot, tab) in FIGURES.items():
        site_page.wait_for_idle(slot)
        if tab:
            site_page.field(slot, tab).check()
        site_page.press(slot, "Train")
        table.add_row(f"figure: {name}", site_page.wait_for_paint("run_figure"))
    _measure_seed_sweep(site_page, table, name, slot)
    site_page.field(slot, "By batch size").check()
    site_page.press(slot, "Was it luck?")
    site_page.press(slot, "Back to your run")
    site_page.press(slot, "Record these runs")
    table.add_row(
        "record three runs, during a seed sweep", site_page.wait_for_paint("run_comparison")
    )


def _measure_seed_sweep(site_page: SitePage, table: Table, name: str, slot: str) -> None:
    site_page.press(slot, "Was it luck?")
    table.add_row(
        f"seed sweep on {name}: first seeds", site_page.wait_for_text(slot, "seed by seed")
    )
    table.add_row(f"seed sweep on {name}: all twenty", site_page.wait_for_paint("run_seed_sweep"))


def _measure_diagnosis(site_page: SitePage, table: Table) -> None:
    site_page.go_to("diagnosis")
    site_page.wait_for_paint("get_diagnosis_question")
    checks = []

    def draw(_: int) -> float:
        for letter in "ABCDE":
            site_page.field("diagnosis", f"Curve {letter}").select_option("healthy")
        site_page.press("diagnosis", "Check my answers")
        checks.append(site_page.wait_for_paint("explain_diagnosis"))
        site_page.press("diagnosis", "Train new curves")
        return site_page.wait_for_paint("get_diagnosis_question")

    table.measure_rounds("diagnosis: five curves", draw)
    table.measure_rounds("diagnosis: check the answers", checks.__getitem__)


def _measure_challenge(site_page: SitePage, table: Table) -> None:
    site_page.wait_for_idle("tuning")
    site_page.field("tuning", "Practice").check()
    problems = count(2)

    def attempt(kind: str, button: str, request: str, updates: int) -> float:
        _time_input(site_page, "tuning", "Practice problem", "get_challenge", next(problems))
        site_page.field("tuning", kind).check()
        site_page.field("tuning", "Allowance").fill(str(updates))
        site_page.press("tuning", button)
        return site_page.wait_for_paint(request)

    time_range_test = partial(attempt, "Range test", "Run the range test", "run_range_attempt")
    table.measure_sizes("challenge: range test, updates", 100, time_range_test)
    time_run = partial(attempt, "Training run", "Train this run", "run_attempt")
    table.measure_sizes("challenge: a run, updates", 800, time_run)
    site_page.wait_for_idle("score")
    site_page.press("score", "Hand in this recipe")
    site_page.press("overlays", "Hand it in")
    steps = {
        "score": "submit_recipe",
        "random search": "run_random_search",
        "map": "get_challenge_map",
    }
    for step, request in steps.items():
        table.add_row(f"challenge: hand in, until the {step}", site_page.wait_for_paint(request))


def _time_open(site_page: SitePage, file: Path) -> float:
    site_page.page.get_by_label("Open a history").first.set_input_files(file)
    return site_page.wait_for_paint("merge_work")


def _measure_files(site_page: SitePage, table: Table) -> None:
    _time_open(site_page, samples.create_history("network", 1000))  # loads numpy

    def open_runs(model: str, updates: int) -> float:
        return _time_open(site_page, samples.create_history(model, updates))

    for model in ("linear", "network"):
        table.measure_sizes(f"open four {model} runs, updates", 1000, partial(open_runs, model))


def _measure_tasks(site_page: SitePage, table: Table) -> None:
    table.add_row(
        "open a hand-in with the challenge", _time_open(site_page, samples.create_submissions(1)[0])
    )
    site_page.wait_for_idle("hand-in")

    def exercise(round_index: int) -> float:
        site_page.field("hand-in", "Python code").fill(f"{samples.CODE}# {round_index}")
        site_page.press("hand-in", "Run and record")
        return site_page.wait_for_text("hand-in", "Wrong on")

    table.measure_rounds("task: run and record an exercise", exercise)


def run_benchmark(playwright: Playwright, rounds: int, slow: bool = False) -> None:
    """Slowed, each feature is timed once, at its usual size."""
    table = Table(1, has_large_size=False) if slow else Table(rounds)
    with open_site(playwright, get_site_directory(), "", slow) as site_page:
        for chapter in (
            _measure_why,
            _measure_optimisers,
            _measure_network,
            _measure_diagnosis,
            _measure_challenge,
            _measure_experiment,
        ):
            chapter(site_page, table)
    course = samples.get_temporary_path(f"site-{slow}")
    samples.run_command("site", course, "--config", samples.create_starter_config())
    with open_site(playwright, get_site_directory(), "", slow) as site_page:
        _measure_files(site_page, table)
    with open_site(playwright, course, "", slow) as site_page:
        _measure_tasks(site_page, table)
