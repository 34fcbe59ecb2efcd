"""Four runs of the network in the lab's own worker, and in TensorFlow.js in the same page."""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from browsers import launch_chromium
from build_site import ROOT, find_program
from playwright.sync_api import Playwright

import schedlab
from schedlab.history.serialise import make_empty_history
from schedlab.models.mlp import DEFAULT_MLP

from .host import list_site_files, serve_files

DIRECTORY = Path(__file__).parent / "tensorflow"
PEAKS = {"sgd": 0.2, "adam": 0.01}
AGREEMENT = 1e-3  # TensorFlow.js has only single precision
CHECKS_COMPARED = 3  # to update 50


def list_files() -> dict[str, Path]:
    subprocess.run(
        [find_program("npm"), "ci", "--silent", "--ignore-scripts"], cwd=DIRECTORY, check=True
    )
    built = DIRECTORY.glob("node_modules/@tensorflow/*/dist/*")
    comlink = ROOT / "node_modules" / "comlink" / "dist" / "esm" / "comlink.mjs"
    selected = (path for path in built if path.name.endswith((".min.js", ".wasm")))
    own = (DIRECTORY / "index.html", DIRECTORY / "rival.js")
    return {**list_site_files(), **{path.name: path for path in (*selected, comlink, *own)}}


def create_tensorflow_job(runs: Sequence[schedlab.Run]) -> str:
    """The same start, data, batches and rates."""
    first = runs[0]
    matrices = DEFAULT_MLP.split_layers(np.array(first.checks[0].weights))
    start = [part.tolist() for matrix in matrices for part in (matrix[:-1], matrix[-1])]
    shared = {
        "start": start,
        "optimiser": first.settings.optimiser,
        "every": first.model.check_interval,
    }
    splits = (first.dataset.train, first.dataset.dev)
    return json.dumps(
        {
            "runs": [{**shared, "rates": run.rates} for run in runs],
            "splits": [(split.x, [[y] for y in split.y]) for split in splits],
            "order": [first.sampler.get_indices(t) for t in range(first.updates)],
        }
    )


def create_lab_request(runs: Sequence[schedlab.Run], settings: dict[str, Any]) -> dict[str, Any]:
    return {
        "methods": [run.settings.method for run in runs],
        "settings": settings,
        "data": {"seed": runs[0].dataset.source["seed"]},
        "usage_context": {"budget": make_empty_history()["budget"], "sitting": ""},
    }


def run_benchmark(playwright: Playwright, rounds: int) -> None:
    """The lab is timed on a whole request; TensorFlow.js not on making tensors and batches."""
    site = list_files()
    addresses = [
        next(name for name in site if name.startswith(start) and name.endswith(end))
        for start, end in (("assets/worker-", ".js"), ("assets/numpy-", ".bin"))
    ]
    print("| four runs of 1,000 updates | TensorFlow.js | schedlab | ratio |\n|---|---|---|---|")
    with serve_files(site) as host, launch_chromium(playwright) as browser:
        page = browser.new_page()
        page.goto(host.url)
        page.evaluate("(addresses) => startLab(...addresses)", addresses)
        for optimiser, peak in PEAKS.items():
            settings: dict[str, Any] = {"model": "network", "optimiser": optimiser, "peak": peak}
            runs = schedlab.compare(**settings)
            job, request = create_tensorflow_job(runs), create_lab_request(runs, settings)
            times = []
            for _ in range(rounds + 1):
                theirs = page.evaluate("(job) => inRival(job)", job)
                ours = page.evaluate("(request) => inLab(request)", request)
                gaps = np.subtract(theirs["losses"], ours["losses"])[:, :CHECKS_COMPARED]
                assert theirs["simd"] and np.abs(gaps).max() < AGREEMENT, gaps
                times.append((theirs["time"], ours["time"]))
            tf_ms, lab_ms = map(median, zip(*times[1:]))  # the first round pays for compiling
            print(f"| {optimiser} | {tf_ms:,.0f} ms | {lab_ms:,.0f} ms | {tf_ms / lab_ms:.1f}× |")
