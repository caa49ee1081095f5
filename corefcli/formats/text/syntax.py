"""Where the words of a plain text stand in it."""

from dataclasses import dataclass

from corefcli.document import Source


@dataclass(frozen=True)
class TextSource(Source):
    starts: tuple[int, ...]  # for each position, in code points from the start of the text, not counting its BOM
    spaces: tuple[str | None, ...]  # for each position, what follows the word; None if it ends the text
    before: str  # what precedes the first word of the text; empty in later chunks

    def space_before(self) -> str:
        return self.before

    def space_after(self, position: int, word: int, ends_sentence: bool) -> str:
        return self.spaces[word] or ""
