"""A document as running text, and the place of each word in it."""

from collections.abc import Iterator

from corefcli.config import ENGLISH_PRONOUN_CLASSES, ENGLISH_PRONOUNS
from corefcli.document import Document, Mention, Span
from corefcli.formats.chunks import Prediction
from corefcli.formats.corefud.spacing import NO_SPACE
from corefcli.formats.corefud.syntax import CorefudSource
from corefcli.formats.text.syntax import TextSource

ZERO_SIGN = "∅"

_PRONOUNS = frozenset(ENGLISH_PRONOUNS).union(*ENGLISH_PRONOUN_CLASSES)


class Surface:
    """Plain text keeps its own spacing. Any other document has a line for each sentence."""

    def __init__(self, document: Document, show_empty_nodes: bool) -> None:
        self.words: list[str] = []  # by position; an empty node's is empty
        self.starts: list[int] = []
        self.ends: list[int] = []
        self._pronouns: list[bool] = []
        pieces = [document.source.before if isinstance(document.source, TextSource) else ""]
        length, spaces = len(pieces[0]), _spaces(document)
        for sentence in document.sentences:
            for index, word in enumerate(sentence.words):
                if index in sentence.empty_nodes:
                    word, shown, space = ("", ZERO_SIGN, " ") if show_empty_nodes else ("", "", "")
                else:
                    shown, space = word, next(spaces)
                tagged = sentence.pronouns
                self._pronouns.append(not word or (word.lower() in _PRONOUNS if tagged is None else index in tagged))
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

    def wording(self, mention: Mention) -> tuple[str, bool]:
        """What `choose_name` takes: the mention's words, and whether it is a pronoun."""
        start, end = mention.span
        pronoun = mention.pronoun if isinstance(mention, Prediction) else end - start == 1 and self._pronouns[start]
        return " ".join(self.words_of(mention)) or ZERO_SIGN, pronoun


def _spaces(document: Document) -> Iterator[str]:
    """What follows each word that is no empty node."""
    source = document.source
    if isinstance(source, TextSource):
        yield from (space or "" for space in source.spaces)
        return
    offset = 0
    for sentence in document.sentences:
        positions = [offset + index for index in range(len(sentence.words)) if index not in sentence.empty_nodes]
        for position in positions:
            joined = isinstance(source, CorefudSource) and NO_SPACE in source.lines[source.word_lines[position]]
            yield "\n" if position == positions[-1] else " " * (not joined)
        offset += len(sentence.words)
