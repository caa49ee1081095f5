"""The ways in which a training example's earlier sentences are spoilt (section 3.1), for the model to mend.

Each takes the words, their gold annotation and a source of randomness, and gives marked tokens. Where it has nothing
to work on, it gives the gold markup.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import TypeVar

from corefcli.corefgen.markup import Annotation, closing, in_order, mark, opening, renumber, within
from corefcli.document import Span

Corruption = Callable[[Sequence[str], Annotation, Random], list[str]]

JUNK = ("[", "]", "[ ]", "[0", "0]", "[1", "1]", "0", "1", "[0 ]", "[1 ]")
MOST_PLACES = 3  # at which markers, copies or junk are added

T = TypeVar("T")


def _half(items: Sequence[T], random: Random) -> list[T]:
    return random.sample(items, (len(items) + 1) // 2)


def _few(items: Sequence[T], random: Random) -> list[T]:
    return random.sample(items, min(len(items), random.randint(1, MOST_PLACES)))


def _clusters(annotation: Annotation, least: int = 1) -> list[list[Span]]:
    found: dict[int, list[Span]] = {}
    for span in in_order(annotation):
        found.setdefault(annotation[span], []).append(span)
    return [spans for spans in found.values() if len(spans) >= least]


def keep(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    return mark(words, annotation)


def erase(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """No annotation at all, so that the model learns not just to copy."""
    return list(words)


def discard(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Half of the clusters are gone."""
    gone = {span for cluster in _half(_clusters(annotation), random) for span in cluster}
    return mark(words, {span: entity for span, entity in annotation.items() if span not in gone})


def merge(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """The clusters are joined in pairs."""
    clusters = _clusters(annotation)
    random.shuffle(clusters)
    return mark(words, {span: index // 2 for index, cluster in enumerate(clusters) for span in cluster})


def split(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Half of the clusters with several mentions are cut in two."""
    changed = renumber(annotation)
    for number, cluster in enumerate(_half(_clusters(annotation, 2), random), len(annotation)):
        changed |= dict.fromkeys(random.sample(cluster, random.randrange(1, len(cluster))), number)
    return mark(words, changed)


def mix(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Clusters with several mentions keep their sizes, and trade half of their mentions."""
    traded = sorted((random.sample(cluster, len(cluster) // 2) for cluster in _clusters(annotation, 2)), key=len)
    if len(traded) < 2:
        return mark(words, annotation)
    del traded[-1][sum(map(len, traded[:-1])) :]  # the largest cannot give more than the others can take
    spans = [span for own in traded for span in own]
    step = len(traded[-1])  # no cluster gives more, so every mention lands in another
    moved = {span: annotation[spans[index - step]] for index, span in enumerate(spans)}
    return mark(words, annotation | moved)


def shift(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Some mentions begin or end a word or two away."""
    changed = dict(annotation)
    for span in _few(in_order(annotation), random):
        near = (Span(span.start + a, span.end + b) for by in (-2, -1, 1, 2) for a, b in ((by, 0), (0, by)))
        free = [new for new in near if 0 <= new.start < new.end <= len(words) and new not in changed | annotation]
        if free:
            changed[random.choice(free)] = changed.pop(span)
    return mark(words, changed)


def add_markers(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Some markers are followed or preceded by one that has no partner."""
    tokens = mark(words, annotation)
    markers = [index for index, token in enumerate(tokens) if "[" in token or "]" in token]
    for index in sorted(_few(markers, random), reverse=True):
        kind = opening if "[" in tokens[index] else closing
        tokens.insert(index + random.randrange(2), kind(_any_number(annotation, random)))
    return tokens


def add_empty_markers(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    number = _any_number(annotation, random)
    return _inserted(mark(words, annotation), lambda: [opening(number), closing(number)], random)


def duplicate(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Some outermost mentions are followed by two to five copies of themselves, without inner markers."""
    inner = {span for span in annotation for other in annotation if other.start < span.end < other.end}
    ends = {span.end: span for span in reversed(in_order(annotation)) if span not in inner}
    longer, changed = list(words), dict(annotation)
    for span in sorted(_few(list(ends.values()), random), reverse=True):
        length, copies = span.end - span.start, random.randint(2, 5)
        added, later = length * copies, within(changed, span.end, len(longer))
        longer[span.end : span.end] = list(words[span.start : span.end]) * copies
        changed = within(changed, 0, span.end)
        changed |= {Span(a + span.end + added, b + span.end + added): entity for (a, b), entity in later.items()}
        changed |= {Span(a, a + length): annotation[span] for a in range(span.end, span.end + added, length)}
    return mark(longer, changed)


def add_junk(words: Sequence[str], annotation: Annotation, random: Random) -> list[str]:
    """Runs of brackets and numbers."""
    return _inserted(mark(words, annotation), lambda: random.choice(JUNK).split() * random.randint(1, 5), random)


def _any_number(annotation: Annotation, random: Random) -> int:
    return random.randint(0, len(set(annotation.values())))


def _inserted(tokens: list[str], make: Callable[[], list[str]], random: Random) -> list[str]:
    for index in sorted(_few(range(len(tokens) + 1), random), reverse=True):
        tokens[index:index] = make()
    return tokens


CORRUPTIONS: tuple[Corruption, ...] = (
    *(discard, merge, split, mix, shift),
    *(add_markers, add_empty_markers, duplicate, add_junk, erase),
)
