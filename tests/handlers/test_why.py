import re

import pytest
from support import USAGE_CONTEXT, call_handler

import schedlab


def get_stability(method, peak, seed=18, allowance=200):
    arguments = {"method": method, "peak": peak, "allowance": allowance, "data": {"seed": seed}}
    return call_handler("get_stability", **arguments, usage_context=USAGE_CONTEXT)


def test_rounding_finding_names_largest_direction():
    result = get_stability("cosine", 2)
    final_losses = [direction[-1] for direction in result["measured"]]
    assert max(final_losses) == final_losses[0] > 1e20 * final_losses[-1]
    assert f"the slowest direction holds the most, {final_losses[0]:.2g}" in result["findings"][1]
    assert f"leave the lines from update {result['deviation_update']}." in result["findings"][1]
    assert "follows its prediction" in get_stability("cosine", 1.05)["findings"][1]


def test_overfitting_finding_depends_on_data():
    assert "rises from 0.0300 to 0.0401" in get_stability("constant", 0.2)["findings"][1]
    assert "does not overfit" in get_stability("constant", 0.2, seed=0)["findings"][1]


@pytest.mark.parametrize("peak", [0.2, 0.997, 0.9974, 0.9975, 0.99749, 0.99751, 1.05])
def test_limit_has_enough_digits_to_compare(peak):
    finding = get_stability("constant", peak, allowance=20)["findings"][0]
    match = re.match(r"Peak (\S+) is (\w+) the limit (\d\.\d+)", finding)
    printed_peak, side, limit = match.groups()
    assert float(printed_peak) == peak != float(limit)
    assert (side == "above") == (peak > float(limit)) == (peak > schedlab.spectrum().limit)
