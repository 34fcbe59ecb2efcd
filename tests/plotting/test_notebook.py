import re
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas
import pytest
from support import SAMPLE_V1

import schedlab
from schedlab import InputError
from schedlab.formatting.series_styles import SERIES_STYLES
from schedlab.optim.optimisers import OPTIMISERS
from schedlab.plotting.curves import COLOURS, MARKERS
from schedlab.training.settings import METHOD_LABELS


def slow(t, allowance, peak):
    return peak / 100


def steady(t, allowance, peak):
    return peak


def test_data_frame_has_one_row_per_run():
    runs = schedlab.compare(["cosine", "step"], optimiser=["sgd", "adam"], peak=0.05)
    frame = pandas.DataFrame(runs)
    assert frame["id"].tolist() == ["cosine", "cosine-2", "step", "step-2"]
    assert frame["optimiser"].tolist() == ["sgd", "adam"] * 2
    assert frame["dev_loss"].tolist() == [run.checks[-1].dev_loss for run in runs]
    assert pandas.DataFrame(runs[:1] + runs[3:]).shape[0] == 2
    assert len(pandas.DataFrame(schedlab.load(SAMPLE_V1))) == 12


def test_html_table_labels_and_escapes_names():
    entries = [{"method": "cosine", "peak": 0.1}, {"method": steady, "name": "<b>mine"}]
    page = ElementTree.fromstring(f"<div>{schedlab.compare(entries)._repr_html_()}</div>")
    assert [row[0].text for row in page.iter("tr")] == [
        "Method",
        "Cosine (peak 0.1)",
        "<b>mine (peak 0.2)",
    ]
    assert page.find("table/caption").text == "allowance 200, stopping off, data seed 18"


def test_one_of_two_custom_schedules_leads():
    assert "At the end, steady leads." in repr(schedlab.compare([slow, steady]))
    nameless = schedlab.compare([lambda t, a, peak: peak / 100, lambda t, a, peak: peak])
    assert "At the end, Your schedule 2 leads." in repr(nameless)


def test_diverged_run_never_leads():
    assert "At the end, no run leads" in repr(schedlab.compare(peak=5))
    assert "leads" not in repr(schedlab.compare("constant"))


def test_large_loss_ratio_is_not_near_tie():
    x = np.linspace(0, 100, 80).tolist()
    data = schedlab.own_dataset(x, [1000 + 30 * each for each in x])
    entries = [{"method": "constant", "peak": peak} for peak in (0.3, 0.35)]
    runs = schedlab.compare(entries, data=data)
    worse, better = (run.checks[-1].dev_loss for run in runs)
    assert 1.2 * better < worse < better + data.tolerance
    assert repr(runs).endswith("At the end, Constant (peak 0.35) leads.")


@pytest.mark.parametrize("model", ["linear", "network"])
def test_plot_draws_rates_and_losses(model):
    matplotlib.use("agg")
    runs = schedlab.compare("cosine", model=model, optimiser=["sgd", "adam"], peak=0.01)
    figure = runs.plot()
    figure.draw_without_rendering()
    rate, _, dev, _ = figure.axes
    assert list(rate.lines[0].get_ydata()) == runs[0].rates
    curves, labels = dev.get_legend_handles_labels()
    assert labels == ["Cosine (SGD)", "Cosine (Adam)"]
    assert list(curves[1].get_ydata()) == [check.dev_loss for check in runs[1].checks]
    assert curves[0].get_color() != curves[1].get_color()
    matplotlib.pyplot.close(figure)


def test_every_method_and_optimiser_has_drawable_style():
    assert SERIES_STYLES.keys() == {*METHOD_LABELS, *OPTIMISERS}
    assert {style.colour for style in SERIES_STYLES.values()} == COLOURS.keys()
    assert {style.shape for style in SERIES_STYLES.values()} == MARKERS.keys()


def test_predict_accepts_arrays():
    line = schedlab.run("cosine")
    x = np.array(line.dataset.dev.x)
    errors = schedlab.predict(line.weights, x) - line.dataset.dev.y
    assert np.mean(errors**2) == pytest.approx(line.checks[-1].dev_loss)
    assert schedlab.predict(line.weights, pandas.Series(x))[0] == schedlab.predict(
        line.weights, x[0]
    )
    assert schedlab.predict(line.weights, np.zeros((2, 3))).shape == (2, 3)
    assert schedlab.predict(line.weights, []).shape == (0,)

    network = schedlab.run("cosine", model="network", allowance=20, peak=0.01)
    errors = schedlab.predict(network.weights, network.dataset.dev.x) - network.dataset.dev.y
    assert np.mean(errors**2) == pytest.approx(network.checks[-1].dev_loss)
    assert schedlab.predict(network.weights, np.zeros((4, 5, 2))).shape == (4, 5)
    assert isinstance(schedlab.predict(list(network.weights), (0.1, 0.2)), float)
    for weights, bad in ((network.weights, 0.5), (line.weights, "x"), ([1, 2], 0)):
        with pytest.raises(InputError):
            schedlab.predict(weights, bad)


@pytest.mark.parametrize("steps", [5, 19, 10**9])
@pytest.mark.parametrize("model", ["linear", "network"])
def test_snippet_accepts_any_step_count(steps, model):
    code = schedlab.pytorch_snippet(
        "warmup-cosine", allowance=steps, model=model, optimiser="adam", clip=0.5
    )
    compile(code, "snippet", "exec")
    assert f"steps = {steps}\n" in code
    assert 1 <= int(re.search(r"warmup = (\d+)", code)[1]) <= steps // 2
    assert "AdamW(model.parameters(), lr=peak, weight_decay=0.0," in code
    assert code.index("backward()") < code.index("clip_grad_norm_") < code.index("optimizer.step")


def test_adaptive_method_has_no_snippet():
    with pytest.raises(InputError, match="no declared plan"):
        schedlab.pytorch_snippet("reduce-on-plateau")
