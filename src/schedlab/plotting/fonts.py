"""Find a font for each character, and measure it. Matplotlib falls back only to listed fonts."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.font_manager import FontPath, FontProperties, fontManager

DEFAULT_FAMILY = "sans-serif"  # DejaVu Sans in matplotlib, and a name that SVG viewers know
# These claim characters for which they hold only placeholders or unrelated symbols.
EXCLUDED_FAMILIES = (
    "Last Resort",
    ".LastRes",
    "LastRes",
    "Adobe Blank",
    "cm",
    "STIXNon",
    "STIXSiz",
)
EMOJI_WIDTH = 1.3
FONT_ERRORS = (OSError, RuntimeError, ValueError)


class Glyph(NamedTuple):
    """`family` is None if no font has the character. `width` is in ems."""

    family: str | None
    width: float


@cache
def find_glyph(character: str) -> Glyph:
    """Return the first font family that can draw `character`, and its width there."""
    category = unicodedata.category(character)
    # An SVG is drawn in the viewer's fonts, where wide characters fill a square or are emoji.
    is_wide = unicodedata.east_asian_width(character) in ("W", "F")
    min_width = (EMOJI_WIDTH if category == "So" else 1) if is_wide else 0
    for family, path in _iter_fonts(category):
        with suppress(*FONT_ERRORS):
            if ord(character) in _get_code_points(path):
                font = font_manager.get_font(path)
                font.clear()
                font.set_size(100, 72)
                width = font.load_char(ord(character)).linearHoriAdvance / 65536 / 100
                # A colour emoji font may hold only bitmaps, which would come out blank.
                if category != "So" or family == DEFAULT_FAMILY or len(font.get_path()[0]):
                    return Glyph(family, max(width, min_width))
    return Glyph(None, 0 if category in ("Mn", "Cf") else EMOJI_WIDTH)


def measure_text(text: str) -> float:
    """Return the width of `text` in ems."""
    return sum(find_glyph(character).width for character in text)


def list_font_families(text: str) -> list[str]:
    """Return the default family, then the fallbacks that `text` needs in order of preference."""
    needed = {find_glyph(character).family for character in text} - {DEFAULT_FAMILY, None}
    return [DEFAULT_FAMILY, *(filter(needed.__contains__, _list_installed()) if needed else ())]


def _iter_fonts(category: str) -> Iterator[tuple[str, FontPath]]:
    properties = FontProperties(
        family=["DejaVu Sans"], style="normal", weight="normal", stretch="normal"
    )
    yield DEFAULT_FAMILY, font_manager.findfont(properties)
    if category != "Co":  # a private-use character differs in every font
        yield from _list_installed().items()


@cache
def _list_installed() -> dict[str, FontPath]:
    """Return the regular font of each family, sans-serif first."""
    # Matplotlib's cached list lacks any font that was installed after its first run.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in fontManager.ttflist}:
        with suppress(*FONT_ERRORS):
            fontManager.addfont(path)
    fonts = sorted(
        (font for font in fontManager.ttflist if not font.name.startswith(EXCLUDED_FAMILIES)),
        key=lambda font: (
            *("Sans" not in font.name, "Mono" in font.name, font.name),
            *(font.style == "normal", font.stretch == "normal"),
            -fontManager.score_weight("normal", font.weight),
        ),
    )
    return {font.name: FontPath(font.fname, font.index) for font in fonts}


@cache
def _get_code_points(path: FontPath) -> frozenset[int]:
    return frozenset(font_manager.get_font(path).get_charmap())
