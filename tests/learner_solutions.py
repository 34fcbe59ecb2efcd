"""Solutions to the exercises as learners might write them. Their hints are model-labelled."""

from typing import NamedTuple

CORRECT_SOLUTIONS = {
    "warmup_cosine": """
import math
def warmup_cosine(t, allowance, peak):
    if t < 10:
        return peak * (t + 1) / 10
    p = (t - 9) / (allowance - 10)
    return peak * (0.1 + 0.45 * (1 + math.cos(math.pi * p)))
""",
    "gradient": """
def gradient(weights, rows, targets):
    total = [0] * 8
    for row, y in zip(rows, targets):
        error = sum(w * f for w, f in zip(weights, row)) - y
        for j in range(8):
            total[j] += error * row[j]
    return [2 / len(rows) * g for g in total]
""",
    "finite_difference": """
def finite_difference(loss, weights, j, step):
    up, down = list(weights), list(weights)
    up[j] += step
    down[j] -= step
    return (loss(up) - loss(down)) / (2 * step)
""",
    "stop_check": """
def stop_check(losses, patience):
    reference, count = losses[0], 0
    for index in range(1, len(losses)):
        if reference - losses[index] > 0.0005:
            reference, count = losses[index], 0
        else:
            count += 1
        if count >= patience:
            return index
    return None
""",
    "adam_update": """
def adam_update(w, g, m, v, k, rate):
    m = 0.9 * m + 0.1 * g
    v = 0.999 * v + 0.001 * g * g
    mean = m / (1 - 0.9**k)
    square = v / (1 - 0.999**k)
    return w - rate * mean / (square**0.5 + 1e-8), m, v
""",
}


class EditedSolution(NamedTuple):
    """A correct solution with text `edits`. `expected_hint` is part of the one hint that fits."""

    exercise: str
    edits: tuple[tuple[str, str], ...]
    expected_hint: str | None

    @property
    def code(self):
        code = CORRECT_SOLUTIONS[self.exercise]
        for old, new in self.edits:
            assert old in code
            code = code.replace(old, new)
        return code

    def __str__(self):
        return f"{self.exercise}: {' & '.join(new or f'no {old}' for old, new in self.edits)}"


def make_editor(exercise):
    return lambda expected_hint, *edits: EditedSolution(exercise, edits, expected_hint)


warmup, gradient, difference, patience, adam = map(make_editor, CORRECT_SOLUTIONS)

COSINE_FACTOR = "(0.1 + 0.45 * (1 + math.cos(math.pi * p)))"
FROM_ZERO, FROM_TEN = ("(t + 1) / 10", "t / 10"), ("t - 9", "t - 10")
LINEAR_DECAY, TO_ZERO = (COSINE_FACTOR, "(1 - 0.9 * p)"), ("0.1 + 0.45", "0.5")
GRADIENT_EXPRESSION = "[2 / len(rows) * g for g in total]"
HALVED, REVERSED = ("2 / len", "1 / len"), ("error * row", "-error * row")
SLOPE = "(loss(up) - loss(down)) / (2 * step)"
ONE_STEP, SWAPPED = ("(2 * step)", "step"), ("loss(up) - loss(down)", "loss(down) - loss(up)")
NO_COPIES = ("list(weights), list(weights)", "weights, weights")
RESET = "reference, count = losses[index], 0"
NO_RESET, STOP_LATE = (RESET, "reference = losses[index]"), (">= patience", "> patience")
NO_THRESHOLD = ("> 0.0005", "> 0")
TRACK_MINIMUM = ("count += 1", "count += 1; reference = min(reference, losses[index])")
BIASED_M, BIASED_V = (" / (1 - 0.9**k)", ""), (" / (1 - 0.999**k)", "")

