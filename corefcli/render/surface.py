"""A document as running text, and the place of each word in it."""

from itertools import accumulate

from corefcli.document import Document, Mention, Span
from corefcli.language.entities import ZERO_SIGN


class Surface:
    """Plain text keeps its own spacing. Any other document has a line for each sentence."""

    def __init__(self, document: Document, show_empty_nodes: bool) -> None:
        self.words: list[str] = []  # by position; an empty node's is empty
        self.starts: list[int] = []
        self.ends: list[int] = []
        source, layout = document.source, document.layout
        pieces = [layout.before if layout else ""]
        length, count = len(pieces[0]), 0
        for sentence in document.sentences:
            end = count + len(sentence.words) - len(sentence.empty_nodes)
            for index, word in enumerate(sentence.words):
                if index in sentence.empty_nodes:
                    word, shown, space = ("", ZERO_SIGN, " ") if show_empty_nodes else ("", "", "")
                else:
                    shown, count = word, count + 1
                    if layout:
                        space = layout.spaces[count - 1] or ""
                    else:
                        space = "\n" if count == end else "" if source and source.joins_next(len(self.words)) else " "
                self.words.append(word)
                self.starts.append(length)
                self.ends.append(length + len(shown))
                pieces.append(shown + space)
                length += len(pieces[-1])
        self.text = "".join(pieces)

    def characters(self, span: Span) -> Span:
        """Empty for a span of hidden empty nodes."""
        shown = (position for position in reversed(range(*span)) if self.starts[position] < self.ends[position])
        return Span(self.starts[span.start], self.ends[next(shown, span.start)])

    def words_before(self) -> list[int]:
        """For each position and the end, how many words other than empty nodes precede it."""
        return list(accumulate(map(bool, self.words), initial=0))

    def words_of(self, mention: Mention) -> tuple[str, ...]:
        return tuple(word for start, end in mention.parts for word in self.words[start:end] if word)
