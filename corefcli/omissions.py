"""Counting what an output cannot hold."""

from collections import Counter
from enum import Enum


class Omission(Enum):
    """In the order of the report: coreference first."""

    ZERO = "zero mentions"
    DISCONTINUOUS = "parts of discontinuous mentions"
    CROSS_SENTENCE = "mentions across a sentence end"
    CROSSING = "mentions that cross another of their entity"
    REPEATED = "mentions that repeat a span"
    BRIDGE = "bridging links"
    SPLIT_ANTECEDENT = "split antecedents"
    HEAD = "mention heads"
    TYPE = "entity types"
    ATTRIBUTES = "mentions' other attributes"
    EMPTY_NODE = "empty nodes"
    MULTIWORD_TOKEN = "multiword tokens"
    COLUMNS = "words' other columns"
    COMMENT = "comment lines"
    KEY = "other JSON keys"
    FIELD = "records' other fields"
    SPEAKER_CHANGE = "changes of speaker inside a sentence"
    SPELLING = "exact spellings of words and speakers"
    EMPTY_DOCUMENT = "documents with no words"


Omissions = Counter[Omission]


def describe(omissions: Omissions) -> str:
    return ", ".join(f"{omission.value} ({omissions[omission]:,})" for omission in Omission if omissions[omission])
