"""Moving mentions to the characters that their names show."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from heapq import merge
from itertools import count

from corefcli.document import Link, Mention, Sentence, Span
from corefcli.language.people import TITLES, name_within

_MISSED = -2  # the entity of a name that was found in the text, and has no link yet
_NOT_SPELLING = re.compile(r"[\s._-]")
_APOSTROPHES = str.maketrans("’‘", "''")


def alias_key(text: str) -> str:
    """The same for every way of typing an alias, and of splitting it into words."""
    return _NOT_SPELLING.sub("", text).translate(_APOSTROPHES).casefold()


def follow_names(links: Callable[[], Iterable[Link]], owners: Callable[[], Iterable[Sequence[int]]]) -> Iterator[Link]:
    """Each mention goes to the character that its entity was last named as, so that drift ends at every name.

    `owners` gives, for each link, the characters that it may name, the likeliest first. Both are gone through twice,
    since the mentions before an entity's first name follow that name.
    """
    current = _first_owners(links(), owners())
    for link, own in zip(links(), owners(), strict=True):
        if own and current.get(link.entity) not in own:
            current[link.entity] = own[0]
        yield link._replace(entity=current.get(link.entity, link.entity))


def _first_owners(links: Iterable[Link], owners: Iterable[Sequence[int]]) -> dict[int, int]:
    """A name that only one character has counts before an earlier one that several share."""
    found: dict[int, Sequence[int]] = {}
    for link, own in zip(links, owners, strict=True):
        earlier = found.get(link.entity, ())
        if own and (not earlier or (len(earlier) > 1 and len(own) == 1 and own[0] in earlier)):
            found[link.entity] = own
    return {entity: own[0] for entity, own in found.items()}


def with_missed_names(
    links: Iterable[Link], sentences: Iterable[Sentence], keys: Collection[str], first_entity: int
) -> Iterator[Link]:
    """Where the text has one of the aliases and no link names it, it becomes a mention, alone in a new entity."""
    numbers, step = count(first_entity), 0
    around: list[Link] = []  # the links that have begun and not ended
    for link in merge(links, _occurrences(sentences, keys), key=lambda link: link.mention.parts[0].start):
        span = link.mention.span
        around = [other for other in around if other.mention.span.end > span.start]
        if link.entity != _MISSED:
            around, step = around + [link] * (not link.quotation), link.step
            yield link
        elif not any(_names(other, link) or other.mention.span.crosses(span) for other in around):
            yield link._replace(entity=next(numbers), step=step)


def _names(link: Link, occurrence: Link) -> bool:
    is_same = link.mention.span == occurrence.mention.span
    return is_same or alias_key(occurrence.text) in alias_key("".join(name_within(link.text)))


def _occurrences(sentences: Iterable[Sentence], keys: Collection[str]) -> Iterator[Link]:
    """The longest alias at each place, unless it is part of a longer name or is a common word, such as "will"."""
    beginnings = {key[:length] for key in keys for length in range(1, len(key) + 1)}
    offset = 0
    for sentence in sentences:
        words, start = sentence.words, 0
        spelt = [_word_key(word) for word in words]
        while start < len(words):
            key, end = "", start
            for last in range(start, len(words)) if spelt[start] in beginnings else ():
                if (key := key + spelt[last]) not in beginnings:
                    break
                end = last + 1 if key in keys and spelt[last] else end
            if end > start and _stands_alone(words, start, end):
                mention = Mention((Span(offset + start, offset + end),))
                yield Link(mention, _MISSED, None, " ".join(words[start:end]), False)
            start = max(end, start + 1)
        offset += len(words)


def _word_key(word: str) -> str:
    return word.casefold() if word.isalpha() else alias_key(word)


def _stands_alone(words: Sequence[str], start: int, end: int) -> bool:
    if not words[end - 1][0].isupper():
        return end - start > 1
    before, after = words[start - 1] if start else "", words[end] if end < len(words) else ""
    follows_a_name = before.istitle() and (
        before.lower().rstrip(".") in TITLES or (start > 1 and words[start - 2].isalpha())
    )
    return not (follows_a_name and before != "I") and not (after.istitle() and len(after) > 1)
