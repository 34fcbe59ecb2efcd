"""A two-input model's output over the plane, as one byte for each cell of a grid."""

from binascii import b2a_base64

import numpy as np

from schedlab.models.base import Model
from schedlab.optim.vectors import Tensor

GRID_SIZE = 40
GRID_EXTENT = 2.4  # the spirals have radius 2, plus noise

_CENTRES = ((np.arange(GRID_SIZE) + 0.5) / GRID_SIZE * 2 - 1) * GRID_EXTENT
_GRID = np.column_stack([np.tile(_CENTRES, GRID_SIZE), np.repeat(_CENTRES, GRID_SIZE)])


def encode_decision_surface(model: Model, weights: Tensor) -> str:
    """Return the outputs of `model` at `weights` in base64, bottom row first: -1 → 0, +1 → 255."""
    with model.suppress_fp_warnings():
        levels = np.minimum(np.maximum(127.5 * model.predict(weights, _GRID) + 128, 0), 255)
        return b2a_base64(levels.astype(np.uint8).tobytes(), newline=False).decode()
