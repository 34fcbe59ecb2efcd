"""The limits, defaults and labels that the build gives the page, for use before Python starts."""

from typing import Any

from schedlab import validation as fields
from schedlab.course import challenge_rules as rules
from schedlab.course.challenge.causes import CAUSES
from schedlab.course.chapters import CHAPTERS
from schedlab.course.config import GUIDED_METHODS, Course
from schedlab.course.exercises.registry import EXERCISES
from schedlab.course.figures.specs import FIGURES, FigureSpec
from schedlab.course.public_config import to_public_course
from schedlab.data.csv_dataset import CSV_TOO_LARGE, MAX_CSV_BYTES
from schedlab.data.csv_reader import NOT_UTF8
from schedlab.data.synthetic import GENERATORS
from schedlab.formatting.series_styles import SERIES_STYLES
from schedlab.formatting.summaries import CHECKPOINT_NAME
from schedlab.handlers.guided.comparisons import MAX_CHAPTER_RUNS
from schedlab.handlers.line_search.surfaces import SURFACE_UPDATES, SURFACES, Surface
from schedlab.handlers.optimisers.momentum_map import MOMENTUM_OPTIMISERS
from schedlab.handlers.optimisers.trajectories import (
    OPTIMISER_MOMENTUM,
    OPTIMISER_RATE,
    OPTIMISER_UPDATES,
)
from schedlab.history.constants import HISTORY_TOO_LARGE, MAX_HISTORY_BYTES
from schedlab.history.revisions import EDITABLE_SECTIONS
from schedlab.history.serialise import make_empty_history
from schedlab.models.linear import FEATURE_NAMES
from schedlab.models.registry import get_model
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.optim.schedules import DEFAULT_SCHEDULES
from schedlab.training.settings import (
    METHOD_LABELS,
    METHOD_OPTIONS,
    PLATEAU_METHOD,
    SETTING_FIELDS,
    Settings,
)
from schedlab.validation import NumberField

from .recipe import RECIPE_STEP_COUNT, WARMUP_FRACTION

_CUSTOM_SCHEDULE_STARTER = '''import math

def rate(t, allowance, peak):
    """The rate at zero-based update t."""
    return peak / math.sqrt(1 + t / 10)
'''
# Not 0.2, whose half is exactly the optimal rate across the bowl and would favour backtracking.
START_RATE = 0.23
# What the page's menus offer. Registering another model, optimiser or method does not add it here.
_MODEL_NAMES = ("linear", "network")
_OPTIMISER_NAMES = ("sgd", "momentum", "nesterov", "adam")
_SCHEDULE_NAMES = (
    *DEFAULT_SCHEDULES,
    "linear",
    "exponential",
    "one-cycle",
    "cosine-restarts",
    "warmup-stable-decay",
)
_LINE_SEARCH_NAMES = ("exact", "bisection", "backtracking", "interpolation")
_FIELDS = {
    "guided_peak": fields.GUIDED_PEAK,
    "guided_allowance": fields.GUIDED_ALLOWANCE,
    **SETTING_FIELDS,
    "seed": fields.SEED,
    "noise": fields.NOISE,
    "start_rate": fields.PEAK._replace(label="Starting rate", default=START_RATE),
    "fixed_rate": fields.PEAK._replace(label="Fixed rate"),
    "recipe_steps": RECIPE_STEP_COUNT,
    "recipe_warmup": WARMUP_FRACTION,
    "optimiser_rate": OPTIMISER_RATE,
    "optimiser_momentum": OPTIMISER_MOMENTUM,
    "optimiser_updates": OPTIMISER_UPDATES,
    **{f"challenge_{name}": field for name, field in rules.FIELDS.items()},
}


def _serialise_field(field: NumberField) -> dict[str, Any]:
    return {**field._asdict(), "pattern": field.pattern, "requirement": field.requirement}


def _serialise_model(name: str) -> dict[str, Any]:
    model = get_model(name)
    return {
        "label": model.label,
        "allowance": model.default_allowance,
        "warmup": model.get_default_warmup(model.default_allowance),
        "batch_size": model.default_batch_size,
        "noise": GENERATORS[model.generator].default_noise,
        "check_every": model.check_interval,
        "own_data": model.input_size == 1,
    }


def _serialise_surface(surface: Surface) -> dict[str, Any]:
    values = surface._asdict()
    del values["objective"], values["levels"]
    return {**values, "a": _serialise_field(surface.a), "b": _serialise_field(surface.b)}


def _serialise_figure(spec: FigureSpec) -> dict[str, Any]:
    return {
        "id": spec.id,
        "title": spec.title,
        "question": spec.question,
        "view": spec.view,
        "choices": [{"id": name, "label": label} for name, label in spec.choices.items()],
        "controls": [
            {"name": name, **_serialise_field(each)} for name, each in spec.controls.items()
        ],
        "styles": {run.id: run.style for run in spec.runs if run.style},
    }


def build_manifest() -> dict[str, Any]:
    """Return the contents of the page's manifest.json."""
    return {
        "fields": {name: _serialise_field(field) for name, field in _FIELDS.items()},
        "defaults": {name: getattr(Settings, name) for name in ("model", "optimiser", "doubling")},
        "labels": METHOD_LABELS,
        "series_styles": {name: style._asdict() for name, style in SERIES_STYLES.items()},
        "standard_schedules": DEFAULT_SCHEDULES,
        "precomputed_schedules": _SCHEDULE_NAMES,
        "plans": [*_SCHEDULE_NAMES, PLATEAU_METHOD],
        "searches": _LINE_SEARCH_NAMES,
        "options": METHOD_OPTIONS,
        "optimisers": {
            name: {"label": each.label, "uses_momentum": each.buffer_count > 0}
            for name, each in OPTIMISERS.items()
            if name in _OPTIMISER_NAMES
        },
        "models": {name: _serialise_model(name) for name in _MODEL_NAMES},
        "momentum_optimisers": MOMENTUM_OPTIMISERS,
        "figures": [_serialise_figure(spec) for spec in FIGURES.values()],
        "challenge": {
            "budget": rules.UPDATE_BUDGET,
            "updates": rules.RECIPE_UPDATES,
            "optimisers": rules.ALLOWED_OPTIMISERS,
            "schedules": rules.ALLOWED_SCHEDULES,
            "default_recipe": rules.DEFAULT_RECIPE,
            "causes": {name: cause.label for name, cause in CAUSES.items()},
            "bands": [band._asdict() for band in rules.BANDS],
        },
        "guided_methods": GUIDED_METHODS,
        "features": FEATURE_NAMES,
        "chapters": [chapter._asdict() for chapter in CHAPTERS],
        "chapter_runs": MAX_CHAPTER_RUNS,
        "empty_history": make_empty_history(),
        "editable_sections": EDITABLE_SECTIONS,
        "checkpoint_name": CHECKPOINT_NAME,
        "file_limits": {
            "history": {"bytes": MAX_HISTORY_BYTES, "message": HISTORY_TOO_LARGE},
            "data": {"bytes": MAX_CSV_BYTES, "message": CSV_TOO_LARGE},
        },
        "not_utf8": NOT_UTF8,
        "surface_updates": SURFACE_UPDATES,
        "surfaces": {name: _serialise_surface(surface) for name, surface in SURFACES.items()},
        "editor": {
            "rate": {"label": "Your schedule", "starter": _CUSTOM_SCHEDULE_STARTER},
            **{
                name: {"label": each.label, "starter": each.starter_code}
                for name, each in EXERCISES.items()
            },
        },
        "course": to_public_course(Course()),
    }
