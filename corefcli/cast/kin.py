"""The pass that makes "my father" one person in each speaker's mouth."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from corefcli.cast.quotations import in_quotations
from corefcli.document import Decision, EntityTable, Link, Quotation
from corefcli.language import Language, Pronoun

_LEAST_USES, _LEAST_SHARE = 2, 0.7
_LONGEST = 4  # words

Tie = tuple[str, str]  # a speaker, and a kind of relative


def find_kin(decisions: Iterable[Decision], table: EntityTable, language: Language) -> dict[Link, str]:
    """Such phrases that are in an entity with no name, and their pronouns, each with the character that is meant.

    That is the one whom the speaker calls so elsewhere.
    """
    named: dict[Tie, Counter[str]] = defaultdict(Counter)
    unnamed: dict[Tie, list[Link]] = defaultdict(list)
    for link, tie in _relatives(decisions, language):
        if not table[link.entity].aliases:
            unnamed[tie].append(link)
        elif not link.pronoun and link.entity != tie[0]:
            named[tie][link.entity] += 1
    return {
        link: id
        for tie, links in unnamed.items()
        for id, count in named[tie].most_common(1)
        if count >= max(_LEAST_USES, _LEAST_SHARE * named[tie].total())
        for link in links
    }


def _relatives(decisions: Iterable[Decision], language: Language) -> Iterator[tuple[Link, Tie]]:
    last: tuple[Quotation, str, Tie] | None = None  # with the phrase's entity
    for link, quotation in in_quotations(decisions):
        if not isinstance(link, Link) or not quotation or not quotation.entity:
            continue
        if kind := _kind_of(link.text, language):
            last = quotation, link.entity, (quotation.entity, kind)
            yield link, last[2]
        elif last and last[:2] == (quotation, link.entity) and language.gender(link.text):
            yield link, last[2]


def _kind_of(phrase: str, language: Language) -> str:
    """Of a phrase such as "my poor father", or the call "Papa"."""
    words = phrase.lower().split(" ")
    if len(words) > _LONGEST or not (kinds := [language.sole_kin[word] for word in words if word in language.sole_kin]):
        return ""
    others = [word for word in words if word not in language.sole_kin]
    mine = [word for word in others if language.pronoun(word) is Pronoun.SPEAKER]
    is_plain = all(word in mine or word in language.before_name for word in others)
    return kinds[0] if is_plain and (mine or not others) else ""
