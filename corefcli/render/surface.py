"""A document as running text, and the place of each word in it."""

from corefcli.document import Document, Mention, Span
from corefcli.language.entities import ZERO_SIGN


class Surface:
    """Plain text keeps its own spacing. Any other document has a line for each sentence."""

    def __init__(self, document: Document, show_empty_nodes: bool) -> None:
        self.words: list[str] = []  # by position; an empty node's is empty
        self.starts: list[int] = []
        self.ends: list[int] = []
        source = document.source
        pieces = [source.space_before() if source else ""]
        length, count = len(pieces[0]), 0
        for sentence in document.sentences:
            end = count + len(sentence.words) - len(sentence.empty_nodes)
            for index, word in enumerate(sentence.words):
                if index in sentence.empty_nodes:
                    word, shown, space = ("", ZERO_SIGN, " ") if show_empty_nodes else ("", "", "")
                else:
                    own = source.space_after(len(self.words), count, count + 1 == end) if source else None
                    count += 1
                    shown, space = word, own if own is not None else "\n" if count == end else " "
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

    def words_of(self, mention: Mention) -> tuple[str, ...]:
        return tuple(word for start, end in mention.parts for word in self.words[start:end] if word)
