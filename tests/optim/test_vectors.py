import math

import numpy as np
import pytest

import schedlab
from schedlab.optim.vectors import FloatVector, is_bounded


def test_adding_a_shorter_list_raises():
    weights, extra = schedlab.run("cosine").weights, [0.5]
    with pytest.raises(TypeError, match=r"list\(weights\)"):
        weights + extra


@pytest.mark.parametrize("vector_type", [FloatVector, np.array])
def test_is_bounded(vector_type):
    assert is_bounded(vector_type([1e100] * 8), 1e100)
    for bad in (1.1e100, math.nan, -math.inf):
        assert not is_bounded(vector_type([0, bad, 1]), 1e100)
