"""The parts of a self-contained page. Whatever comes from a file is escaped here.

An entity has a number that is unique in the page. Its mentions have the class `e<number>`, and its entry in a list has
the number in `data-entity`. A page has no closing tags, which HTML allows, so documents can be added as they come.
"""

import base64
import hashlib
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files
from typing import NamedTuple

from corefcli.document import Mention, Span
from corefcli.render.nesting import Edge
from corefcli.render.surface import Surface

_GOLDEN_ANGLE = 137.508  # between the hues of neighbours in rank, which keeps the first ones far apart
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
_CONTROLS = '<nav hidden><bdi id="name"></bdi>'


class Entry(NamedTuple):
    entity: int
    name: str
    note: str
    related: Iterable[int] = ()  # entities that light up with it


def page_opening(title: str) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"{_POLICY}{digest}'"
    return f"""<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{escape(title)}</title>
<style>{style}</style>
<script>{script}</script>
{_CONTROLS}<span id="place" aria-live="polite"></span>
<button id="previous" title="Key: p">previous</button><button id="next" title="Key: n">next</button>
<button id="close" title="Key: Escape">close</button></nav>
"""


def is_own_page(opening: str) -> bool:
    """Whether a file that begins so was written by `page_opening`, in any release."""
    return opening.startswith("<!doctype html>") and _POLICY in opening and _CONTROLS in opening


def section_opening(title: str, kind: str) -> str:
    return f'<section class="{kind}"><h1>{escape(title)}</h1><article>'


def section_closing(lists: Iterable[str], ranks: Mapping[int, int]) -> str:
    """Entities of one rank share a colour, and one with none is grey."""
    colours = "".join(
        f".e{entity}{{--h:{(210 + rank * _GOLDEN_ANGLE) % 360:.0f};--s:80%}}" for entity, rank in ranks.items()
    )
    return f"</article><aside>{''.join(lists)}</aside><style>{colours}</style></section>\n"


def entity_list(title: str, entries: Iterable[Entry], remark: str = "") -> str:
    items = "".join(
        f'<li><button class="e{entity}" data-entity="{entity}" data-related="{" ".join(map(str, related))}">'
        f"<bdi>{escape(name)}</bdi><small>{note}</small></button></li>"
        for entity, name, note, related in entries
    )
    return f"<details open><summary>{title}</summary><p>{remark}</p><ol>{items}</ol></details>"


def mention_marks(surface: Surface, mention: Mention, entity: int, wrong: bool = False) -> list[tuple[Span, str]]:
    """For `nest`: each part with its opening tag."""
    title = "" if mention.probability is None else f' title="probability {mention.probability:.2f}"'
    tag = f'<mark class="e{entity}{" wrong" * wrong}"{title}>'
    return [(surface.characters(part), tag) for part in mention.parts]


def markup(piece: str | Edge[str]) -> str:
    """For what `nest` gives."""
    if isinstance(piece, str):
        return escape(piece, quote=False)
    return piece.label if piece.opens else "</mark>"