INCORRECT_SOLUTIONS = [
    adam("neither average", BIASED_M, BIASED_V),
    adam("only v were", BIASED_M),
    adam("only m were", BIASED_V),
    adam("used k + 1", ("**k", "**(k + 1)")),
    adam("no power k", ("**k", "")),
    adam("were returned", ("), m, v", "), mean, square")),
    adam("root were left out", ("**0.5", "")),
    adam("inside the square root", ("(square**0.5 + 1e-8)", "(square + 1e-8) ** 0.5")),
    adam("epsilon were left out", (" + 1e-8", "")),
    adam("added to w", ("w - rate", "w + rate")),
    adam(None, ("0.1 * g", "g")),
    adam(None, ("0.999", "0.99"), ("0.001", "0.01")),
    adam(None, BIASED_M, ("w - rate", "w + rate")),
    warmup("share were t/10", FROM_ZERO),
    warmup("share were t/9", ("(t + 1) / 10", "t / 9")),
    warmup("one update late", FROM_ZERO, FROM_TEN),
    warmup("one update early", ("    if t <", "    t += 1\n    if t <")),
    warmup("were (t - 10)/(allowance - 10)", FROM_TEN),
    warmup("were (t - 10)/(allowance - 11)", FROM_TEN, ("allowance - 10", "allowance - 11")),
    warmup("were (t - 9)/(allowance - 9)", ("allowance - 10", "allowance - 9")),
    warmup("were t/allowance", ("(t - 9) / (allowance - 10)", "t / allowance")),
    warmup("were t/(allowance - 1)", ("(t - 9) / (allowance - 10)", "t / (allowance - 1)")),
    warmup("straight line", LINEAR_DECAY),
    warmup("stayed at the peak", (COSINE_FACTOR, "1")),
    warmup("ended at zero", TO_ZERO),
    warmup("cut off", (COSINE_FACTOR, "max(0.1, (1 + math.cos(math.pi * p)) / 2)")),
    warmup("without π", ("math.pi * p", "p")),
    warmup("whatever the peak", ("peak * (0.1 + 0.45", "(0.1 + (peak - 0.1) / 2")),
    warmup("peak were always 1", ("peak * ", "")),
    warmup(None, LINEAR_DECAY, FROM_ZERO),
    warmup(None, LINEAR_DECAY, FROM_TEN),
    warmup(None, TO_ZERO, FROM_ZERO),
    warmup(None, ("t < 10", "t <= 10")),
    warmup(None, ("math.pi", "3.14")),
    warmup(None, ("math.pi", "180")),
    warmup(None, ("math.cos", "math.sin")),
    warmup(None, ("allowance - 10", "190")),
    warmup(None, ("(t + 1) / 10", "(t + 1) // 10")),
    warmup(None, (COSINE_FACTOR, "0.1 ** p")),
    warmup(None, (COSINE_FACTOR, "10 ** 5000"), ("return peak * 10", "return 10")),
    warmup(None, (COSINE_FACTOR, "float('nan')")),
    warmup(None, (COSINE_FACTOR, "(-p) ** 0.5")),
    warmup(None, ("return peak * (0.1", "peak * (0.1")),
    gradient("2/n were left out", ("2 / len(rows) * ", "")),
    gradient("were 1/n", HALVED),
    gradient("factor were 2.", ("2 / len(rows)", "2")),
    gradient("eight weights", ("len(rows)", "len(weights)")),
    gradient("sign were reversed", REVERSED),
    gradient("only the first row", ("    return", "        return")),
    gradient("only the last row", ("+=", "=")),
    gradient("not multiplied", (" * row[j]", "")),
    gradient("target were zero", (" - y", "")),
    gradient(None, HALVED, REVERSED),
    gradient(None, ("error * row", "error ** 2 * row")),
    gradient(None, ("error * row", "abs(error) * row")),
    gradient(None, ("* row[j]", "* weights[j]")),
    gradient(None, ("range(8)", "range(1, 8)")),
    gradient(None, ("2 / len", "2 // len")),
    gradient(None, ("total = [0] * 8", "total = weights")),
    gradient(None, ("targets):\n    total = [0] * 8", "targets, total=[0] * 8):")),
    gradient(None, (GRADIENT_EXPRESSION, f"sum({GRADIENT_EXPRESSION})")),
    gradient(None, (GRADIENT_EXPRESSION, f"[{GRADIENT_EXPRESSION}]")),
    gradient(None, (GRADIENT_EXPRESSION, f"set({GRADIENT_EXPRESSION})")),
    gradient(None, (GRADIENT_EXPRESSION, f"[round(g, 6) for g in {GRADIENT_EXPRESSION}]")),
    gradient(None, (GRADIENT_EXPRESSION, f"__import__('itertools').cycle({GRADIENT_EXPRESSION})")),
    gradient("were 1/n", (GRADIENT_EXPRESSION, "__import__('numpy').array(total) / len(rows)")),
    gradient("were 1/n", (GRADIENT_EXPRESSION, "(g / len(rows) for g in total)")),
    difference("divided by step", ONE_STEP),
    difference("not divided", (" / (2 * step)", "")),
    difference("multiplied by step", ("(2 * step)", "2 * step")),
    difference("ahead only", ONE_STEP, ("loss(down)", "loss(weights)")),
    difference("behind only", ONE_STEP, ("loss(up)", "loss(weights)")),
    difference("half a step", ONE_STEP, ("= step", "= step / 2")),
    difference("sign were reversed", SWAPPED),
    difference("both points were the same", NO_COPIES),
    difference(
        "were the starting point",
        NO_COPIES,
        ("up[j] += step", "up[j] += step; ahead = loss(up)"),
        ("(loss(up) -", "(ahead -"),
    ),
    difference(
        "every weight moved",
        ("up[j] += step", "up = [w + step for w in up]"),
        ("down[j] -= step", "down = [w - step for w in down]"),
    ),
    difference(None, ONE_STEP, SWAPPED),
    difference(None, ("    up, down", "    step = 0.01\n    up, down")),
    difference(None, ("[j]", "[0]")),
    difference(None, ("[j]", "[j - 1]")),
    difference(None, (SLOPE, "loss(up) - loss(down) / (2 * step)")),
    difference(None, (SLOPE, f"abs({SLOPE})")),
    difference(None, (SLOPE, f"str({SLOPE})")),
    difference(None, (SLOPE, f"[{SLOPE}]")),
    difference(None, (SLOPE, f"print({SLOPE})")),
    patience("never went back to 0", NO_RESET),
    patience("best so far", TRACK_MINIMUM),
    patience("the one before", ("if reference -", "if losses[index - 1] -")),
    patience("compared with losses[0]", (RESET, "count = 0")),
    patience("only 0.0002", NO_THRESHOLD),
    patience("only 0.0002", ("0.0005", "0.00005")),
    patience("losses[0] itself", ("range(1, ", "range(")),
    patience("one higher", STOP_LATE),
    patience("1 were taken", ("return index", "return index - 1")),
    patience("1 were added", ("return index", "return index + 1")),
    patience("that of the reference", ("return index", "return losses.index(reference)")),
    patience(None, NO_RESET, STOP_LATE),
    patience(None, NO_RESET, NO_THRESHOLD),
    patience(None, NO_RESET, TRACK_MINIMUM),
    patience(None, TRACK_MINIMUM, STOP_LATE),
    patience(None, (RESET, "reference, count = losses[index], max(0, count - 1)")),
    patience(None, (RESET, "reference, count = losses[index], 1")),
    patience(None, ("0.0005", "0.005")),
    patience(None, ("0.0005", "0.0005 * reference")),
    patience(None, ("reference - losses[index]", "abs(reference - losses[index])")),
    patience(None, ("reference - losses[index]", "losses[index] - reference")),
    patience(None, ("len(losses)", "len(losses) - 1")),
    patience(None, (">= patience", ">= 3")),
    patience(None, ("return index", "return 5 * index")),
    patience(None, ("return index", "return losses[index]")),
    patience(None, ("return index", "return True")),
    patience(None, ("return None", "return False")),
    patience(None, ("return None", "return -1")),
]

ALTERNATIVE_SOLUTIONS = [
    warmup(None, ("t < 10", "t < 9")),
    warmup(None, ("import math", "import numpy as math")),
    warmup(None, ("peak * (t + 1) / 10", "__import__('fractions').Fraction(peak) * (t + 1) / 10")),
    gradient(None, (GRADIENT_EXPRESSION, f"tuple({GRADIENT_EXPRESSION})")),
    gradient(None, (GRADIENT_EXPRESSION, f"(g for g in {GRADIENT_EXPRESSION})")),
    gradient(None, (GRADIENT_EXPRESSION, f"__import__('numpy').array({GRADIENT_EXPRESSION})")),
    difference(
        None,
        NO_COPIES,
        ("up[j] += step", "up[j] += step; ahead = loss(up)"),
        ("down[j] -= step", "down[j] -= 2 * step; behind = loss(down); down[j] += step"),
        ("loss(up) - loss(down)", "ahead - behind"),
    ),
    patience(None, ("> 0.0005", ">= 0.0005")),
    patience(None, ("return index", "return __import__('numpy').int64(index)")),
]
