"""The sliding window of sentences (section 3.2), and the merging of its clusters into a document's entities."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, count
from typing import NamedTuple

from corefcli.config import GeneratorConfig
from corefcli.corefgen.markup import ZERO, Annotation, escape, in_order, within
from corefcli.document import Sentence, Span


class Line(NamedTuple):
    """A sentence, or a part of one that is too long for a window."""

    start: int  # its first word's position in the document
    words: tuple[str, ...]
    tokens: tuple[str, ...]  # the words as the model sees them
    pieces: int

    @property
    def end(self) -> int:
        return self.start + len(self.words)


class SentenceWindow(NamedTuple):
    lines: Sequence[Line]

    @property
    def tokens(self) -> list[str]:
        return [token for line in self.lines for token in line.tokens]

    @property
    def ends(self) -> list[int]:
        return list(accumulate(len(line.words) for line in self.lines))

    def select(self, annotation: Annotation) -> Annotation:
        """The document's mentions that are in it, counted from its first word."""
        return within(annotation, self.lines[0].start, self.lines[-1].end)


def cut_lines(sentences: Iterable[Sentence], size: Callable[[str], int], limit: int) -> Iterator[Line]:
    """`size` is a token's number of pieces, and `limit` the most that a line may have."""
    position = 0
    for sentence in sentences:
        tokens = tuple(ZERO if i in sentence.empty_nodes else escape(word) for i, word in enumerate(sentence.words))
        first = used = 0
        for index, pieces in enumerate(map(size, tokens)):
            if used and used + pieces > limit:
                yield Line(position + first, sentence.words[first:index], tokens[first:index], used)
                first, used = index, 0
            used += pieces
        if used:
            yield Line(position + first, sentence.words[first:], tokens[first:], used)
        position += len(tokens)


def fits(lines: Sequence[Line], config: GeneratorConfig) -> bool:
    return len(lines) <= config.window_sentences and sum(line.pieces for line in lines) <= config.window


class Slide:
    """A window as it moves through a document. Positions and entities in the lines that leave it are the document's."""

    def __init__(self, config: GeneratorConfig) -> None:
        self._config = config
        self._held: deque[Line] = deque()
        self._known: Annotation = {}
        self._fresh = count()

    @property
    def window(self) -> SentenceWindow:
        return SentenceWindow(tuple(self._held))

    @property
    def known(self) -> Annotation:
        """The window's mentions. Its last line has none until it has been revised."""
        return self.window.select(self._known)

    def add(self, line: Line) -> list[tuple[Line, Annotation]]:
        """Gives the lines that make room for it, each with its last revision."""
        held, config, left = self._held, self._config, []
        if len(held) == config.window_sentences:
            # One line always stays, unless it is all the window, or nothing would join the windows.
            left = [self._release() for _ in range(min(config.window_step, max(1, len(held) - 1)))]
        while held and not fits([*held, line], config):
            left.append(self._release())
        held.append(line)
        return left

    def revise(self, annotation: Annotation) -> None:
        start = self._held[0].start
        placed = {Span(a + start, b + start): entity for (a, b), entity in annotation.items()}
        self._known = _merged(self._known, placed, self._fresh)

    def finish(self) -> list[tuple[Line, Annotation]]:
        return [self._release() for _ in range(len(self._held))]

    def _release(self) -> tuple[Line, Annotation]:
        line = self._held.popleft()
        return line, {span: self._known.pop(span) for span in in_order(self._known) if span.start < line.end}


def _merged(known: Annotation, revised: Annotation, fresh: Iterator[int]) -> Annotation:
    """Each revised cluster goes on with the entity that it shares most mentions with, if no other shares more."""
    shared = Counter((revised[span], known[span]) for span in in_order(revised) if span in known)
    entities: dict[int, int] = {}
    for (cluster, entity), _ in shared.most_common():
        if cluster not in entities and entity not in entities.values():
            entities[cluster] = entity
    entities |= {cluster: next(fresh) for cluster in sorted(set(revised.values()) - entities.keys())}
    return {span: entities[cluster] for span, cluster in revised.items()}
