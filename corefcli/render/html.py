"""The parts of a self-contained page. Whatever comes from a file is escaped here.

An entity has a number that is unique in the page. Its mentions and its entry in a list have the class `e<number>`.
A page has no closing tags, which HTML allows, so documents can be added as they come.
"""

import base64
import hashlib
import re
from collections.abc import Iterable, Mapping
from html import escape
from importlib.resources import files
from typing import Any, NamedTuple

from corefcli.document import Mention, Span
from corefcli.provenance import format_provenance
from corefcli.render.nesting import Edge
from corefcli.render.surface import Surface

_GOLDEN_ANGLE = 137.508  # between the hues of neighbours in rank, which keeps the first ones far apart
_LETTER = re.compile(r"[^\W\d_]")
_RIGHT_TO_LEFT = re.compile(r"(?=[^\W\d_])[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_QUOTED = re.compile(r'[“„«"][^“”„«»"]*+[”“»"]')
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-"
_CONTROLS = '<nav hidden><bdi id="name"></bdi>'


class Entry(NamedTuple):
    entity: int
    name: str
    note: str
    type: str = ""
    aliases: str = ""
    chart: str = ""  # markup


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
<div id="bar"><select id="documents" aria-label="Document" hidden></select>
<button id="list" title="Key: l">list</button></div>
"""


def is_own_page(opening: str) -> bool:
    """Whether a file that begins so was written by `page_opening`, in any release."""
    return opening.startswith("<!doctype html>") and _POLICY in opening and _CONTROLS in opening


def section_opening(title: str, kind: str, language: str = "") -> str:
    stated = f' lang="{escape(language)}"' * bool(language)
    return f'<section class="{kind}"><h1>{escape(title)}</h1><article{stated}>'


def provenance_panel(provenance: Mapping[str, Any]) -> str:
    facts = {key: value for key, value in provenance.items() if key != "options"}
    options = provenance.get("options")
    facts |= options if isinstance(options, dict) else {}
    text = escape(", ".join(f"{key} {value}" for key, value in facts.items() if value != ""))
    return panel("Made by corefcli", f'<p data-made="{escape(format_provenance(provenance))}">{text}</p>', False)


def section_closing(lists: Iterable[str], ranks: Mapping[int, int]) -> str:
    """Entities of one rank share a colour, and one with none is grey."""
    colours = "".join(
        f".e{entity}{{--h:{(210 + rank * _GOLDEN_ANGLE) % 360:.0f};--s:80%}}" for entity, rank in ranks.items()
    )
    return f"</article><aside>{''.join(lists)}</aside><style>{colours}</style></section>\n"


def entity_list(title: str, entries: Iterable[Entry], remark: str = "", searchable: bool = False) -> str:
    """Only the first entry is a stop for the Tab key. The arrow keys lead to the others."""
    items = "".join(
        f'<li><button class="e{entity}" tabindex="{-bool(index)}"><bdi>{escape(name)}</bdi><small>{note}</small>'
        f"{_details(type, aliases)}{chart}</button></li>"
        for index, (entity, name, note, type, aliases, chart) in enumerate(entries)
    )
    search = '<input type="search" placeholder="Search names" aria-label="Search"><output></output>' * searchable
    return panel(title, f"<p>{remark}</p>{search}<ol>{items}</ol>")


def _details(type: str, aliases: str) -> str:
    parts = [escape(type)] * bool(type) + [f"<bdi>{escape(aliases)}</bdi>"] * bool(aliases)
    return f"<span>{' · '.join(parts)}</span>" * bool(parts)


def panel(title: str, markup: str, is_open: bool = True) -> str:
    return f"<details{' open' * is_open}><summary>{title}</summary>{markup}</details>"


def chapter_list(titles: Mapping[int, str]) -> str:
    options = "".join(f'<option value="c{number}">{escape(title)}</option>' for number, title in titles.items())
    return f'<select aria-label="Chapter"><option value="">Chapters ({len(titles)})</option>{options}</select>'


def mention_marks(
    surface: Surface, mention: Mention, entity: int, fault: str = "", pair: int | None = None
) -> list[tuple[Span, str]]:
    """For `nest`: each part with its opening tag. Two mentions with one `pair` are a key's and its match."""
    title = "" if mention.probability is None else f' title="probability {mention.probability:.2f}"'
    paired = "" if pair is None else f' data-pair="{pair}"'
    tag = f'<mark class="{f"e{entity} {fault}".strip()}"{title}{paired}>'
    return [(surface.characters(part), tag) for part in mention.parts]


def speaker_tag(entity: int, name: str) -> str:
    return f'<q class="e{entity}" data-speaker="{escape(name)}">'


def direction(text: str) -> str | None:
    """The way that most of the letters run, if there are any. Narration decides, and not what it quotes."""
    text = narration if _LETTER.search(narration := _QUOTED.sub("", text)) else text
    letters = len(_LETTER.findall(text))
    return None if not letters else "rtl" if 2 * len(_RIGHT_TO_LEFT.findall(text)) > letters else "ltr"


def markup(piece: str | Edge[str]) -> str:
    """For what `nest` gives."""
    if isinstance(piece, str):
        return escape(piece, quote=False)
    return piece.label if piece.opens else f"</{piece.label[1:-1].partition(' ')[0]}>"
