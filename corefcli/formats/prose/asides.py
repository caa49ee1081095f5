"""Counting the visible words of a book or a page that are not part of its story."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator

from corefcli.formats.splitting.blocks import Block

logger = logging.getLogger(__name__)

NOTES, NUMBERS, NAVIGATION, FRONT_MATTER = "notes", "page, line and note numbers", "menus", "title pages and imprints"
FIGURES, CODE, OUT_OF_ORDER = "labels in figures", "code", "pages outside the reading order"
MARGINS, SOUNDS, CONTENTS = "running heads and page numbers", "descriptions of sounds", "tables of contents"


class Asides(Counter[str]):
    def add(self, kind: str, text: str) -> None:
        self[kind] += len(text.split())

    def reported(self, blocks: Iterable[Block], file: str) -> Iterator[Block]:
        """The blocks, and then the warning."""
        has_words = False
        for block in blocks:
            has_words = has_words or (block.prose and bool(block.text.strip()))
            yield block
        if self.total():
            counts = ", ".join(f"{kind} ({count:,})" for kind, count in self.most_common() if count)
            logger.warning("%s: left out words that are not part of the text: %s", file, counts)
        if not has_words:
            logger.warning("%s: no text was found; if it is in pictures, have it recognised (OCR) first", file)
