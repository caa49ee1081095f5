"""Counting what a document's links show of each form of a name."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from corefcli.cast.quotations import in_quotations
from corefcli.document import ALIVE, Decision, Link, Quotation
from corefcli.language import Language, Pronoun
from corefcli.language.names import PersonName, alias_key, name_within, parse_name

NARRATOR = PersonName("", ("<narrator>",), forms=(("<narrator>",),))  # stands for "I" outside quotations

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


def name_of(link: Decision, quotation: Quotation | None, language: Language) -> PersonName | None:
    if isinstance(link, Link) and link.pronoun:
        return NARRATOR if quotation is None and language.pronoun(link.text) is Pronoun.SPEAKER else None
    return parse_name(link.text, language) if isinstance(link, Link) else None


def survey_names(links: Iterable[Decision], language: Language) -> tuple[dict[PersonName, Usage], int]:
    """The names of people and animals, and how many mentions there are in all."""
    usages: dict[PersonName, Usage] = defaultdict(Usage)
    last_names: dict[str, PersonName] = {}  # by entity
    one_word: dict[str, PersonName] = {}
    previous: tuple[PersonName, Link, Quotation | None] | None = None
    mentions = 0
    for link, quotation in in_quotations(links):
        mentions += 1
        if isinstance(link, Quotation):
            continue
        earlier = last_names.get(link.entity)
        if (name := name_of(link, quotation, language)) is None:
            if earlier and (gender := language.gender(link.text)):
                usages[earlier].genders[gender] += 1
            elif common := one_word.get(link.text):  # its capital only opened a sentence
                usages[common].alive -= 2
            continue
        usage, last_names[link.entity] = usages[name], name
        if not name.title and len(name.words) == 1:
            one_word[name.words[0]] = name
        usage.count += 1
        usage.quoted += quotation is not None
        usage.alive += 0 if link.type is None else 1 if link.type in ALIVE else -1
        usage.spellings.add(alias_key("".join(name_within(link.text, language))))
        if earlier and earlier != name:
            usage.joined[earlier] += 1
            usages[earlier].joined[name] += 1
        is_near = previous and 0 <= link.span.start - previous[1].span.end < _NEAR
        if previous and is_near and previous[1].entity != link.entity and previous[2] is quotation:
            usage.apart[previous[0]] += 1
            usages[previous[0]].apart[name] += 1
        previous = name, link, quotation
    alive = {
        name: own for name, own in usages.items() if own.alive > 0 or (not own.alive and (name.title or own.genders))
    }
    return alive, mentions
