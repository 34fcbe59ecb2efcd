"""How a report draws what a student wrote, whatever the fonts and settings of the machine."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib.image import imread
from support import make_history

import schedlab
from schedlab.history.serialise import make_empty_history
from schedlab.plotting import rendering
from schedlab.plotting.blocks import MARGIN, PAGE_WIDTH, TEXT_WIDTH, make_paragraph, make_table
from schedlab.plotting.rendering import render_blocks

# Unicode keeps these as non-characters, so no real font has them.
UNDRAWABLE = "\ufdd0\ufdd1"
CHINESE = "学习率太大时，损失会发散（见图）。" * 12


def wrap_lines(text):
    return [block.text for block in make_paragraph(text)]


def get_svg_texts(content):
    return list(ElementTree.fromstring(content).iter("{http://www.w3.org/2000/svg}text"))


def get_dark_pixels(png):
    return imread(io.BytesIO(png))[:, :, :3].min(axis=2) < 0.5


def test_chinese_wraps_outside_punctuation():
    lines = [
        text.text for text in get_svg_texts(render_blocks(make_paragraph(CHINESE), "svg").content)
    ]
    assert "".join(lines) == CHINESE
    assert max(map(len, lines)) * 9 <= TEXT_WIDTH * 72
    assert not any(line[0] in "，。）" or line[-1] == "（" for line in lines)


@pytest.mark.parametrize("text", ["W" * 300, "ill " * 200, "Щедрый шум " * 40])
def test_lines_fill_text_width(text):
    drawn = get_dark_pixels(render_blocks(make_paragraph(text), "png").content)
    right_edge = np.flatnonzero(drawn.any(axis=0))[-1] / drawn.shape[1] * PAGE_WIDTH
    assert PAGE_WIDTH - MARGIN - 1 < right_edge < PAGE_WIDTH - MARGIN + 0.1


def test_indentation_is_preserved():
    code = "def f():\n\tif x:\n        return  " + "word " * 40
    texts = get_svg_texts(render_blocks(make_paragraph(code), "svg").content)
    assert [len(text.text) - len(text.text.lstrip()) for text in texts] == [0, 4, 8, 8, 8]
    space = "{http://www.w3.org/XML/1998/namespace}space"
    assert {text.get(space) for text in texts} == {"preserve"}


def test_wrapping_keeps_text_and_combining_marks():
    assert [line.strip() for line in wrap_lines(" " * 5000 + "far\n\nnear")] == ["far", "", "near"]
    lines = wrap_lines("e\u0301" * 300)
    assert "".join(lines) == "e\u0301" * 300
    assert {line[0] for line in lines} == {"e"}
    assert wrap_lines("a\u200cb\u202ec\uffffd") == ["a\u200cbc d"]


@pytest.fixture
def write_answer(write_json):
    """Return a function that writes a history with one answer. It has no charts, which are slow."""

    def write(answer):
        history = make_empty_history()
        history["student"]["answers"] = [{"id": "why", "question": "Why?", "answer": answer}]
        return write_json(history)

    return write


@pytest.mark.parametrize("file_format", ["pdf", "png"])
def test_missing_glyphs_are_named_on_stderr_and_in_report(
    cli, write_answer, tmp_path, monkeypatch, file_format
):
    drawn, draw_page = [], rendering._draw_page

    def record_text(blocks, height):
        drawn.extend(block.text for block in blocks)
        return draw_page(blocks, height)

    monkeypatch.setattr(rendering, "_draw_page", record_text)
    file = write_answer(UNDRAWABLE)
    status, _, errors = cli("report", file, "--out", tmp_path / f"report.{file_format}")
    assert (status, errors.count("\n")) == (0, 1)
    assert "U+FDD0, U+FDD1" in errors
    assert ".svg" in errors
    assert " ".join(drawn).startswith(errors.removeprefix("schedlab: ").strip())


def test_table_glyphs_are_checked_except_in_svg():
    blocks = make_table([["Method", "Loss"], [UNDRAWABLE, "1"]])
    assert "U+FDD0" in render_blocks(blocks, "png").notice
    assert render_blocks(blocks, "svg").notice is None


def test_pdf_is_paginated():
    content = render_blocks(make_paragraph("Line\n" * 70), "pdf").content
    assert content.count(b"/Type /Page ") == 2


def test_arabic_needs_no_notice():
    assert render_blocks(make_paragraph("معدل التعلم"), "png").notice is None


def run_report_process(file, out, directory, **variables):
    command = [sys.executable, "-m", "schedlab", "report", file, "--out", out]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), **variables}
    result = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return out.read_bytes(), result.stderr


def install_square_font(path, characters):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (1000, 800), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "square"])
    builder.setupCharacterMap({ord(character): "square" for character in characters})
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "square": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "square": (1000, 0)})
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Squares", "styleName": "Regular", "psName": "Squares"})
    builder.setupOS2()
    builder.setupPost()
    path.parent.mkdir(parents=True)
    builder.save(path)


@pytest.mark.skipif(sys.platform != "linux", reason="installs a font by XDG_DATA_HOME")
def test_newly_installed_font_is_used(write_answer, tmp_path):
    file = write_answer(UNDRAWABLE * 20)
    variables = {"XDG_DATA_HOME": str(tmp_path / "data"), "MPLCONFIGDIR": str(tmp_path / "config")}
    (tmp_path / "config").mkdir()
    for cache in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):  # without the new font
        shutil.copy(cache, tmp_path / "config")
    install_square_font(tmp_path / "data" / "fonts" / "squares.ttf", UNDRAWABLE)
    png, errors = run_report_process(file, tmp_path / "a.png", tmp_path, **variables)
    pdf, pdf_errors = run_report_process(file, tmp_path / "a.pdf", tmp_path, **variables)
    assert len(list((tmp_path / "config").glob("fontlist-*.json"))) == 1
    assert (errors, pdf_errors) == ("", "")
    assert b"Squares" in pdf
    squares = 40 * 9 / 72 * 150
    assert np.count_nonzero(abs(get_dark_pixels(png).sum(axis=1) - squares) < 5) > 10


USER_SETTINGS = {
    "savefig.bbox": "tight",
    "text.usetex": True,
    "font.size": 30,
    "font.family": "serif",
}


def test_matplotlibrc_has_no_effect(cli, write_json, tmp_path):
    file = write_json(make_history([schedlab.run("step", allowance=20)]))
    out, directory = tmp_path / "report.png", tmp_path / "settings"
    assert cli("report", file, "--out", out)[0] == 0
    expected = out.read_bytes(), ""
    directory.mkdir()
    settings = "".join(f"{name}: {value}\n" for name, value in USER_SETTINGS.items())
    (directory / "matplotlibrc").write_bytes(f"{settings}no.such.key: 1\n".encode() + b"# caf\xe9")
    # Matplotlib looks in each of these places, and fails on the invalid byte if it reads one.
    variables = dict.fromkeys(("MATPLOTLIBRC", "MPLCONFIGDIR"), str(directory))
    assert run_report_process(file, out, directory, MPLBACKEND="unknown", **variables) == expected


def test_rcparams_have_no_effect_and_are_restored():
    expected = render_blocks(make_paragraph("Some words"), "png")
    with matplotlib.rc_context(USER_SETTINGS):
        assert render_blocks(make_paragraph("Some words"), "png") == expected
        assert matplotlib.rcParams["font.size"] == 30
