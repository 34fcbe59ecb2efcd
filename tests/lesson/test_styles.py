"""The page's markup and its style sheets use the same class names."""

import re
from pathlib import Path

WEB_DIRECTORY = Path(__file__).parents[2] / "web"


def find_names(pattern, *globs):
    paths = [path for glob in globs for path in WEB_DIRECTORY.glob(glob)]
    matches = [match for path in paths for match in re.findall(pattern, path.read_text("utf-8"))]
    return {name for match in matches for name in match.split()}


def test_every_literal_class_has_a_rule():
    used = find_names(r'class="([^"]*)"', "*.html", "lesson/*.md", "src/**/*.tsx")
    defined = find_names(r"\.([a-z][\w-]*)", "styles/*.css", "src/**/*.css")
    assert "status-line" in used
    assert used - defined == set()
