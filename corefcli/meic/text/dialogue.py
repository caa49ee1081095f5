"""Who is speaking: each mention's place in a dialogue, and the order of clustering. An addition to the paper.

In `"I know," said Ann`, "I" comes before the mention that explains it. So a quotation's speech tag is clustered ahead
of the quotation. Only punctuation is consulted, so the rules hold for any language that uses quotation marks.
Stored models depend on their exact definition.
"""

from collections.abc import Sequence
from enum import IntEnum

from corefcli.meic.text.passages import Word
from corefcli.meic.text.spans import Site

_TAG_WORDS = 3  # a speech tag begins within so many words of the closing mark
_LEAD_WORDS = 7
_BEFORE_ADDRESS = frozenset(",“\"‘'«„") | {"``"}
_AFTER_ADDRESS = frozenset(",.!?")


class Role(IntEnum):
    NARRATED = 0
    TAG = 1  # "Go," said [Ann].
    FOLLOWER = 2  # "Go." [Ann] turned away.
    LEAD = 3  # [Ann] said: "Go."
    QUOTED = 4
    ADDRESSED = 5  # "Go, [Tom]!"


def arrange(spans: Sequence[Site], words: Sequence[Word], dialogue: bool = True) -> list[tuple[int, Role]]:
    """The index and role of each of `spans`, which are in reading order, in the order that they are to be clustered."""
    if not dialogue:
        return [(index, Role.NARRATED) for index in range(len(spans))]
    roles: list[Role] = []
    places: list[float] = []
    first_quoted: dict[int, int] = {}  # by turn
    tags: dict[int, Site] = {}
    for index, span in enumerate(spans):
        word = words[span.start]
        if word.quoted:
            first_quoted.setdefault(word.turn, index)
            role = Role.ADDRESSED if not span.quotation and _is_set_off(span, words) else Role.QUOTED
        elif word.turn not in tags and (mark := _closing_mark_before(span.start, words)):
            tags[word.turn] = span
            role = Role.FOLLOWER if words[mark - 1].text == "." else Role.TAG
        else:
            role = (
                Role.LEAD if any(other.quoted for other in words[span.end : span.end + _LEAD_WORDS]) else Role.NARRATED
            )
        tag = tags.get(word.turn)
        moves = tag and not word.quoted and span.start < tag.end and word.turn in first_quoted
        roles.append(role)
        places.append(first_quoted[word.turn] - 0.5 if moves else index)
    return [(index, roles[index]) for index in sorted(range(len(spans)), key=places.__getitem__)]


def _closing_mark_before(position: int, words: Sequence[Word]) -> int | None:
    nearby = range(position, max(0, position - _TAG_WORDS - 1), -1)
    return next((mark for mark in nearby if words[mark - 1].quoted), None)


def _is_set_off(span: Site, words: Sequence[Word]) -> bool:
    inner = span.start > 0 and span.end < len(words)
    return inner and words[span.start - 1].text in _BEFORE_ADDRESS and words[span.end].text in _AFTER_ADDRESS
