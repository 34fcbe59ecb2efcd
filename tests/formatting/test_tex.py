import re
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, assert_input_error

from schedlab import InputError
from schedlab.cli.built_site import get_site_directory
from schedlab.formatting.markdown import render_block, render_inline
from schedlab.formatting.tex import render_tex


def parse_html(text):
    return ElementTree.fromstring(f"<div>{render_block(text)}</div>")


def get_text(element):
    return "".join(element.itertext())


def get_formulas(text):
    return [(math.get("display"), get_text(math)) for math in parse_html(text).iter("math")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$x$", [("inline", "x")]),
        ("Find $ x $ and $ 2y + 1 $.", [("inline", "x"), ("inline", "2y+1")]),
        (r"$\eta $ or $ x$", [("inline", "η"), ("inline", "x")]),
        (r"Find \( x \).", [("inline", "x")]),
        (r"Find \[ x \] now.", [("block", "x")]),
        ("Find $$ x $$ now.", [("block", "x")]),
        ("Find\n\\[\na\n- b\n=\nc\n\\]\nnow.", [("block", "a−b=c")]),
        ("> $$\n> a\n> + b\n> $$", [("block", "a+b")]),
        ("- item\n\n  $$\n  a * b * c\n  $$", [("block", "a*b*c")]),
        (r"\begin{equation} a \end{equation}", [("block", "a")]),
        (r"2$\times$3", [("inline", "×")]),
        (r"It costs $5, and $\eta$ is free.", [("inline", "η")]),
        ("It costs $5 per run_id, and $x$ is free.", [("inline", "x")]),
        (r"$5\% + \$2$", [("inline", "5%+$2")]),
        ("$$a % a comment\n+ b$$", [("block", "a+b")]),
    ],
)
def test_delimiters(text, expected):
    assert get_formulas(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10",
        "$5-$10",
        "$5 or $10, or $20.",
        "5 $ or 10 $",
        "5$ or 10$",
        "$ 5 or $ 10",
        "US$5, not CA$7",
        "the $ sign and the $ key",
        "It costs $$.",
    ],
)
def test_prices_stay_text(text):
    assert render_block(text) == f"<p>{text}</p>"


def test_escaped_dollars_and_code_stay_text():
    assert render_inline(r"\$x\$ `$\foo$ \(x\)`") == r"$x$ <code>$\foo$ \(x\)</code>"
    assert get_formulas("```\n$$\nx\n$$\n```\n\n    \\[ x \\]") == []


@pytest.mark.parametrize(
    ("tex", "expected_rows"),
    [
        (r"\begin{aligned} v &= g \\ w &= v \end{aligned}", [["v", "=g"], ["w", "=v"]]),
        (r"\begin{aligned} v &= g \\[2pt] w &= v \\ \end{aligned}", [["v", "=g"], ["w", "=v"]]),
        (r"\begin{align} v &= g \notag \\ w &= v \end{align}", [["v", "=g"], ["w", "=v", "(1)"]]),
        (r"\begin{gathered} v = g \\ w = v \end{gathered}", [["v=g"], ["w=v"]]),
        (r"v = g \\ w = v", [["v=g"], ["w=v"]]),
        (r"\begin{dcases} 1 & x \\ 0 & y \end{dcases}", [["1", "x"], ["0", "y"]]),
    ],
)
def test_each_equation_has_its_own_row(tex, expected_rows):
    rows = parse_html(f"$${tex}$$").iter("mtr")
    assert [[get_text(cell) for cell in row] for row in rows] == expected_rows


