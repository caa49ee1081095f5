"""The MISC attributes by which CoNLL-U keeps the white space of a plain text."""

from collections.abc import Iterator

from corefcli.document import Layout
from corefcli.formats.annotated.corefud.syntax import NO_SPACE

_ESCAPES = {" ": "\\s", "\t": "\\t", "\r": "\\r", "\n": "\\n"}


def space_attributes(layout: Layout) -> Iterator[str]:
    """The MISC cell of each word. The validator refuses `SpaceAfter=No` at the end of a document."""
    for position, space in enumerate(layout.spaces):
        items = [] if space in (" ", None) else [f"SpacesAfter={_escaped(space)}" if space else NO_SPACE]
        if position == 0 and layout.before:
            items.append(f"SpacesBefore={_escaped(layout.before)}")
        yield "|".join(items) or "_"


def _escaped(space: str) -> str:
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in space)
