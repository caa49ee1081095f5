"""Taking the marks out of a line, in any of three notations.

The CRAC 2025 shared task has `Ann|[e1] saw her|[e1],[e2 son|e2]`, CorefGen `[0 Ann 0] saw [1 [0 her 0] son 1]`, and a
terminal `[Ann]₁ saw [[her]₁ son]₂`.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

ZERO = "##"
TAG = re.compile(r"\S\|\[[ec]\d+[\],\s]")

_TAGS = re.compile(r"(.+?)((?:\|\[?[a-zA-Z]{0,3}\d{1,9}\]?(?:[,-]\[?[a-zA-Z]{0,3}\d{1,9}\]?)*+)++)(\W*+)")
_ONE_TAG = re.compile(r"(\[?)(\w+)(\]?)")
_NUMBERED = re.compile(r"(?:^|\s)\[\d{1,9} \S.{0,400}? \d{1,9}\](?:\s|$)")
_SUBSCRIPTED = re.compile(r"\][₀-₉]")
_SHOWN = re.compile(r"\[|\][₀-₉]*+|[^\W₀-₉]++|\S")
_LONGEST_TOKEN = 2000


class Marking(NamedTuple):
    words: list[str]
    mentions: list[tuple[int | None, int | None, str]]  # first and last word, None if its bracket is missing; entity


def as_token(word: str) -> str:
    """Spaces part the words of a line, so one word can have none."""
    return "_".join(word.split()) or "_"


def is_marked(line: str) -> bool:
    return bool(TAG.search(line + " ") or _SUBSCRIPTED.search(line) or _NUMBERED.search(line))


def unmark(line: str) -> Marking:
    """A line with no marks is split at its spaces."""
    is_tagged = TAG.search(line + " ")
    if not is_tagged and _SUBSCRIPTED.search(line):
        return _subscripted(line)
    marking, unclosed = Marking([], []), defaultdict[str, list[int]](list)
    for word, opened, closed in _numbered(line) if not is_tagged and _NUMBERED.search(line) else _tagged(line):
        position = len(marking.words) - (not word and not opened)
        marking.words.extend([word] * bool(word))
        for entity in (entity for entity in closed if entity not in opened):
            marking.mentions.append((unclosed[entity].pop() if unclosed[entity] else None, position, entity))
        for entity in opened:
            unclosed[entity].append(position)
        for entity in (entity for entity in closed if entity in opened):
            marking.mentions.append((unclosed[entity].pop() if unclosed[entity] else None, position, entity))
    marking.mentions.extend((start, None, entity) for entity, starts in unclosed.items() for start in starts)
    return marking


def _tagged(line: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for token in line.split():
        found = _TAGS.fullmatch(token) if "|" in token and len(token) < _LONGEST_TOKEN else None
        if found and re.search(r"[\[\]]", found[2]):
            tags = _ONE_TAG.findall(found[2])
            yield found[1], [id for opens, id, _ in tags if opens], [id for _, id, closes in tags if closes]
            yield from [(found[3], [], [])] * bool(found[3])
        else:
            yield token, [], []


def _numbered(line: str) -> Iterator[tuple[str, list[str], list[str]]]:
    for token in line.split():
        found = re.fullmatch(r"\[(\d{1,9})|(\d{1,9})\]", token)
        yield ("", [found[1]] * bool(found[1]), [found[2]] * bool(found[2])) if found else (token, [], [])


def _subscripted(line: str) -> Marking:
    """The text's own brackets have no number."""
    marking, starts = Marking([], []), list[int]()
    for token in _SHOWN.findall(line):
        if token == "[":
            starts.append(len(marking.words))
        elif token[0] == "]":
            start = starts.pop() if starts else None
            marking.mentions.extend([(start, len(marking.words) - 1, token[1:])] * bool(token[1:]))
        else:
            marking.words.append(ZERO if token == "∅" else token)
    return marking
