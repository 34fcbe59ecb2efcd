"""A model's output for given weights, in the units of the data that it was fitted to."""

import math
from functools import cache
from typing import Any

from schedlab.data.user_data import check_x, scale_x
from schedlab.models.base import Model
from schedlab.models.registry import MODEL_REGISTRY, get_model
from schedlab.optim.early_stopping import MISSING_WEIGHTS_HINT, Check
from schedlab.optim.vectors import FittedWeights, Vector
from schedlab.training.run import Run
from schedlab.validation import InputError, quote_value, validate_numbers


@cache
def _infer_model(parameter_count: int) -> Model:
    for name in MODEL_REGISTRY:
        if model := get_model(name).match_parameter_count(parameter_count):
            return model
    raise InputError(f"weights has {parameter_count:,} entries, which fits no model.")


def predict(weights: Run | Check | Vector, x: Any) -> Any:
    """Return the output of `weights` at `x`, one input or an array; raise InputError if invalid.

    A run gives its model and last weights. For a check or a vector, the model is the first that can
    be configured to that many weights. Weights fitted to a user's data work in those data's units.
    """
    vector = weights.weights if isinstance(weights, Run | Check) else weights
    if vector is None:
        raise InputError(f"weights is None. {MISSING_WEIGHTS_HINT}")
    source = vector.source if isinstance(vector, FittedWeights) else {}
    values = validate_numbers("weights", vector)
    model = weights.model if isinstance(weights, Run) else _infer_model(len(values))
    vector, input_size = model.to_vector(values), model.input_size

    def predict_scalar(value: object) -> float:
        if isinstance(value, float) and math.isnan(value):
            return math.nan  # a missing input, as in a pandas column
        number = check_x("x", value, dates=source.get("x_dates", False))
        scaled = scale_x(number, *source["x_range"]) if "x_range" in source else number
        return float(model.predict(vector, scaled) + source.get("y_offset", 0.0))

    if input_size == 1 and (isinstance(x, str) or not hasattr(x, "__len__")):
        return predict_scalar(x)

    import numpy as np

    try:
        inputs = np.asarray(x)
        if input_size > 1 or inputs.dtype.kind == "f":  # any other item may be a date
            inputs = inputs.astype(np.float64)
    except TypeError, ValueError, OverflowError:
        message = f"x must be an input or an array of inputs, not {quote_value(x)}."
        raise InputError(message) from None
    if input_size == 1:
        return np.reshape([predict_scalar(value) for value in inputs.flat], inputs.shape)[()]
    if inputs.shape[-1:] != (input_size,):
        raise InputError(f"x must have a last axis of length {input_size}, not {quote_value(x)}.")
    return model.predict(vector, inputs.reshape(-1, input_size)).reshape(inputs.shape[:-1])[()]
