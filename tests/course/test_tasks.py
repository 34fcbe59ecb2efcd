import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import pytest

from schedlab import InputError
from schedlab.course.config import parse_course
from schedlab.course.public_config import to_public_course
from schedlab.formatting.markdown import render_block

NUMBER = "id = 'n', kind = 'number', text = '?', points = 1"
CHOICE = "id = 'c', kind = 'choice', text = '?', points = 1"
RUN = "run = { method = 'step' }"


def make_tasks_toml(*tasks):
    return f"tasks = [{', '.join(f'{{ {task} }}' for task in tasks)}]"


@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("points = 1", "Task 1: id is missing"),
        ("id = 'a', points = 1", "Task 1 ('a'): text is missing"),
        ("id = 'selection'", "points is missing"),
        ("id = 'selection', points = -1", "points must be"),
        ("id = 'total', points = 1", "choose another"),
        ("id = '=a', points = 1", "id must start with a letter"),
        ("id = 'a', text = '?', points = 1, answer = 2", "key for a written task 'answer'"),
        ("id = 'a', exercise = 'sort', points = 1", "Unknown exercise 'sort'"),
        ("id = 'challenge', points = 1, shares = [1]", "shares must be 4 numbers"),
        (f"{CHOICE}, choices = ['a', 'a'], answer = 'a'", "all different"),
        (f"{CHOICE}, choices = ['a', 'b'], answer = 'c'", "Unknown answer 'c'"),
        (f"{CHOICE}, choices = ['a', 'b'], answer = 1", "answer must be text"),
        (NUMBER, "either answer"),
        (f"{NUMBER}, answer = 1, tolerance = 'close'", "tolerance must be"),
        (f"{NUMBER}, answer = 1, {RUN}", "run does not apply"),
        (f"{NUMBER}, measure = 'updates'", "run is missing"),
        (f"{NUMBER}, measure = 'updates', run = {{ method = 'step', peek = 1 }}", "'peek'"),
        (f"{NUMBER}, measure = 'dev-loss', update = 7, {RUN}", "that of a check"),
    ],
)
def test_error_names_task_and_key(task, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse_course(make_tasks_toml(task))


def test_tasks_replace_defaults_and_questions_are_plain_text():
    text = make_tasks_toml("id = 'management', points = 3", f"{NUMBER}, answer = 1")
    published = to_public_course(parse_course(f"questions = ['Is *a* < $b$?']\n{text}"))
    assert [task["id"] for task in published["tasks"] if task["kind"] == "written"] == [
        "management",
        "question-1",
    ]
    assert published["tasks"][2]["html"] == "<p>Is *a* &lt; $b$?</p>"
    with pytest.raises(InputError, match="2 tasks have the id 'n'"):
        parse_course(make_tasks_toml(*[f"{NUMBER}, answer = 1"] * 2))


def test_number_task_run_uses_course_defaults():
    text = make_tasks_toml(f"{NUMBER}, measure = 'updates', {RUN}")
    run = parse_course(f"{text}\n[defaults]\npeak = 0.3").tasks[0].answer_key.run
    assert (run["method"], run["peak"]) == ("step", 0.3)


def test_task_text_renders_markdown_and_tex():
    assert "<em>a</em> <math" in render_block(r"*a* $\frac{\eta}{2} < 1$")
    assert "<mi>η</mi>" in render_block("$$\n\\eta\n$$")
    assert render_block("$5 and $6") == "<p>$5 and $6</p>"
    assert "<img" not in render_block("![a](a.png)")
    for tex in (r"$\frac{$", r"$\etaa$"):
        with pytest.raises(InputError, match="TeX"):
            render_block(tex)


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> <img src=x onerror=x>",
        "[a](javascript:x)",
        r"$\text{<script>x</script>}$ $\text{&lt;img src=x&gt;}$",
        r"$\href{javascript:x}{a}$ $\style{background:url(x)}{a}$",
        r'$\color{" onclick="x}{a}$',
    ],
)
def test_task_html_is_sanitised(text):
    names = set()
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: names.update([tag, *dict(attributes)])
    parser.feed(render_block(text))
    assert "p" in names
    assert not names & {"script", "img", "href", "style", "onclick"}


def test_site_is_independent_of_answer_keys(cli, tmp_path):
    def build_site(name, choice, value, measure, fraction):
        (config := tmp_path / f"{name}.toml").write_text(
            make_tasks_toml(
                f"{CHOICE}, choices = ['a', 'b'], answer = '{choice}', model_answer = '{name}'",
                f"{NUMBER}, answer = {value}, tolerance = {fraction}",
                f"id = 'm', kind = 'number', text = '?', points = 1, measure = '{measure}', {RUN}",
                f"id = 'challenge', points = 1, shares = [1, 1, 1, {fraction}]",
                f"id = 'experiment', points = 1, model_answer = '{name}'",
            )
        )
        assert cli("site", tmp_path / name, "--config", config)[0] == 0
        files = (path for path in (tmp_path / name).rglob("*") if path.is_file())
        return {path.relative_to(tmp_path / name): path.read_bytes() for path in files}

    first_site = build_site("first-secret", "a", 0.123, "updates", 0.1)
    assert first_site == build_site("second-secret", "b", 4.56, "best-update", 0.2)
    assert not [name for name, content in first_site.items() if b"first-secret" in content]


def test_class_data_publishes_only_selected_columns(cli, tmp_path):
    rows = "".join(f"private{n},{n},{n * n},{n % 3}\n" for n in range(20))
    (tmp_path / "class.csv").write_text(f"who,a,b,c\n{rows}")
    (config := tmp_path / "lab.toml").write_text("[data]\nfile = 'class.csv'\nx = 'a'\ny = 'b'")
    assert cli("site", tmp_path / "site", "--config", config)[0] == 0
    page = (tmp_path / "site/index.html").read_text(encoding="utf-8")
    data = json.loads(re.search('id="course">(.*?)</script>', page)[1])["data"]
    text = (tmp_path / "site" / data["path"]).read_text()
    assert (json.loads(text)["record"]["source"]["columns"], "private" in text) == (
        ["a", "b"],
        False,
    )
    (tmp_path / "class.csv").unlink()
    assert "class.csv" in cli("site", tmp_path / "site", "--config", config)[2]


def test_init_keeps_edited_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("init")[0] == cli("init")[0] == 0
    assert parse_course((tmp_path / "lab.toml").read_text()).points == 20
    (tmp_path / "lab.toml").write_text("seed = 1")
    assert (cli("init")[0], (tmp_path / "lab.toml").read_text()) == (2, "seed = 1")


def test_default_course_imports_no_grading_library():
    code = (
        "import sys, schedlab.course.exercises.outputs\n"
        "from schedlab.course import config, public_config\n"
        "public_config.to_public_course(config.Course())\n"
        "print({'jinja2', 'markdown_it', 'latex2mathml', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
