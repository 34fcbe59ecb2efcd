"""The colour, dash and marker of each method's and optimiser's curve, in the page and in plots."""

from typing import Literal, NamedTuple


class SeriesStyle(NamedTuple):
    """`colour` names one in the page's theme, and `width` and `dash` are in CSS pixels.

    `marker_offset` staggers the markers of curves that coincide.
    """

    colour: str
    width: float
    dash: tuple[int, ...]
    shape: Literal["circle", "square", "diamond", "wedge", "cross"]
    marker_offset: int


SOLID, LONG, SHORT, MIXED = (), (8, 5), (2, 4), (10, 4, 2, 4)
# Earlier methods are drawn wider and underneath, so a curve shows around those on top of it.
SERIES_STYLES = {
    "constant": SeriesStyle("blue", 3.6, SOLID, "circle", 0),
    "step": SeriesStyle("orange", 2.6, LONG, "square", 2),
    "cosine": SeriesStyle("green", 1.6, SOLID, "diamond", 4),
    "warmup-cosine": SeriesStyle("purple", 2, SHORT, "wedge", 6),
    "linear": SeriesStyle("teal", 2, MIXED, "cross", 1),
    "exponential": SeriesStyle("gold", 2, SHORT, "square", 3),
    "one-cycle": SeriesStyle("red", 1.8, LONG, "diamond", 5),
    "cosine-restarts": SeriesStyle("olive", 1.6, SOLID, "wedge", 7),
    "warmup-stable-decay": SeriesStyle("brown", 2, MIXED, "circle", 1),
    "reduce-on-plateau": SeriesStyle("slate", 2, LONG, "cross", 3),
    "exact": SeriesStyle("slate", 3.6, SOLID, "square", 1),
    "bisection": SeriesStyle("gold", 2.2, LONG, "circle", 3),
    "backtracking": SeriesStyle("red", 1.6, MIXED, "wedge", 5),
    "interpolation": SeriesStyle("teal", 2, SHORT, "cross", 7),
    "sgd": SeriesStyle("blue", 2.6, SOLID, "circle", 0),
    "momentum": SeriesStyle("orange", 2.2, LONG, "square", 2),
    "nesterov": SeriesStyle("green", 1.6, SOLID, "diamond", 4),
    "adam": SeriesStyle("purple", 2, SHORT, "wedge", 6),
    "custom": SeriesStyle("ink", 2.2, SOLID, "cross", 5),
}
