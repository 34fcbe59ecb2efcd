"""Run the exported code, and compare its rates and weights with the lab's. Not in CI: needs torch.

.venv/bin/pip install torch && .venv/bin/python scripts/check_pytorch.py
"""

import io
import pickle
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from torch_twin import Twin, torch

import schedlab
from schedlab.handlers.guided.snippets import get_pytorch_code
from schedlab.handlers.recipe import get_recipe_code
from schedlab.models.registry import MODEL_REGISTRY
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import SCHEDULES, ScheduleConfig

TOLERANCE = 1e-9
MAX_STEPS = 12_000  # of a longer plan, only the start is run
GROUP_FACTOR = 0.01  # the second parameter group's rate, which is below the first one's floor
OTHER_WIDTHS = [{"model": "network", "width": width} for width in (8, 40)]
RECIPE_PAGE = Path(__file__).parent.parent / "web" / "lesson" / "recipe.md"

Errors = Iterator[tuple[str, float]]


class StepLimitReached(Exception):
    pass


def record_rates(snippet: str) -> list[float]:
    """Return the rate of each step that `snippet` makes, up to MAX_STEPS."""
    rates: list[float] = []
    model = torch.nn.Linear(1, 1)

    def compute_loss() -> Any:
        if len(rates) == MAX_STEPS:
            raise StepLimitReached
        rates.append(namespace["optimizer"].param_groups[0]["lr"])
        return 0 * model.weight.sum()

    namespace: dict[str, Any] = {"model": model, "compute_loss": compute_loss}
    with suppress(StepLimitReached):
        exec(snippet, namespace)
    return rates


def measure_rate_errors() -> Errors:
    """Yield each schedule's largest error, as a fraction of the peak."""
    floors = (0.0, 0.1, 0.37, 1.0)
    configs = [
        *product((5, 6, 7, 10, 19), (1, 2), floors),
        *product((20, 33, 200), (1, 2, 10), floors),
        *product((2001,), (10,), floors),
        (12_000, 6000, 0.1),
        (10**12, 7000, 0.1),
    ]
    for (method, schedule), (steps, warmup, floor) in product(SCHEDULES.items(), configs):
        if method == "exponential" and floor == 0:
            continue
        peak = 1.37 if steps % 2 else 0.2
        options = {"peak": peak, "allowance": steps, "warmup": warmup, "floor": floor}
        actual = record_rates(schedlab.pytorch_snippet(method, **options))
        config = ScheduleConfig(steps, warmup, floor)
        expected = [schedule.lr_factor(t, config) for t in range(min(steps, MAX_STEPS))]
        error = max(
            abs(rate / peak - factor) for rate, factor in zip(actual, expected, strict=True)
        )
        yield f"{method} with {options}", error


def measure_training_errors() -> Errors:
    """Yield the largest error in the final weights and the checked losses, over 100 updates."""
    models: Any = [*({"model": name} for name in MODEL_REGISTRY), *OTHER_WIDTHS]
    for model, optimiser, clip, decay, batch_size, beta in product(
        models, OPTIMISERS, (0, 0.5), (0, 0.05), (0, 5), (0.9, 0)
    ):
        options: dict[str, Any] = {**model, "optimiser": optimiser, "momentum": beta}
        options |= {"clip": clip, "weight_decay": decay, "batch_size": batch_size}
        run = schedlab.run("warmup-cosine", peak=0.02, allowance=100, **options)
        yield str(options), Twin(run).finish().compute_max_error()


class Export(NamedTuple):
    """Exported code, and the lab's rates for the same settings."""

    name: str
    code: str
    rates: list[float]


def list_exports() -> Iterator[Export]:
    """Yield the code from the API, Experiment and the Recipe."""

    def get_rates(method: Any, **options: Any) -> list[float]:
        return list(schedlab.planned_rates(method, **options) or ())

    def decay_inversely(t: int, allowance: int, peak: float) -> float:
        return peak / (1 + t)

    for method, optimiser in product(SCHEDULES, ("sgd", "adam")):
        recipe: Any = {"method": method, "optimiser": optimiser, "peak": 0.02}
        options: Any = {"optimiser": optimiser, "peak": 0.02, "allowance": 60, "warmup": 6}
        name, rates = f"{method}, {optimiser}", get_rates(method, **options)
        yield Export(f"API, {name}", schedlab.pytorch_snippet(method, **options), rates)
        yield Export(f"Experiment, {name}", get_pytorch_code(method, options), rates)
        yield Export(f"Recipe, {name}", get_recipe_code(recipe, steps=60), rates)
    rates = get_rates(decay_inversely, allowance=60)
    yield Export("API, a function", schedlab.pytorch_snippet(decay_inversely, allowance=60), rates)
    (listing,) = re.findall(r"```python\n(.*?)```", RECIPE_PAGE.read_text("utf-8"), re.DOTALL)
    rates = get_rates("warmup-cosine", peak=0.001, allowance=1000, warmup=100)
    yield Export("Recipe without scripts", listing, rates)


