"""The public functions, given wrong types and control characters."""

import re
from contextlib import suppress

import matplotlib
import numpy as np
import pandas
import pytest
from support import make_csv_text

import schedlab
from schedlab import InputError

RUN = schedlab.run("cosine", allowance=20)
NETWORK = schedlab.run("cosine", model="network", allowance=20, peak=0.01)
SPLIT = schedlab.Split((0.0, 1.0), (1.0, 2.0))
X, Y = [1, 2, 3, 4, 5], [2, 3, 5, 4, 9]
INVALID_VALUES = [
    *(None, 10, float("nan"), 10**400, np.complex128(1j), True, "abc", "a\0", b"x", object()),
    *([], ["a", "b"], [None] * 5, [[1], [1, 2]], {"a": 1}, {1, 2}, lambda: 1, schedlab.Bowl),
    *(np.array(1.0), np.array([0.1, 0.2]), np.ones((5, 2)), pandas.DataFrame({"a": X}), pandas.NA),
    *(RUN, RUN.dataset),
]
SHORT = {"allowance": 20}
SETTINGS = {name: getattr(RUN.settings, name) for name in schedlab.Settings.__annotations__}
VALID_ARGUMENTS = {
    "Dataset": {"train": SPLIT, "dev": SPLIT, "tolerance": 0.1, "source": {}},
    "Run": {"settings": RUN.settings, "dataset": RUN.dataset},
    "Settings": SETTINGS,
    "Split": {"x": SPLIT.x, "y": SPLIT.y},
    "compare": {"methods": "cosine", "data": None, "optimiser": "sgd", **SHORT},
    "dead_units": {"run": NETWORK, "weights": NETWORK.weights},
    "features": {"x": 1},
    "generate": {"seed": 1, "noise": 0.1, "model": "linear"},
    "load": {"path": "history.json"},
    "many_draws": {"seeds": [1], "methods": "cosine", "peak": 0.1, "noise": 0.1, **SHORT},
    "minimise": {"objective": schedlab.Bowl(), "start": [1, 1], "method": "bisection", **SHORT},
    "own_dataset": {"x": X, "y": Y, "is_dev": None, "seed": 1, "name": "mine"},
    "planned_rates": {"method": "cosine", **SHORT},
    "predict": {"weights": RUN.weights, "x": 0.1},
    "pytorch_snippet": {"method": "warmup-cosine", "warmup": 2, **SHORT},
    "range_test": {
        "data": None,
        "low": 0.01,
        "high": 1,
        "model": "linear",
        "start_seed": 1,
        "batch_seed": 1,
        **SHORT,
    },
    "rate_map": {"peaks": [0.1], "methods": "cosine", "data": None, **SHORT},
    "read_csv": {"path": "data.csv", "seed": 1, "x": "x", "y": "y"},
    "run": {"method": "cosine", "data": None, "seed": 1, **SHORT},
    "save": {"runs": RUN, "path": "new.json"},
    "sharpness": {"run": NETWORK, "weights": NETWORK.weights},
    "spectrum": {"data": RUN.dataset},
    "split_by_direction": {"run": RUN},
    "verify": {"path": "history.json"},
}


