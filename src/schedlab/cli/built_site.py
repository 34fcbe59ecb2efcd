"""The site that the package carries, and its page with a course's settings."""

import html
import json
import re
from pathlib import Path

from schedlab.course.chapters import OPTIONAL_CHAPTERS
from schedlab.course.config import Course
from schedlab.course.public_config import PublicData, to_public_course
from schedlab.validation import InputError

SITE_DIRECTORY = Path(__file__).parent.parent / "site"
PAGE = "index.html"


def get_site_directory() -> Path:
    """Return the directory of the built site; raise InputError if it has not been built."""
    if not (SITE_DIRECTORY / PAGE).is_file():
        raise InputError("This copy has no built site. Run scripts/run, or reinstall with pip.")
    return SITE_DIRECTORY


def render_course_page(course: Course, data: PublicData | None = None) -> str:
    """Return index.html with its marked regions filled in for `course` and its class `data`."""
    paragraphs = re.split(r"\n\s*\n", course.introduction)
    settings = json.dumps(to_public_course(course, data)).replace("<", "\\u003c")
    regions = {
        "head-title": f"<title>{html.escape(course.title)} · schedlab</title>",
        "title": html.escape(course.title),
        "introduction": "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs),
        "course": f'<script type="application/json" id="course">{settings}</script>',
        **{name: "" for name in OPTIONAL_CHAPTERS if name not in course.chapters},
    }
    if course.seed != Course().seed:
        regions["default-draw"] = ""
    return _fill_regions((get_site_directory() / PAGE).read_text(encoding="utf-8"), regions)


def _fill_regions(page: str, regions: dict[str, str]) -> str:
    """A region that is kept may contain others, such as a link to a removed chapter."""

    def fill_region(region: re.Match[str]) -> str:
        name, content = region.groups()
        if name in regions:
            return regions[name]
        return f"<!--{name}-->{_fill_regions(content, regions)}<!--/{name}-->"

    return re.sub(r"<!--([a-z-]+)-->(.*?)<!--/\1-->", fill_region, page, flags=re.DOTALL)
