"""Counting what a document's links show of each form of a name."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from corefcli.cast.quotations import in_quotations
from corefcli.cast.recasting import alias_key
from corefcli.document import Link
from corefcli.language.people import FEMALE, MALE, PersonName, name_within, parse_name
from corefcli.language.pronouns import FIRST_PERSON, PRONOUN_SETS

NARRATOR = PersonName("", ("<narrator>",))  # stands for "I" outside quotations

_NEAR = 12  # words within which two names are seldom of one person


@dataclass
class Usage:
    count: int = 0
    quoted: int = 0
    alive: int = 0  # how often the model took it for a person or an animal, less how often for anything else
    genders: Counter[str] = field(default_factory=Counter)  # of the pronouns that followed it
    spellings: set[str] = field(default_factory=set)  # as `alias_key` gives them
    joined: Counter[PersonName] = field(default_factory=Counter)  # the names next to it in an entity
    apart: Counter[PersonName] = field(default_factory=Counter)  # the names close by, in other entities


def name_of(link: Link, quotation: Link | None) -> PersonName | None:
    if link.pronoun:
        return NARRATOR if quotation is None and link.text.lower() in FIRST_PERSON else None
    return parse_name(link.text)


def survey_names(links: Iterable[Link]) -> tuple[dict[PersonName, Usage], int]:
    """The names of people and animals, and how many mentions there are in all."""
    usages: dict[PersonName, Usage] = defaultdict(Usage)
    last_names: dict[int, PersonName] = {}  # by entity
    previous: tuple[PersonName, Link, Link | None] | None = None
    mentions = 0
    for link, quotation in in_quotations(links):
        mentions += 1
        earlier = last_names.get(link.entity)
        if (name := name_of(link, quotation)) is None:
            if earlier and (gender := PRONOUN_SETS.get(link.text.lower())) in (MALE, FEMALE):
                usages[earlier].genders[gender] += 1
            elif (common := PersonName("", (link.text,))) in usages:  # its capital only opened a sentence
                usages[common].alive -= 2
            continue
        usage, last_names[link.entity] = usages[name], name
        usage.count += 1
        usage.quoted += quotation is not None
        usage.alive += 0 if link.type is None else 1 if link.type in ("person", "animal") else -1
        usage.spellings.add(alias_key("".join(name_within(link.text))))
        if earlier and earlier != name:
            usage.joined[earlier] += 1
            usages[earlier].joined[name] += 1
        is_near = previous and 0 <= link.mention.span.start - previous[1].mention.span.end < _NEAR
        if previous and is_near and previous[1].entity != link.entity and previous[2] is quotation:
            usage.apart[previous[0]] += 1
            usages[previous[0]].apart[name] += 1
        previous = name, link, quotation
    alive = {
        name: own for name, own in usages.items() if own.alive > 0 or (not own.alive and (name.title or own.genders))
    }
    return alive, mentions