@pytest.mark.parametrize("name", sorted({*schedlab.__all__} - {"Bowl", "Rosenbrock", "InputError"}))
def test_wrong_type_raises_only_input_error(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data.csv").write_text(make_csv_text(9))
    schedlab.save(RUN, "history.json")
    function, arguments = getattr(schedlab, name), VALID_ARGUMENTS[name]
    function(**arguments)
    for parameter in arguments:
        with pytest.raises(InputError):
            function(**{**arguments, parameter: object()})
        for value in INVALID_VALUES:
            with suppress(InputError):
                function(**{**arguments, parameter: value})


@pytest.mark.parametrize(
    ("call", "parameter", "value"),
    [
        (lambda: schedlab.many_draws(10), "seeds", "10"),
        (lambda: schedlab.rate_map("12"), "peaks", "'12'"),
        (lambda: schedlab.spectrum(RUN), "data", "<Run cosine"),
        (lambda: schedlab.features(np.array([1, 2])), "x", "array([1, 2])"),
        (lambda: schedlab.run(np.array([1, 2])), "method", "array([1, 2])"),
        (lambda: schedlab.run(lambda t: 0.1), "method", "<lambda>"),
        (lambda: schedlab.compare({"step": {"peak": 1}}), "methods", "{'step'"),
        (lambda: schedlab.own_dataset(dict(zip(X, Y)), Y), "x", "{1: 2"),
        (lambda: schedlab.own_dataset(X, set(Y)), "y", "{2, 3"),
        (lambda: schedlab.own_dataset(X, [1, 2, None, 4, 5]), "y[2]", "None"),
        (lambda: schedlab.own_dataset(X, Y, [0, 0, 0, 1, np.nan]), "is_dev[4]", "nan"),
        (lambda: schedlab.own_dataset(X, Y, ["train"] * 5), "is_dev[0]", "'train'"),
        (lambda: schedlab.minimise(schedlab.Bowl(), "12", "step"), "start", "'12'"),
        (lambda: schedlab.save("history.json", RUN), "runs", "'history.json'"),
        (lambda: SPLIT.loss.value([0, 0]), "weights", "[0, 0]"),
    ],
)
def test_error_names_parameter_and_value(call, parameter, value):
    with pytest.raises(InputError, match=f"{re.escape(parameter)} .*{re.escape(value)}"):
        call()


def test_type_error_inside_a_rate_function_propagates():
    with pytest.raises(TypeError, match="unsupported operand"):
        schedlab.run(lambda t, allowance, peak: peak + None)


def test_numpy_booleans_are_accepted():
    assert schedlab.run("backtracking", doubling=np.False_).settings.doubling is False
    flags = [False, True, False, False, True]
    expected = schedlab.own_dataset(X, Y, flags)
    assert len(expected.dev.y) == 2
    for is_dev in (np.array(flags), pandas.Series(flags), np.array(flags, dtype=float)):
        assert schedlab.own_dataset(X, Y, is_dev) == expected


ESCAPED_NAMES = {
    "a\x1b[2J\nb\0": r"a\x1b[2J\nb\x00",
    "a\ud800b": r"a\ud800b",
    "José\u00a0M": "José\u00a0M",
}


@pytest.mark.parametrize(
    ("name", "escaped"), ESCAPED_NAMES.items(), ids=["control", "surrogate", "ordinary"]
)
def test_names_are_escaped_for_display_and_saved_exactly(name, escaped, tmp_path):
    data = schedlab.own_dataset(X, Y, name=name)
    runs = schedlab.compare([{"method": "cosine", "name": name}, "step"], data=data)
    schedlab.save(runs, tmp_path / "history.json")
    assert schedlab.verify(tmp_path / "history.json") is None
    loaded = schedlab.load(tmp_path / "history.json")
    assert (loaded[0].settings.name, loaded[0].dataset.source["name"]) == (name, name)

    heading, header, row = repr(loaded).splitlines()[:3]
    assert heading.endswith(escaped) and row.startswith(escaped) and len(row) == len(header)
    assert f"<td>{escaped}</td>".encode() in loaded._repr_html_().encode()
    assert pandas.DataFrame(loaded)["name"][0] == escaped


def test_names_are_escaped_in_plots(tmp_path):
    entries = [{"method": "cosine", "name": name} for name in ESCAPED_NAMES]
    data = schedlab.own_dataset(X, Y, name="".join(ESCAPED_NAMES))
    matplotlib.use("agg")
    figure = schedlab.compare(entries, data=data, **SHORT).plot()
    figure.savefig(tmp_path / "plot.svg")
    assert figure.axes[2].get_legend_handles_labels()[1][:3] == list(ESCAPED_NAMES.values())
    matplotlib.pyplot.close(figure)
