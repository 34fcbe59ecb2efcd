import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from schedlab import InputError
from schedlab.cli.built_site import render_course_page
from schedlab.course.config import Course, decode_course, parse_course


def test_documented_example_parses():
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.DOTALL)[1]
    course = parse_course(example)
    assert (course.seed, course.chapters) == ("per-student", ("why", "line-search"))
    assert list(course.questions) == [*Course().questions, "question-1"]


def test_empty_file_gives_default_course():
    assert parse_course("") == Course()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('titel = "x"', "Unknown key 'titel'"),
        ("[defaults]\npeek = 1", "'peek'"),
        ("[defaults]\npeak = 3", "defaults.peak"),
        ("[defaults]\nallowance = 150", "100 or 200"),
        ('[defaults]\nmethod = "adam"', "'adam'"),
        ('chapters = ["whyy"]', "Unknown chapter 'whyy'"),
        ("seed = -1", "seed"),
        ("title = 3", "title must be text"),
        ('questions = "why?"', "questions must be a list"),
        ('storage = "cloud"', "Unknown storage 'cloud'"),
        ("title = ", "not valid TOML"),
    ],
)
def test_error_names_key(text, message):
    with pytest.raises(InputError, match=message):
        parse_course(text)


@pytest.mark.parametrize(
    "tex",
    [
        r"\theta",
        r"\beta_1",
        r"\frac12",
        r"\rho",
        r"\nabla",
        r"\nu",
        r"\notin",
        r"\alpha",
        r"\eta",
        r"\ell",
        r"\rVert",
        r"\nmid",
        r"\\\theta",
        r"\,",
        r"\underline",
    ],
)
@pytest.mark.parametrize("quote", ['"', '"""'])
def test_tex_in_double_quotes_is_rejected(tex, quote):
    with pytest.raises(InputError, match="single quotes"):
        parse_course(f"questions = [{quote}What is ${tex}$?{quote}]")
    assert parse_course(f"title = '{tex}'").title == tex
    assert parse_course(f"title = {json.dumps(tex)}").title == tex


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (r'title = "one\ntwo"', "one\ntwo"),
        (r'title = "one\nnext" # \theta', "one\nnext"),
        ("title = '''a \\ne b,\ne.g.'''", "a \\ne b,\ne.g."),
        ('title = """a\r\nb"""', "a\nb"),
        (r'title = "a\r\n\t1"', "a\r\n\t1"),
        (r'title = "a\\theta \"b\"" # "\theta"', r'a\theta "b"'),
        ('title = "5\u00a0km"', "5\u00a0km"),
        ("title = '''\\tan x,\n\tan angle'''", "\\tan x,\n\tan angle"),
    ],
)
def test_intended_escapes_are_preserved(text, title):
    assert parse_course(text).title == title


keys = st.sampled_from(
    [
        "title",
        "introduction",
        "chapters",
        "seed",
        "questions",
        "defaults",
        "defaults.peak",
        "defaults.method",
    ]
)
scalars = (
    st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text()
    | st.sampled_from(["why", "</script>", "<!--why-->"])
)
values = (scalars | st.lists(scalars, max_size=2)).map(json.dumps) | st.sampled_from(
    ["nan", "{}", "2020-01-01"]
)


@given(
    st.text()
    | st.dictionaries(keys, values, max_size=3).map(
        lambda table: "\n".join(f"{k} = {v}" for k, v in table.items())
    )
)
def test_any_text_gives_page_or_input_error(text):
    try:
        course = parse_course(text)
    except InputError as error:
        assert str(error).strip()
    else:
        assert render_course_page(course).count("</script>") == render_course_page(Course()).count(
            "</script>"
        )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r'title = "a\e[2J"', "title has the control character U+001B"),
        (r'title = "a\x07"', "title has the control character U+0007"),
        (r'title = "a\u0000"', "title has the control character U+0000"),
        (r'questions = ["a", "\U0000009b"]', "questions[2] has the control character U+009B"),
        (r'tasks = [{ text = "$\b{x}$" }]', "tasks[1].text has the control character U+0008"),
        ("title = 'a\x85b'", "title has the control character U+0085"),
        ('seed = 1\ntitle = """\nWhat is\n$\\eta$?"""', r"title: in \eta, TOML reads \e as"),
    ],
)
def test_control_character_is_rejected_with_location(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_course(text)


@pytest.mark.parametrize(
    ("line", "character"),
    [
        ("title\u00a0= 'a'", "U+00A0 NO-BREAK SPACE"),
        ("title =\u00a0'a'", "U+00A0 NO-BREAK SPACE"),
        ("title = 'a'\u00a0", "U+00A0 NO-BREAK SPACE"),
        ("\u00a0\u00a0title = 'a'", "U+00A0 NO-BREAK SPACE"),
        ("[\u00a0defaults]", "U+00A0 NO-BREAK SPACE"),
        ("chapters = ['why',\u202f'recipe']", "U+202F NARROW NO-BREAK SPACE"),
        ("\u200btitle = 'a'", "U+200B ZERO WIDTH SPACE"),
        ("title = “a”", "U+201C LEFT DOUBLE QUOTATION MARK"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_syntax_error_names_non_ascii_character(line, character, line_end):
    with pytest.raises(InputError, match=f"line 3.*{re.escape(character)}"):
        parse_course(line_end.join(["seed = 1", "", line, ""]))


def test_tex_does_not_shift_error_column():
    with pytest.raises(InputError, match="line 1, column 24"):
        parse_course(r"title = '\theta \beta' x")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_rejected(encoding):
    assert decode_course("title = 'é'".encode("utf-8-sig")).title == "é"
    with pytest.raises(InputError, match="not UTF-8"):
        decode_course("title = 'é'".encode(encoding))


def test_rubric_matches_default_tasks():
    text = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([^|]+?) +\| (\d+) +\|", text.partition("## Grading")[2], re.MULTILINE)
    assert rows == [(task.label, f"{task.points:g}") for task in Course().tasks]
    assert f"the tasks total {Course().points:g} points" in text


def test_toml_1_1_inline_table_is_accepted():
    assert parse_course("defaults = {\n  peak = 0.3,\n}").defaults["peak"] == 0.3
