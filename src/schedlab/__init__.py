"""schedlab: a lab for learning-rate schedules, early stopping and line search.

>>> import schedlab
>>> schedlab.run("cosine", peak=0.2).best.update
45
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from schedlab.analysis.diagnostics import dead_units, sharpness
    from schedlab.analysis.prediction import predict
    from schedlab.analysis.spectrum import spectrum, split_by_direction
    from schedlab.analysis.sweeps import many_draws, rate_map
    from schedlab.data.dataset import Dataset, Split
    from schedlab.data.user_data import own_dataset
    from schedlab.models.registry import generate
    from schedlab.models.test_functions import Bowl, Rosenbrock
    from schedlab.training.run import Run
    from schedlab.training.settings import Settings

    from .api import (
        compare,
        features,
        load,
        minimise,
        planned_rates,
        pytorch_snippet,
        range_test,
        read_csv,
        run,
        save,
        verify,
    )
    from .validation import InputError

# Names load on first use, so that the browser and the command line import only what they run.
_MODULE_BY_NAME = {
    **dict.fromkeys(("Dataset", "Split"), "data.dataset"),
    **dict.fromkeys(("dead_units", "sharpness"), "analysis.diagnostics"),
    **dict.fromkeys(("Bowl", "Rosenbrock"), "models.test_functions"),
    **dict.fromkeys(("spectrum", "split_by_direction"), "analysis.spectrum"),
    **dict.fromkeys(("many_draws", "rate_map"), "analysis.sweeps"),
    "InputError": "validation",
    "Run": "training.run",
    "Settings": "training.settings",
    "generate": "models.registry",
    "own_dataset": "data.user_data",
    "predict": "analysis.prediction",
}

__all__ = [
    "Bowl",
    "Dataset",
    "InputError",
    "Rosenbrock",
    "Run",
    "Settings",
    "Split",
    "compare",
    "dead_units",
    "features",
    "generate",
    "load",
    "many_draws",
    "minimise",
    "own_dataset",
    "planned_rates",
    "predict",
    "pytorch_snippet",
    "range_test",
    "rate_map",
    "read_csv",
    "run",
    "save",
    "sharpness",
    "spectrum",
    "split_by_direction",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'schedlab' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_BY_NAME.get(name, 'api')}", __name__), name)


def __dir__() -> list[str]:
    return __all__
