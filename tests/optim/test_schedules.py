import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

import schedlab
from schedlab import InputError, planned_rates
from schedlab.optim.schedules import SCHEDULES


def test_step():
    assert planned_rates("step") == pytest.approx([0.2] * 100 + [0.02] * 100)
    assert planned_rates("step", allowance=21).count(0.2) == 11


def test_warmup_cosine():
    rates = planned_rates("warmup-cosine")
    assert [rates[k - 1] for k in (1, 5, 10, 200)] == pytest.approx([0.02, 0.10, 0.20, 0.02])
    assert rates[104] == pytest.approx(0.2 * (0.1 + 0.9 * (1 + math.cos(math.pi * 95 / 190)) / 2))
    assert planned_rates("warmup-cosine", peak=0.05)[4] == 0.025


@pytest.mark.parametrize("method", ["cosine", "linear", "exponential"])
def test_decays_from_peak_to_floor(method):
    rates = planned_rates(method, peak=0.7, allowance=100)
    assert (rates[0], rates[-1]) == pytest.approx((0.7, 0.07))
    assert rates == sorted(rates, reverse=True)


def test_turning_points():
    cycle = planned_rates("one-cycle", peak=1)
    assert [cycle[t] for t in (0, 59, 199)] == pytest.approx([0.04, 1, 0.1])
    assert [t for t, rate in enumerate(planned_rates("cosine-restarts", peak=1)) if rate == 1] == [
        0,
        50,
        100,
        150,
    ]
    stable = planned_rates("warmup-stable-decay", peak=1, warmup=20, floor=0)
    assert [stable[t] for t in (0, 19, 159, 179, 199)] == pytest.approx([0.05, 1, 1, 0.5, 0])


@given(
    st.sampled_from(list(SCHEDULES)), st.integers(20, 500), st.integers(1, 10), st.floats(1e-6, 1)
)
def test_rates_span_allowance_within_peak(method, allowance, warmup, floor):
    rates = planned_rates(method, peak=3, allowance=allowance, warmup=warmup, floor=floor)
    assert len(rates) == allowance
    assert min(rates) > 0
    assert max(rates) <= 3 + 1e-12


def test_plateau_halves_down_to_floor():
    rates = schedlab.run("reduce-on-plateau").rates
    assert list(dict.fromkeys(rates)) == pytest.approx([0.2, 0.1, 0.05, 0.025, 0.02])
    assert rates.index(0.1) == schedlab.run("constant", patience=2).updates


def test_custom_schedule():
    assert schedlab.run(lambda t, allowance, peak: peak).weights == schedlab.run("constant").weights


@pytest.mark.parametrize("bad", [-0.1, math.nan, math.inf, None, "0.1", 1j])
def test_custom_schedule_error_names_update(bad):
    with pytest.raises(InputError, match=r"update 8 \(t = 7\)"):
        schedlab.run(lambda t, allowance, peak: bad if t == 7 else peak)
