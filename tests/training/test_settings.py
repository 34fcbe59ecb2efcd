import math

import pytest

import schedlab
from schedlab import InputError, Settings, generate


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *(
            ({"peak": bad}, "Peak rate")
            for bad in ("", 0, -1, math.nan, "1e999", "text", 100.1, True, 10**400)
        ),
        *(({"allowance": bad}, "Allowance") for bad in (19, 10_001, 100.5, "1,000", None)),
        *(({"patience": bad}, "Patience") for bad in (-1, 1001, 0.5, "1,000", "1.000")),
        ({"c1": 1}, "c1"),
        ({"method": "adam"}, "Unknown method 'adam'"),
        ({"method": "warmup-cosine", "warmup": 101}, "half the allowance"),
        ({"method": "exponential", "floor": 0}, "floor above 0"),
        ({"method": "exact", "batch_size": 2}, "batch size must be 0"),
    ],
)
def test_invalid_value(options, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**{"method": "cosine", **options})


@pytest.mark.parametrize(
    ("method", "options", "cause"),
    [
        ("bisection", {"optimiser": "adam"}, "takes sgd with no clipping"),
        ("backtracking", {"clip": 1}, "takes sgd with no clipping"),
        ("exact", {"weight_decay": 0.1}, "takes sgd with no clipping"),
        ("exact", {"model": "network"}, "needs a quadratic"),
        ("bisection", {"model": "network", "batch_size": 32}, "batch size must be 0"),
        ("step", {"optimiser": "rmsprop"}, "Unknown optimiser 'rmsprop'"),
        ("step", {"optimiser": []}, "Unknown optimiser"),
        ("step", {"optimiser": "adam", "optimizer": "momentum"}, "one setting"),
        ("step", {"model": "cnn"}, "Unknown model 'cnn'"),
        ("step", {"momentum": 1}, "Momentum must be"),
        ("step", {"clip": -1}, "Clip must be"),
        ("step", {"weight_decay": "much"}, "Weight decay must be"),
        ("step", {"name": 3}, "name must be text, not 3"),
        ("step", {"model": "network", "data": generate()}, "takes 2 input"),
        ("step", {"data": generate(model="network")}, "takes 1 input"),
        ("step", {"data": generate(), "seed": 1}, "either seed and noise, or data"),
        ({"method": "step", "model": "network"}, {}, "share the model"),
        (None, {}, "Unknown method None"),
    ],
)
def test_invalid_combination(method, options, cause):
    with pytest.raises(InputError, match=cause) as raised:
        schedlab.compare(method, **options)
    assert "\n" not in str(raised.value)


def test_decimal_comma():
    assert Settings("cosine", " 0,2 ").peak == 0.2


def test_optimizer_alias():
    assert Settings("step", optimizer="adam") == Settings("step", optimiser="adam")
    entries = ["step", {"method": "step", "optimiser": "sgd"}]
    runs = schedlab.compare(entries, optimizer=["adam", "momentum"], allowance=20)
    assert [run.settings.optimiser for run in runs] == ["adam", "momentum", "sgd"]


def test_unknown_setting():
    with pytest.raises(schedlab.InputError, match="'lr'"):
        schedlab.run("cosine", lr=0.1)
