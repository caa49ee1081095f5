"""The `[0 … 0]` markup, as a list of words and markers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from corefcli.document import Span

Annotation = dict[Span, int]  # each mention's entity

ZERO = "_"
_ROUND = str.maketrans("[]", "()")
_MARKER = re.compile(r"\[([0-9]{1,9})|([0-9]{1,9})\]")
_TOKEN = re.compile(r"\[\s*[0-9]+|[0-9]+\s*\]|[^\s\[\]]*[^\s\[\]0-9](?=[0-9]+\s*\])|[^\s\[\]]+")


def escape(word: str) -> str:
    """The word as the model sees it: one token, which cannot be taken for a marker."""
    return "_".join(word.translate(_ROUND).split()) or "_"


def opening(entity: int) -> str:
    return f"[{entity}"


def closing(entity: int) -> str:
    return f"{entity}]"


def in_order(spans: Iterable[Span]) -> list[Span]:
    """As they open: by first word, outer ones first."""
    return sorted(spans, key=lambda span: (span.start, -span.end))


def renumber(annotation: Annotation) -> Annotation:
    """Entities count from 0 in order of appearance, which the model finds easier."""
    numbers: dict[int, int] = {}
    return {span: numbers.setdefault(annotation[span], len(numbers)) for span in in_order(annotation)}


def within(annotation: Annotation, start: int, end: int) -> Annotation:
    """The mentions among those words, counted from the first of them."""
    inside = (span for span in annotation if start <= span.start and span.end <= end)
    return {Span(span.start - start, span.end - start): annotation[span] for span in inside}


def mark(words: Sequence[str], annotation: Annotation) -> list[str]:
    """`words` are escaped."""
    before: dict[int, list[str]] = defaultdict(list)
    after: dict[int, list[str]] = defaultdict(list)
    for span, entity in renumber(annotation).items():
        before[span.start].append(opening(entity))
        after[span.end - 1].insert(0, closing(entity))
    return [token for index, word in enumerate(words) for token in (*before[index], word, *after[index])]


def unmark(tokens: Iterable[str]) -> tuple[list[str], Annotation]:
    """Markers that are empty, unclosed or unopened are dropped. Of two on the same words, the outer stays."""
    words: list[str] = []
    annotation: Annotation = {}
    unclosed: dict[int, list[int]] = defaultdict(list)
    for token in tokens:
        marker = _MARKER.fullmatch(token)
        if not marker:
            words.append(token)
        elif marker[1]:
            unclosed[int(marker[1])].append(len(words))
        elif (starts := unclosed[int(marker[2])]) and (start := starts.pop()) < len(words):
            annotation[Span(start, len(words))] = int(marker[2])
    return words, annotation


def split_tokens(text: str) -> list[str]:
    """Generated text to words and markers. A bracket with no number is neither."""
    return ["".join(token.split()) for token in _TOKEN.findall(text)]
