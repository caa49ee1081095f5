"""Which of a text's words each word of an imperfect copy stands for."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from corefcli.document import Span

_WINDOW = 2000  # words of the copy that are placed at once, so that the cost stays in proportion
_SEED = 3  # words in a row that anchor the rest
_LARGEST_GAP = 250_000  # pairs of words


def align_words(copy: Sequence[str], words: Sequence[str]) -> dict[int, Span]:
    """By index into `copy`, in order. A word that was added has no entry, and one that was changed has."""
    places: dict[int, Span] = {}
    done = reached = 0
    for first, start, size in (*_anchors(copy, words), (len(copy), len(words), 0)):
        end = start if size else min(start, reached + 2 * (first - done) + 20)  # a copy may stop early
        places |= _in_gap(copy, range(done, first), words, range(reached, end))
        places |= {first + step: Span(start + step, start + step + 1) for step in range(size)}
        done, reached = first + size, start + size
    return places


def _anchors(copy: Sequence[str], words: Sequence[str]) -> Iterator[tuple[int, int, int]]:
    def seeds(own: Sequence[str]) -> list[tuple[str, ...]]:
        return list(zip(*(own[step:] for step in range(_SEED)), strict=False))

    done = reached = 0
    while len(copy) > 40 and done < len(copy):
        window = seeds(copy[done : done + _WINDOW]), seeds(words[reached : reached + 4 * _WINDOW])
        blocks = SequenceMatcher(None, *window).get_matching_blocks()[:-1]
        is_last = done + _WINDOW >= len(copy)
        kept = [(done + a, reached + b, size) for a, b, size in blocks if is_last or size > _SEED or a < _WINDOW / 2]
        yield from kept
        if kept and not is_last and kept[-1][0] + kept[-1][2] > done + _WINDOW // 10:
            done, reached = kept[-1][0] + kept[-1][2], kept[-1][1] + kept[-1][2]
        else:
            done, reached = done + _WINDOW, kept[-1][1] + kept[-1][2] if kept else reached


def _in_gap(copy: Sequence[str], own: range, words: Sequence[str], others: range) -> dict[int, Span]:
    places: dict[int, Span] = {}
    if len(own) * len(others) > _LARGEST_GAP:
        return places
    matcher = SequenceMatcher(None, copy[own.start : own.stop], words[others.start : others.stop], autojunk=False)
    for _, first, last, start, end in matcher.get_opcodes():
        left, right = own[first:last], others[start:end]
        if "".join(copy[index] for index in left) == "".join(words[index] for index in right):  # cut in another way
            owners = [index for index in right for _ in words[index]]
            ends = accumulate(len(copy[index]) for index in left)
            for index, stop in zip(left, ends, strict=True):
                places[index] = Span(owners[stop - len(copy[index])], owners[stop - 1] + 1)
        else:
            places |= {index: Span(other, other + 1) for index, other in zip(left, right, strict=False)}
    return places
