"""The course's chapters, in order. The page's menu and routes are generated from this list."""

from typing import NamedTuple


class Chapter(NamedTuple):
    """`id` is the route, and names the text in web/lesson and the views in web/src/chapters."""

    id: str
    title: str
    optional: bool
    appendix: bool = False  # reachable by link, but unnumbered and not in the menu
    numpy: bool = False  # opening the chapter starts the numpy download


CHAPTERS = (
    Chapter("guided", "Schedules", optional=False),
    Chapter("why", "Why", optional=True, numpy=True),
    Chapter("line-search", "Line search", optional=True),
    Chapter("optimisers", "Optimisers", optional=True),
    Chapter("network", "Network", optional=True, numpy=True),
    Chapter("challenge", "Challenge", optional=True, numpy=True),
    Chapter("experiment", "Experiment", optional=True),
    Chapter("hand-in", "Hand in", optional=False),
    Chapter("recipe", "The recipe", optional=True, appendix=True),
)
OPTIONAL_CHAPTERS = tuple(chapter.id for chapter in CHAPTERS if chapter.optional)