def test_arg_min_has_limits_only_in_display():
    assert get_formulas(r"$\arg\min_w L$") == [("inline", "argminwL")]
    assert get_text(parse_html(r"$\arg\min_w L$").find(".//msub")) == "minw"
    assert get_text(parse_html(r"$$\arg\min_w L$$").find(".//munder")) == "minw"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\mathbf{Xy}", "<mi>𝐗</mi><mi>𝐲</mi>"),
        (r"\boldsymbol\theta", "<mi>𝜽</mi>"),
        (r"\mathcal L \mathbb E \mathbb R", "<mi>ℒ</mi><mi>𝔼</mi><mi>ℝ</mi>"),
        (r"\mathrm{d}", '<mi mathvariant="normal">d</mi>'),
        (r"\Delta", '<mi mathvariant="normal">Δ</mi>'),
        (r"\textbf{a}", '<mtext style="font-weight:bold">a</mtext>'),
        (r"\text{5\%}", "<mtext>5%</mtext>"),
        (r"\sin x", '<mi>sin</mi><mspace width="0.167em"></mspace><mi>x</mi>'),
        (r"a = -b", '<mo form="prefix">−</mo>'),
        (r"(a) - b", "<mo>−</mo>"),
        (r"a := b", ">:=</mo>"),
        (r"\boxed{a}", '<mrow style="border:0.06em solid;padding:0.2em">'),
    ],
)
def test_output_is_mathml_core(tex, expected):
    assert expected in render_tex(tex, display=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"$a + \etaa$", r'"a + \etaa": the command \etaa is not known'),
        (r"$\mathfoo{x}$", r"the command \mathfoo is not known"),
        (r"$\left\foo x \right)$", r"the command \foo is not known"),
        (r"$\begin{tikzcd} a \end{tikzcd}$", "the environment tikzcd is not supported"),
        (r"$\begin{aligned} a$", r"\begin{aligned} is not closed"),
        (r"$\frac{a}$", "an argument is missing"),
        (r"$\sqrt{a$", "{ is not closed"),
        (r"$a}$", "} has no matching start"),
        (r"$a^$", "incomplete or malformed"),
        (r"$a &= b$", "& is outside an environment"),
        (r"${a \\ b}$", r"\\ is not supported inside braces"),
        (r"$5% + x$", r"write \% for a percent sign"),
        (r"$\text{rate \eta}$", r"\eta is not known inside \text"),
        (r"$$\text{if $x$}$$", r"$ is not supported inside \text"),
        (r"What is $\eta?", r'"$\eta?": its closing delimiter is missing'),
        (r"What is \( 2\eta?", "its closing delimiter is missing"),
        (r"\begin{aligned} a", "its closing delimiter is missing"),
    ],
)
def test_unsupported_tex_raises_with_cause(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        render_block(text)


FRAGMENTS = r"""$ $$ \( \) \[ \] { } ^ _ & \\ % x 1 - ' \frac \hat \text{ \left( \right) \min
\begin{aligned} \end{aligned} \mathbf \mathop \overline \boxed \sqrt \limits < " `"""


@given(st.lists(st.sampled_from([*FRAGMENTS.split(), " ", "\n"])).map("".join))
def test_any_text_renders_or_raises_input_error(text):
    for source in (text, f"$${text}$$"):
        try:
            assert parse_html(source).tag == "div"  # well-formed
        except InputError as error:
            assert str(error).startswith("Cannot draw the TeX")


def test_site_error_names_task_and_formula(cli, tmp_path):
    config = tmp_path / "lab.toml"
    config.write_text("[[tasks]]\nid = 'rate'\npoints = 1\ntext = 'Find $\\etaa$.'")
    result = cli("site", tmp_path / "site", "--config", config)
    assert_input_error(result, r'Task rate: Cannot draw the TeX "\etaa"')


def test_lesson_and_tasks_share_renderer():
    page = (get_site_directory() / "index.html").read_text(encoding="utf-8")
    lesson = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("web/lesson/*.md"))
    formulas = [match[0] for match in re.finditer(r"(\$\$?)[^$]+\1", lesson)]
    assert page.count("<math ") == len(formulas) > 50
    assert [formula for formula in formulas if render_inline(formula) not in page] == []


def test_site_names_bad_tex_in_model_answer(cli, tmp_path):
    config = tmp_path / "lab.toml"
    config.write_text("tasks = [{ id = 'experiment', points = 1, model_answer = '$5% x$' }]")
    status, _, stderr = cli("site", tmp_path / "public", "--config", config)
    assert (status, "Task experiment: Cannot draw the TeX" in stderr) == (2, True)
