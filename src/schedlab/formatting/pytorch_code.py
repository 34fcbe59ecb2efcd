"""PyTorch code that makes the same updates as a precomputed schedule."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

from schedlab.optim.schedules import (
    ONE_CYCLE_INITIAL_FACTOR,
    ONE_CYCLE_WARMUP_FRACTION,
    SCHEDULES,
    ScheduleConfig,
)
from schedlab.training.settings import (
    CUSTOM_METHOD,
    METHOD_OPTIONS,
    RateFunction,
    Settings,
    create_settings,
    evaluate_rates,
    validate_warmup,
)
from schedlab.validation import ALLOWANCE, WARMUP, InputError

# Real training runs far longer than the lab allows.
STEP_COUNT_FIELD = ALLOWANCE._replace(low=5, high=10**12)
_WARMUP_FIELD = WARMUP._replace(high=10**12)
_MAX_TABLE_STEPS = 100_000

# LambdaLR computes each rate from the step and the group's initial rate, never from the previous
# rate, so neither the order of loading nor a group's own rate can make it drift.
_TEMPLATE = """\
{imports}import torch

{constants}
def lr_factor(t):
    t = min(t, steps - 1)  # hold the last rate
{formula}

class Scheduler(torch.optim.lr_scheduler.LambdaLR):
    def load_state_dict(self, state):  # also restore the rates
        super().load_state_dict(state)
        for i, lr in enumerate(self.get_last_lr()):
            self.optimizer.param_groups[i]["lr"] = lr

optimizer = torch.optim.{optimiser}
scheduler = Scheduler(optimizer, lr_factor)
# To resume, load the state_dict of model, optimizer and scheduler here.

for t in range(scheduler.last_epoch, steps):
    optimizer.zero_grad()
    compute_loss().backward()
{clipping}    optimizer.step()
    scheduler.step()
"""

_HALF_COSINE = "(1 + math.cos(math.pi * progress)) / 2"
_COSINE_DECAY = f"return floor + (1 - floor) * {_HALF_COSINE}"
# The body of lr_factor, by method. A schedule that is absent here is exported as a table.
_FORMULAS = {
    "constant": ["return 1.0"],
    "step": ["return 1.0 if t < steps / 2 else floor"],
    "cosine": ["progress = t / (steps - 1)", _COSINE_DECAY],
    "warmup-cosine": [
        "if t < warmup:",
        "    return (t + 1) / warmup",
        "progress = (t + 1 - warmup) / (steps - warmup)",
        _COSINE_DECAY,
    ],
    "linear": ["return floor + (1 - floor) * (1 - t / (steps - 1))"],
    "exponential": ["return floor ** (t / (steps - 1))"],
    "one-cycle": [
        f"top = {ONE_CYCLE_WARMUP_FRACTION} * steps - 1",
        "if t <= top:",
        f"    progress, end = 1 - t / top, {ONE_CYCLE_INITIAL_FACTOR}",
        "else:",
        "    progress, end = (t - top) / (steps - 1 - top), floor",
        f"return end + (1 - end) * {_HALF_COSINE}",
    ],
    "cosine-restarts": [
        "period = math.ceil(steps / 4)",
        "progress = t % period / period",
        _COSINE_DECAY,
    ],
    "warmup-stable-decay": [
        "decay = floor + (1 - floor) * (steps - 1 - t) / (steps // 5)",
        "return min((t + 1) / warmup, 1.0, decay)",
    ],
}


def format_pytorch_code(method: str | RateFunction, options: Mapping[str, Any]) -> str:
    """Return a PyTorch training loop that follows `method` with the settings in `options`.

    Raise InputError if a setting is invalid, or if `method` does not plan its rates in advance.
    """
    if isinstance(method, str) and method == CUSTOM_METHOD:
        settings = create_settings(method, options)
        rates = settings.planned_rates or ()
        return _format_table(settings, len(rates), (rate / settings.peak for rate in rates))
    options = dict(options)
    steps, warmup = options.pop("allowance", None), options.pop("warmup", None)
    settings = create_settings("constant" if callable(method) else method, options)
    if settings.planned_rates is None:
        raise InputError(f"{method} chooses its rates as it goes, so it has no declared plan.")
    steps = int(STEP_COUNT_FIELD.validate(settings.allowance if steps is None else steps))
    if callable(method):
        factors = (rate / settings.peak for rate in evaluate_rates(method, steps, settings.peak))
        return _format_table(settings, steps, factors)
    default_warmup = min(max(settings.configured_model.get_default_warmup(steps), 1), steps // 2)
    warmup = int(_WARMUP_FIELD.validate(default_warmup if warmup is None else warmup))
    validate_warmup(method, warmup, steps)
    config = ScheduleConfig(steps, warmup, settings.floor)
    if method not in _FORMULAS:
        lr_factor = SCHEDULES[method].lr_factor
        return _format_table(settings, steps, (lr_factor(t, config) for t in range(steps)))
    constants = {name: repr(getattr(config, name)) for name in METHOD_OPTIONS[method]}
    return _format_code(settings, steps, constants, _FORMULAS[method])


def _format_table(settings: Settings, steps: int, factors: Iterable[float]) -> str:
    """List each step's factor, since a function's source omits its closure and its globals."""
    if steps > _MAX_TABLE_STEPS:
        raise InputError(
            f"A custom schedule is exported as a table, so allowance must be at most "
            f"{_MAX_TABLE_STEPS:,}, not {steps:,}."
        )
    rows = textwrap.wrap(", ".join(map(repr, factors)), 84, break_on_hyphens=False)
    table = "".join(f"    {row}\n" for row in rows)
    return _format_code(settings, steps, {"factors": f"[\n{table}]"}, ["return factors[t]"])


def _format_code(
    settings: Settings, steps: int, constants: Mapping[str, str], formula: list[str]
) -> str:
    constants = {"steps": repr(steps), "peak": repr(settings.peak), **constants}
    optimiser, decay = settings.optimiser_config.optimiser, settings.weight_decay
    arguments = "model.parameters(), lr=peak"
    if decay or optimiser.decouples_weight_decay:  # AdamW's own default is not 0
        arguments += f", weight_decay={decay!r}"
    clip = f"    torch.nn.utils.clip_grad_norm_(model.parameters(), {settings.clip!r})\n"
    beta = settings.momentum
    return _TEMPLATE.format(
        imports="import math\n" if any("math." in line for line in formula) else "",
        constants="".join(f"{name} = {value}\n" for name, value in constants.items()),
        formula="\n".join(f"    {line}" for line in formula),
        optimiser=optimiser.pytorch_template.format(
            arguments=arguments, beta=beta, has_momentum=beta > 0
        ),
        clipping=clip if settings.clip else "",
    )
