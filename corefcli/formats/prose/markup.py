"""Parsing HTML as a browser does, within limits on what that may cost."""

import re
from collections import Counter
from html import escape
from typing import Any

from corefcli.errors import InputError

MAX_TAGS = 1_000_000  # a long novel has about 50,000
_MOST_STEPS = 300_000_000  # at a tag, the standard may look through all that are open

_TAG = re.compile(r"<(/?)([a-z][^\s/><]*+)([^<>]*+)", re.IGNORECASE)
_SELF_ENDING = frozenset("p li dd dt td th tr option a br hr img input meta link col wbr area source".split())
_REOPENED = frozenset("b big code em font i nobr s small strike strong tt u".split())  # in each block, until closed
_XML_ONLY = re.compile(r"<!\[CDATA\[((?s:.*?))(?:]]>|\Z)|<((?!br\b)[A-Za-z][^\s/><]*+)([^<>]*+)(?<=/)>")


def parse_html(markup: str | bytes, file: str) -> Any:
    """Bytes are in the encoding that they declare."""
    from selectolax.lexbor import LexborHTMLParser

    _check_cost(markup if isinstance(markup, str) else markup.decode("latin-1"), file)
    return LexborHTMLParser(markup, encoding=True, scripting=True)


def parse_xhtml(markup: str, file: str) -> Any:
    """Many e-books are not well-formed, so XML's empty elements and CDATA are written out for the same parser."""

    def written_out(found: re.Match[str]) -> str:
        return f"<{found[2]}{found[3][:-1]}></{found[2]}>" if found[2] else escape(found[1], quote=False)

    _check_tags(markup, file)
    return parse_html(_XML_ONLY.sub(written_out, markup), file)


def _check_tags(markup: str, file: str) -> None:
    if markup.count("<") > MAX_TAGS:
        raise InputError(file, None, f"a page has more than {MAX_TAGS:,} tags; split it, or save it as plain text")


def _check_cost(markup: str, file: str) -> None:
    _check_tags(markup, file)
    unclosed: Counter[str] = Counter()
    styles: set[str] = set()
    depth = styled = steps = copies = 0
    for found in _TAG.finditer(markup):
        name = found[2].lower()
        if name not in _SELF_ENDING and (change := -bool(unclosed[name]) if found[1] else 1):
            unclosed[name] += change
            depth, styled = depth + change, styled + change * (name in _REOPENED)
        if name in _REOPENED:
            styles = styles if styled else set()
            styles.add(found[0])
        else:
            copies += min(styled, 3 * len(styles))  # of one style, the standard keeps three
        steps += depth
        if steps > _MOST_STEPS or copies > MAX_TAGS:
            raise InputError(file, None, "thousands of its tags are never closed; save it as plain text")
