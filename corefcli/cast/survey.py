"""Counting what a document's links show of each form of a name."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from corefcli.cast.quotations import in_quotations
from corefcli.document import ALIVE, Decision, Link, Quotation
from corefcli.language import Language, Pronoun
from corefcli.language.names import PersonName, alias_key, name_within, parse_name, without_epithet

NARRATOR = PersonName("", ("<narrator>",), forms=(("<narrator>",),))  # stands for "I" outside quotations

_SHORTEST_STEM = 4
_NEAR = 12  # words within which two names are seldom of one person


@dataclass
class Usage:
    count: int = 0
    quoted: int = 0
    alive: int = 0  # how often the model took it for a person or an animal, less how often for anything else
    as_wife: int = 0  # how often its entity was called someone's wife next
    genders: Counter[str] = field(default_factory=Counter)  # of the pronouns that followed it
    spellings: set[str] = field(default_factory=set)  # as `alias_key` gives them
    joined: Counter[PersonName] = field(default_factory=Counter)  # the names next to it in an entity
    apart: Counter[PersonName] = field(default_factory=Counter)  # the names close by, in other entities


def name_of(link: Decision, quotation: Quotation | None, language: Language) -> PersonName | None:
    if isinstance(link, Link) and link.pronoun:
        return NARRATOR if quotation is None and language.pronoun(link.text) is Pronoun.SPEAKER else None
    if not isinstance(link, Link):
        return None
    name = parse_name(link.text, language) or _rank(link.text, language)
    if name is None and link.type == "person":
        name = parse_name(without_epithet(link.text, language), language)
    return name and name._replace(forms=tuple((*own, *_stems(own, language)) for own in name.forms))


def _rank(phrase: str, language: Language) -> PersonName | None:
    """Both "the general" and the call "General" mean the General."""
    *before, word = phrase.split(" ")
    is_definite = [each.lower() in language.articles for each in before] == [True] or (not before and word.istitle())
    title = language.titles.get(word.lower())
    is_rank = title and not title.gender and title.spelling not in language.kinship
    return PersonName(title.spelling, ()) if title and is_rank and is_definite else None


def _stems(forms: Iterable[str], language: Language) -> list[str]:
    """Of which these may be diminutives."""
    stems = (form.removesuffix(end) for form in forms for end in sorted(language.diminutives) if form.endswith(end))
    return [stem for stem in stems if len(stem) >= _SHORTEST_STEM]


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
            elif earlier and link.text.rpartition(" ")[2] in language.wives:
                usages[earlier].as_wife += 1
            elif common := one_word.get(link.text):  # its capital only opened a sentence
                usages[common].alive -= 2
            continue
        usage, last_names[link.entity] = usages[name], name
        if not name.title and len(name.words) == 1:
            one_word[name.words[0]] = name
        usage.count += 1
        usage.quoted += quotation is not None
        usage.alive += 0 if link.type is None else 1 if link.type in ALIVE else -1
        usage.spellings.add(alias_key("".join(name_within(without_epithet(link.text, language), language))))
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
