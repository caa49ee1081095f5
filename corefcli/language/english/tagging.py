"""Small linear classifiers of words in their context. `benchmarks/grammar.py` learns their weights."""

import gzip
import json
import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import cache, lru_cache
from math import exp
from pathlib import Path
from typing import Any

WEIGHTS = Path(__file__).with_name("weights.json.gz")
SCALE = 10  # weights are stored as whole numbers


class Tag(StrEnum):
    NOUN = "NN"
    NOUNS = "NNS"
    NAME = "NNP"
    NAMES = "NNPS"
    DETERMINER = "DT PDT PRP$"
    ADJECTIVE = "JJ JJR JJS"
    NUMBER = "CD"
    PREPOSITION = "IN TO RP"
    CONJUNCTION = "CC"
    PARTICIPLE = "VBN VBG"
    VERB = "VB VBD VBP VBZ MD"
    ADVERB = "RB RBR RBS"
    PRONOUN = "PRP EX WDT WP WP$ WRB"
    POSSESSIVE = "POS"
    OTHER = ""


_TAGS = list(Tag)


@cache
def _weights() -> Any:
    return json.loads(gzip.decompress(WEIGHTS.read_bytes()))


def _scores(task: str, features: Iterable[str]) -> list[int]:
    table = _weights()[task]
    return list(map(sum, zip(*filter(None, map(table.get, features)), strict=True)))


@lru_cache(maxsize=20_000)
def _forms(word: str) -> tuple[str, str]:
    shape = re.sub(r"(.)\1+", r"\1", "".join("X" if c.isupper() else "x" if c.isalpha() else c for c in word[:20]))
    return word.lower().replace("’", "'"), re.sub(r"\d+", "0", shape)


def tag_features(words: Sequence[str]) -> Iterable[tuple[str, ...]]:
    forms = [("<", "<")] * 2 + list(map(_forms, words)) + [(">", ">")] * 2
    for index in range(len(words)):
        (first, _), (before, left), (word, shape), (after, right), (last, _) = forms[index : index + 5]
        is_first = str(not before[-1].isalnum() and before != ",")
        yield (
            *("", "w" + word, "1" + word[-1:], "2" + word[-2:], "3" + word[-3:], "4" + word[-4:]),
            *(f"s{shape} {is_first}", f"p{shape} {word[-1:]}", f"S{left} {shape} {right}", f"c{shape} {word}"),
            *("b" + before, "B" + before[-2:], "f" + first, "a" + after, "A" + after[-2:], "l" + last),
        )


def tag(words: Sequence[str]) -> list[Tag]:
    """For one sentence."""
    return [_TAGS[own.index(max(own))] for own in (_scores("tags", each) for each in tag_features(words))]


def is_common_word(word: str) -> bool:
    return f"cx {word.lower()}" in _weights()["tags"]


def context_features(before: Sequence[str], after: Sequence[str]) -> tuple[str, ...]:
    """Of the words around one that is left out."""
    (earlier, _), (previous, _) = map(_forms, ("<", "<", *before)[-2:])
    (first, shape), (second, _), (third, _) = map(_forms, (*after, ">", ">", ">")[:3])
    return (
        *("", "e" + earlier, "p" + previous, "1" + first, "2" + second, "3" + third, "s" + shape),
        *("x" + first[-2:], "y" + first[-3:], "z" + second[-2:]),
        *(f"P{previous} {first}", f"N{first} {second}", f"X{first[-2:]} {second}"),
    )


def chance(task: str, before: Sequence[str], after: Sequence[str]) -> float:
    """That "her" owns something ("owner"), that "'s" is "has" ("has"), or that "'d" is "had" ("had")."""
    return 1 / (1 + exp(-max(-300, _scores(task, context_features(before, after))[0]) / SCALE))
