"""Four Adam runs of the network, here and in PyTorch, each on one thread. Needs torch.

PYTHONPATH=scripts .venv/bin/python -m benchmark.against_pytorch [ROUNDS]
"""

import sys
from importlib.util import find_spec
from statistics import median
from time import perf_counter

import numpy as np

import schedlab

TARGET = 8
AGREEMENT = 1e-9
CHECKS_COMPARED = 9  # to update 200; later, rounding takes the constant run its own way


def run_benchmark(rounds: int) -> None:
    """PyTorch is not timed on building its models, tensors and batches; schedlab is."""
    if find_spec("torch") is None:
        print("Not measured: PyTorch is not installed.")
        return
    from torch_twin import Twin, torch

    ours, theirs = [], []
    for _ in range(rounds + 1):
        started = perf_counter()
        runs = schedlab.compare(model="network", optimiser="adam")
        ours.append(perf_counter() - started)
        twins = [Twin(run) for run in runs]
        started = perf_counter()
        for twin in twins:
            twin.finish()
        theirs.append(perf_counter() - started)
    deviations = np.array([twin.compute_loss_errors() for twin in twins])
    deviation = deviations[:, :CHECKS_COMPARED].max()
    if not deviation <= AGREEMENT:
        raise SystemExit(f"The two sides' losses differ by {deviation:.2g}.")
    ours_s, torch_s = (
        median(ours[1:]),
        median(theirs[1:]),
    )  # the first round pays for imports
    print(f"| four Adam runs of 1,000 updates | schedlab | PyTorch {torch.__version__} | ratio |")
    print("| --- | --- | --- | --- |")
    print(
        f"| median | {1000 * ours_s:.0f} ms | {1000 * torch_s:.0f} ms | {torch_s / ours_s:.1f}× |"
    )
    ends = ", ".join(f"{run.id} {end:.1g}" for run, end in zip(runs, deviations[:, -1]))
    print(
        f"\nThe target is {TARGET}×. Early losses agree to {deviation:.1g}; final ones to: {ends}."
    )


if __name__ == "__main__":
    run_benchmark(int(sys.argv[1]) if sys.argv[1:] else 5)
