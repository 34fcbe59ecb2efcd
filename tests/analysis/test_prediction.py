import copy
import pickle
from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas
import pytest
from support import (
    make_measurements,
)

import schedlab
from schedlab import (
    InputError,
)

OPTIONS = {"peak": 0.5, "allowance": 3000}
DAYS = [date(2024, 1, 1) + timedelta(days) for days in range(60)]


@pytest.fixture(scope="module")
def line_run():
    x = np.arange(100, 200)
    return schedlab.run("constant", data=schedlab.own_dataset(x, 3 * x + 1000), **OPTIONS)


def test_all_weight_sources_use_data_units(line_run):
    average = 0.5 * (line_run.best.weights + line_run.weights)
    sources = [
        line_run,
        line_run.best,
        line_run.weights,
        line_run.best.weights,
        line_run.weights.copy(),
        average,
    ]
    for weights in [*sources, line_run.last_update().after]:
        assert schedlab.predict(weights, 120) == pytest.approx(1360)
    assert schedlab.predict(line_run, [[120], [150.5]]) == pytest.approx(
        np.array([[1360], [1451.5]])
    )
    assert schedlab.predict(line_run.checks[0], 120) == line_run.dataset.source["y_offset"]


def test_units_survive_save_load_pickle_and_copy(line_run, tmp_path):
    schedlab.save(line_run, tmp_path / "history.json")
    (loaded,) = schedlab.load(tmp_path / "history.json")
    for run in (loaded, pickle.loads(pickle.dumps(line_run)), copy.deepcopy(line_run)):
        for weights in (run.weights, run.best.weights, run.checks[-2].weights):
            assert schedlab.predict(weights, 120) == pytest.approx(1360)


def test_predictions_reproduce_loss():
    x, y = map(np.array, make_measurements(40))
    is_dev = np.arange(40) % 4 == 0
    settings = schedlab.Settings("cosine", optimiser="adam", weight_decay=0.1)
    run = schedlab.Run(settings, schedlab.own_dataset(x, y, is_dev))
    run.advance(7)
    errors = schedlab.predict(run.weights, x[is_dev]) - y[is_dev]
    assert np.mean(errors**2) == pytest.approx(run.dataset.dev.loss.value(run.weights))


def test_plain_list_predicts_in_scaled_units(line_run):
    errors = (
        schedlab.predict(list(line_run.weights), line_run.dataset.dev.x) - line_run.dataset.dev.y
    )
    assert errors == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("origin", ["csv", "dates", "pandas"])
def test_date_inputs(origin, tmp_path):
    y = [500 + 2 * index for index in range(60)]
    if origin == "csv":
        path = tmp_path / "sales.csv"
        path.write_text("day,sales\n" + "".join(f"{a},{b}\n" for a, b in zip(DAYS, y)))
        data = schedlab.read_csv(path)
    else:
        data = schedlab.own_dataset(DAYS if origin == "dates" else pandas.to_datetime(DAYS), y)
    schedlab.save(schedlab.run("constant", data=data, **OPTIONS), tmp_path / "history.json")
    (run,) = schedlab.load(tmp_path / "history.json")
    text = "2024-01-11"
    for x in (text, DAYS[10], np.datetime64(text, "ns"), pandas.Timestamp(text)):
        assert schedlab.predict(run.weights, x) == pytest.approx(520)
    assert schedlab.predict(run, datetime(2024, 1, 11, 12, tzinfo=UTC)) == pytest.approx(521)
    for x in (DAYS, [str(day) for day in DAYS], pandas.Series(pandas.to_datetime(DAYS))):
        assert schedlab.predict(run, x) == pytest.approx(y)
    with pytest.raises(InputError, match=r"x must be a date .* not 2024"):
        schedlab.predict(run, 2024)


@pytest.mark.parametrize("x", [DAYS[0], DAYS, np.array(DAYS, dtype="datetime64[D]")])
def test_date_is_rejected_for_numeric_data(line_run, x):
    with pytest.raises(InputError, match=r"x must be .*2024"):
        schedlab.predict(line_run, x)
