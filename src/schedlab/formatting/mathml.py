"""Rewrite latex2mathml's MathML 3 as MathML Core, the subset that every browser draws."""

import html
import unicodedata
from functools import cache
from itertools import chain
from xml.etree.ElementTree import Element

# TeX can set these through \href, \style and \class.
_UNSAFE_ATTRIBUTES = ("href", "style", "class", "id", "src", "xmlns")
_ROW_TAGS = ("math", "mrow", "mstyle", "mtd", "msqrt", "mpadded")
_SCRIPT_TAGS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_LIMIT_TAGS = {"msub": "munder", "msup": "mover", "msubsup": "munderover"}
_LIMIT_OPERATORS = ("lim", "sup", "inf", "max", "min")
_ORDINARY_SYMBOLS = frozenset("∇∂∞⊤⊥∀∃∅/.′″‴")
_BARS = frozenset("|‖")
_ACCENTS = frozenset("^~¯˙¨ˇ˘´`˚→")
_THIN_SPACE = "0.167em"
_NAMED_WIDTHS = {"thinmathspace": _THIN_SPACE, "thickmathspace": "0.278em"}
_LINE = "0.06em solid"
_STRIKE = "linear-gradient({},transparent 47%,currentColor 47% 53%,transparent 53%)"
_STRIKE_DIRECTIONS = {
    "updiagonalstrike": "to bottom right",
    "downdiagonalstrike": "to top right",
    "horizontalstrike": "to bottom",
}
_TEXT_STYLES = {
    "bold": "font-weight:bold",
    "italic": "font-style:italic",
    "monospace": "font-family:monospace",
    "sans-serif": "font-family:sans-serif",
}


def convert_to_core(root: Element) -> None:
    """Rewrite `root` in place. Styles are inline, because feedback pages lack the lab's CSS."""
    elements = list(root.iter())
    for element in elements:
        for name in _UNSAFE_ATTRIBUTES:
            element.attrib.pop(name, None)
        _classify_token(element)
        _apply_variant(element)
    for element in elements:
        _convert_layout(element, root.get("display") == "block")
    for element in elements:
        if element.tag in _ROW_TAGS:
            _space_row(element)


def serialise_mathml(element: Element) -> str:
    """Return `element` as escaped markup. latex2mathml's writer passes \\text{<script>} on."""
    attributes = "".join(f' {name}="{html.escape(value)}"' for name, value in element.items())
    content = html.escape(element.text or "") + "".join(map(serialise_mathml, element))
    return f"<{element.tag}{attributes}>{content}</{element.tag}>"


def _add_style(element: Element, style: str) -> None:
    element.set("style", ";".join(filter(None, [element.get("style"), style])))


def _classify_token(element: Element) -> None:
    """Make operators `mo` and ordinary symbols `mi`, as TeX spaces them."""
    text = element.text or ""
    if element.tag not in ("mi", "mo"):
        return
    if len(element):  # \mathop{...} and the like, but a token can hold only text
        element.tag = "mrow"
    elif len(text) != 1 or "fence" in element.attrib or "minsize" in element.attrib:
        return
    elif text in _ORDINARY_SYMBOLS or "Α" <= text <= "Ω":
        element.tag = "mi"
        element.attrib.setdefault("mathvariant", "normal")
    elif text in _BARS:
        element.tag = "mo"
        element.attrib.update(stretchy="false", lspace="0", rspace="0")
    elif element.tag == "mi" and (text in ":;" or unicodedata.category(text) in ("Sm", "Ps", "Pe")):
        element.tag = "mo"
        element.set("stretchy", "false")


def _apply_variant(element: Element) -> None:
    """MathML Core has no `mathvariant` but normal: a styled letter is a character of its own."""
    variant = element.get("mathvariant", "normal")
    if variant == "normal":
        return
    del element.attrib["mathvariant"]
    if element.tag != "mtext":
        element.text = (element.text or "").translate(_get_alphabet(variant))
    elif variant in _TEXT_STYLES:
        _add_style(element, _TEXT_STYLES[variant])


