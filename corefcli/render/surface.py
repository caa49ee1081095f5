"""A document as running text, and the place of each word in it."""

from collections.abc import Iterator, Sequence
from itertools import accumulate

from corefcli.describing import ZERO_SIGN
from corefcli.document import Document, Mention, Span


class Surface:
    """Plain text keeps its own spacing. Any other document has a line for each sentence."""

    def __init__(self, document: Document, show_empty_nodes: bool) -> None:
        self.words: list[str] = []  # by position; an empty node's is empty
        self.starts: list[int] = []
        self.ends: list[int] = []
        pieces = [document.layout.before if document.layout else ""]
        length = len(pieces[0])
        for words, shown, space in _tokens(document, ZERO_SIGN * show_empty_nodes):
            is_spelt_out = "".join(words) == shown
            start = length
            for word in words:
                self.words.append(word)
                self.starts.append(start if is_spelt_out else length)
                self.ends.append(start + len(word) if is_spelt_out else length + len(shown))
                start += len(word)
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


def _tokens(document: Document, zero_sign: str) -> Iterator[tuple[Sequence[str], str, str]]:
    """What is written without a space, one after the other: its words, its spelling, and the space that follows."""
    source, spaces = document.source, iter(document.layout.spaces) if document.layout else None
    offset = 0
    for sentence in document.sentences:
        words, nodes, index = sentence.forms if spaces else sentence.words, sentence.empty_nodes, 0
        last = max((index for index in range(len(words)) if index not in nodes), default=0) if nodes else len(words) - 1
        while index < len(words):
            if index in nodes:
                yield [""], zero_sign, " " * bool(zero_sign)
                index += 1
                continue
            token = source.multiword_token(offset + index) if source else None
            if token is None or token[1] < 1 or any(index + step in nodes for step in range(min(token[1], len(words)))):
                token = words[index], 1, bool(source and source.joins_next(offset + index))
            shown, size, joins = token
            space = (next(spaces) or "") if spaces else "\n" if index + size > last else " " * (not joins)
            yield words[index : index + size], shown, space
            index += size
        offset += len(words)
