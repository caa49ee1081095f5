"""Plain text with its mentions bracketed, numbered by entity and coloured."""

import re

from corefcli.chunks import Chunk, Writer
from corefcli.render.nesting import nest
from corefcli.render.surface import Surface

_COLOURS = ("red", "green", "blue", "magenta", "cyan", "dark_orange3", "slate_blue1", "yellow4", "deep_pink3")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # a terminal would obey these


class TerminalWriter(Writer):
    def render(self, chunk: Chunk) -> list[str]:
        from rich.console import Console
        from rich.text import Text

        surface = Surface(chunk.document, show_empty_nodes=True)
        marks = [
            (surface.characters(mention.span), number)
            for number, entity in self._numbers.assign(chunk, chunk.document.entities)
            for mention in entity.mentions
        ]
        text, styles = Text(), [""]
        for piece in nest(surface.text, marks):
            if isinstance(piece, str):
                text.append(_CONTROL.sub("\ufffd", re.sub("\r+\n?", "\n", piece)), styles[-1])
            elif piece.opens:
                styles.append(_COLOURS[piece.label % len(_COLOURS)])
                text.append("[", styles[-1])
            else:
                text.append("]" + str(piece.label + 1).translate(_SUBSCRIPTS), styles.pop())
        console = Console()
        with console.capture() as captured:
            console.print(text, end="\n" * (chunk.last and not text.plain.endswith("\n")), soft_wrap=True)
        return [captured.get()]
