"""Training examples (section 3.1): one to five sentences, the last bare and the others marked rightly or wrongly."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import NamedTuple

from corefcli.config import GeneratorConfig
from corefcli.corefgen.alignment import writable
from corefcli.corefgen.corruptions import CORRUPTIONS, Corruption, keep
from corefcli.corefgen.markup import Annotation, mark, within
from corefcli.corefgen.windows import Line, SentenceWindow, cut_lines, fits
from corefcli.document import Document


class Piece(NamedTuple):
    window: SentenceWindow
    gold: Annotation


class Rewriting(NamedTuple):
    source: list[str]
    piece: Piece

    @property
    def target(self) -> list[str]:
        return mark(self.piece.window.tokens, self.piece.gold)


def gold_annotation(document: Document, lines: Sequence[Line], skipped: Counter[str]) -> Annotation:
    """The mentions that the markup can hold. The others are counted."""
    mentions = [(mention, number) for number, entity in enumerate(document.entities) for mention in entity.mentions]
    whole = [(mention.span, number) for mention, number in mentions if len(mention.parts) == 1]
    distinct = dict(reversed(whole))
    annotation = writable(distinct, [line.end for line in lines])
    skipped["discontinuous"] += len(mentions) - len(whole)
    skipped["repeated"] += len(whole) - len(distinct)
    skipped["crossing a sentence end or another of their entity"] += len(distinct) - len(annotation)
    return annotation


def cut_pieces(
    documents: Iterable[Document], size: Callable[[str], int], config: GeneratorConfig, skipped: Counter[str]
) -> Iterator[Piece]:
    """Each document in runs of as many sentences as fit a window."""
    for document in documents:
        lines = list(cut_lines(document.sentences, size, config.window))
        annotation = gold_annotation(document, lines, skipped)
        runs: list[list[Line]] = []
        for line in lines:
            if runs and fits([*runs[-1], line], config):
                runs[-1].append(line)
            else:
                runs.append([line])
        yield from (Piece(window, window.select(annotation)) for window in map(SentenceWindow, runs))


def make_example(piece: Piece, sentences: int, corruption: Corruption, random: Random) -> Rewriting | None:
    """From the piece's first `sentences`. None if the corruption has nothing there to work on."""
    window = SentenceWindow(piece.window.lines[:sentences])
    tokens, bare = window.tokens, window.lines[-1].tokens
    words = tokens[: -len(bare)]
    earlier = within(piece.gold, 0, len(words))
    context = corruption(words, earlier, random)
    if corruption is not keep and (not earlier or context == mark(words, earlier)):
        return None
    return Rewriting([*context, *bare], Piece(window, within(piece.gold, 0, len(tokens))))


def sample_examples(pieces: Iterable[Piece], count: int, seed: int) -> list[Rewriting]:
    """Drawn evenly from all that the pieces give: each beginning of each, clean and with each corruption.

    A clean one with no mention is a negative example.
    """
    random = Random(seed)
    beginnings = [(piece, length + 1) for piece in pieces for length in range(len(piece.window.lines))]
    kinds = (keep, *CORRUPTIONS)
    order = list(range(len(beginnings) * len(kinds)))
    random.shuffle(order)
    made = (make_example(*beginnings[index // len(kinds)], kinds[index % len(kinds)], random) for index in order)
    return list(islice(filter(None, made), count))
