"""Entities and their mentions, as the cache holds them."""

from dataclasses import dataclass, field
from typing import NamedTuple

from corefcli.meic.memory.identity import Identity

GENDERS = 5  # none, and the four of `Member.gender`


class Member(NamedTuple):
    slot: int  # the row that holds the mention's vectors and traits
    text: str  # its words in lower case, joined by single spaces
    pronoun: bool
    names: tuple[str, ...] = ()  # what it is looked up by, once its entity has been evicted
    proper: bool = False  # whether it is written like a proper name
    gender: int = 0  # from 1, if it is a pronoun such as he, she, they or it


@dataclass(eq=False, slots=True)
class CachedEntity:
    id: int  # in the order of clustering
    latest_before: int = 0  # the slot of the mention before its latest
    entry_step: int = 0  # when it came into the cache, new or recalled
    last_step: int = 0
    mention_count: int = 0  # all that it has had, kept or not
    mentions_since_entry: int = 0  # `em`
    remaining: int = 0  # `rm`: gold mentions still to come, known in training only
    members: list[Member] = field(default_factory=list)
    proper_names: dict[str, int] = field(default_factory=dict)  # how often it has had each of its commonest
    genders: list[int] = field(default_factory=lambda: [0] * GENDERS)  # how many mentions have shown each
    gender: int = 0  # the one shown most
    identity: Identity | None = None  # kept at prediction only