@cache
def _get_alphabet(variant: str) -> dict[int, str]:
    """A translation table to Unicode's mathematical letters, whose names give their style."""
    style = variant.upper().replace("BOLD-", "BOLD ").replace("-ITALIC", " ITALIC")
    table: dict[int, str] = {}
    for character in map(chr, chain(range(0x2100, 0x2135), range(0x1D400, 0x1D800))):
        name = unicodedata.name(character, "").replace("BLACK-LETTER", "FRAKTUR")
        prefix, _, rest = name.removeprefix("MATHEMATICAL ").partition(f"{style} ")
        plain = unicodedata.normalize("NFKC", character)
        if not prefix and rest.startswith(("CAPITAL", "SMALL", "DIGIT")) and len(plain) == 1:
            table.setdefault(ord(plain), character)
    return table


def _convert_layout(element: Element, display: bool) -> None:
    if element.tag == "mspace" and element.get("width") in _NAMED_WIDTHS:
        element.set("width", _NAMED_WIDTHS[element.attrib["width"]])
    elif element.tag == "mtable":
        _style_table(element)
    elif element.tag == "menclose":
        element.tag = "mrow"
        notations = element.attrib.pop("notation").split()
        strikes = [_STRIKE.format(_STRIKE_DIRECTIONS[each]) for each in notations if each != "box"]
        box = f"border:{_LINE};padding:0.2em"
        _add_style(element, f"background:{','.join(strikes)}" if strikes else box)
    elif element.tag in ("mover", "munder") and element[1].text == "―":
        _add_style(element, f"border-{'top' if element.tag == 'mover' else 'bottom'}:{_LINE}")
        element.tag = "mrow"
        del element[1]
    elif element.tag == "mover" and element[1].text in _ACCENTS:
        _add_style(element[1], "math-depth:0")  # with accent="true", it touches the letter
        element[1].text = element[1].text.replace("^", "ˆ").replace("~", "˜")
        element[1].set("stretchy", "false")
    elif display and element.tag in _LIMIT_TAGS and _has_limits(element[0]):
        element.tag = _LIMIT_TAGS[element.tag]
        element[0].set("movablelimits", "true")


def _has_limits(element: Element) -> bool:
    return element.text in _LIMIT_OPERATORS or element.get("movablelimits") == "true"


def _style_table(table: Element) -> None:
    is_equations = table.get("displaystyle") == "true"
    row_lines, column_lines = (table.get(name, "").split() for name in ("rowlines", "columnlines"))
    for row_index, row in enumerate(table):
        for column_index, cell in enumerate(row):
            if side := cell.get("columnalign"):
                _add_style(cell, f"text-align:{side};text-align:-webkit-{side}")
            if is_equations and side:  # each pair of columns meets at its relation
                _add_style(cell, f"padding-{side}:0")
            for edge, lines, index in (
                ("bottom", row_lines, row_index),
                ("right", column_lines, column_index),
            ):
                if index < len(lines) and lines[index] != "none":
                    _add_style(cell, f"border-{edge}:0.06em {lines[index]}")
    for name in ("rowlines", "columnlines", "columnspacing"):  # or Firefox would apply both
        table.attrib.pop(name, None)


def _get_nucleus(element: Element) -> Element:
    return _get_nucleus(element[0]) if element.tag in _SCRIPT_TAGS else element


def _is_function_name(element: Element) -> bool:
    text = element.text or ""
    return element.tag in ("mi", "mo") and len(text) > 1 and text[0].isalpha()


def _is_operand_end(element: Element) -> bool:
    """Whether a minus sign after `element` is a subtraction."""
    if element.tag != "mo":
        return not _is_function_name(element)
    text = element.text or " "
    return text in _BARS or text == "!" or unicodedata.category(text[0]) == "Pe"


def _space_row(row: Element) -> None:
    """Add TeX's thin spaces around a function's name, join :=, and mark unary signs."""
    children: list[Element] = []
    previous = None  # the nucleus of the last child that is not a space
    for child in row:
        if child.text == "=" and children and children[-1].text == ":":
            children[-1].text = ":="
            continue
        nucleus = _get_nucleus(child)
        is_function = _is_function_name(nucleus)
        if is_function and nucleus.tag == "mo":
            nucleus.attrib.update(lspace="0", rspace="0")
        if previous is not None and nucleus.tag != "mspace":
            follows_function = _is_function_name(previous) and (is_function or nucleus.tag != "mo")
            if follows_function or (is_function and _is_operand_end(previous)):
                children.append(Element("mspace", width=_THIN_SPACE))
        if nucleus.text in ("−", "+", "±") and (previous is None or not _is_operand_end(previous)):
            nucleus.set("form", "prefix")
        children.append(child)
        previous = previous if nucleus.tag == "mspace" else nucleus
    row[:] = children
