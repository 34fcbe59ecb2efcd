import re

import pytest
from playwright.sync_api import expect

from schedlab.cli.built_site import render_course_page
from schedlab.course.chapters import OPTIONAL_CHAPTERS
from schedlab.course.config import Course
from schedlab.handlers.recipe import get_recipe_code


def test_code_follows_fields_and_prints_on_one_page(lab):
    lab.show_slot("recipe-code")
    lab.get_field("Optimiser").select_option("nesterov")
    lab.fill_field("Peak rate", "0.07")
    code = get_recipe_code({"optimiser": "nesterov", "method": "warmup-cosine", "peak": 0.07})
    expect(lab.get_slot("recipe-code").locator("pre")).to_have_text(code)
    margin = dict.fromkeys(["top", "right", "bottom", "left"], "15mm")
    assert len(re.findall(rb"/Type /Page\b", lab.page.pdf(format="A4", margin=margin))) == 1


def test_steps_field_scales_warmup(lab):
    lab.show_slot("recipe-code")
    lab.fill_field("Steps", "50000")
    lab.expect_text("recipe-code", "steps = 50000 peak = 0.001 warmup = 5000")


@pytest.mark.parametrize("disabled_chapter", OPTIONAL_CHAPTERS)
def test_no_link_to_disabled_chapter(disabled_chapter):
    chapters = tuple(chapter for chapter in OPTIONAL_CHAPTERS if chapter != disabled_chapter)
    html = render_course_page(Course(chapters=chapters))
    assert set(re.findall(r'href="#([^"]+)"', html)) <= set(re.findall(r' id="([^"]+)"', html))