class Script:
    """Exported code as a user's module with two parameter groups, run up to its loop."""

    def __init__(self, code: str, before_scheduler: Callable[[Any], None] | None = None) -> None:
        second = f"dict(params=[model.bias], lr={GROUP_FACTOR} * peak)"
        groups = f"[dict(params=[model.weight]), {second}]"
        code = code.replace("model.parameters(), lr=peak", f"{groups}, lr=peak")
        setup, scheduler, self.loop = re.split(r"(?m)^(?=scheduler = |for t in )", code)
        self.rates: list[list[float]] = []
        self.module: Any = ModuleType("exported")
        sys.modules["exported"] = self.module  # pickle looks up the class and the function here
        vars(self.module).update(model=torch.nn.Linear(1, 1), compute_loss=self._compute_loss)
        exec(setup, vars(self.module))
        if before_scheduler:
            before_scheduler(self.module.optimizer)
        exec(scheduler, vars(self.module))

    def _compute_loss(self) -> Any:
        self.rates.append([group["lr"] for group in self.module.optimizer.param_groups])
        return 0 * self.module.model(torch.ones(1)).sum()

    def run_steps(self, count: int) -> Script:
        """Make `count` steps outside the exported loop, and return the script."""
        for _ in range(count):
            self._compute_loss().backward()
            self.module.optimizer.step()
            self.module.scheduler.step()
        return self

    def run_loop(self) -> Script:
        """Execute the exported loop, and return the script."""
        exec(self.loop, vars(self.module))
        return self

    def save_state(self, name: str) -> Any:
        """Return the state_dict of `name`, after a round trip through torch.save."""
        file = io.BytesIO()
        torch.save(getattr(self.module, name).state_dict(), file)
        return torch.load(io.BytesIO(file.getvalue()), weights_only=True)

    def measure_error(self, expected: list[float]) -> float:
        """Return the largest error in either group's rate, relative to the highest `expected`."""
        pairs = zip(self.rates, expected, strict=True)
        errors = (max(abs(a - rate), abs(b / GROUP_FACTOR - rate)) for (a, b), rate in pairs)
        return max(errors) / max(expected)


def resume_scripts(code: str, step: int) -> Iterator[tuple[str, Script]]:
    """Yield `code`, saved after `step` steps and restored in each supported way."""
    saved = Script(code).run_steps(step)
    saved.rates.clear()
    states = {name: saved.save_state(name) for name in ("optimizer", "scheduler")}
    saved.module.scheduler = pickle.loads(pickle.dumps(saved.module.scheduler))
    saved.module.optimizer = saved.module.scheduler.optimizer
    yield "pickled", saved
    for names in (("optimizer", "scheduler"), ("scheduler", "optimizer"), ("scheduler",)):
        script = Script(code)
        for name in names:
            getattr(script.module, name).load_state_dict(states[name])
        yield f"load {' then '.join(names)}", script

    def load_optimizer(optimizer: Any) -> None:
        optimizer.load_state_dict(states["optimizer"])

    script = Script(code, load_optimizer)
    script.module.scheduler.load_state_dict(states["scheduler"])
    yield "load optimizer, then build and load scheduler", script
    # An optimiser's state has no position in the schedule, so the user supplies it.
    code = code.replace("lr_factor)", f"lr_factor, last_epoch={step} - 1)")
    yield "load only optimizer", Script(code, load_optimizer)


def measure_resume_errors() -> Errors:
    """Yield the error in both groups' rates past the last step, and after each kind of resume."""
    for name, code, rates in list_exports():
        steps = len(rates)
        script = Script(code).run_loop().run_steps(2 * steps)
        yield f"{name}, past the end", script.measure_error(rates + rates[-1:] * 2 * steps)
        for step in (3, steps * 9 // 10, steps + 5):
            for kind, script in resume_scripts(code, step):
                error = script.run_loop().run_steps(5).measure_error(rates[step:] + rates[-1:] * 5)
                yield f"{name}, at step {step}, {kind}", error


CHECKS = {
    "schedules": measure_rate_errors,
    "overruns and resumes": measure_resume_errors,
    "training runs": measure_training_errors,
}
for subject, measure in CHECKS.items():
    errors = dict(measure())
    for case, error in errors.items():
        if not error <= TOLERANCE:
            raise SystemExit(f"{case} differs by {error:.2g}")
    print(
        f"PyTorch {torch.__version__}: {len(errors)} {subject} agree to {max(errors.values()):.1g}"
    )
