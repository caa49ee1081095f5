"""Deciding which forms of a name are one character."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product

from corefcli.cast.survey import Usage
from corefcli.document import NARRATOR_ID
from corefcli.language import Language
from corefcli.language.names import PersonName, agree_in_title, names_clash, related

_GENDER_SHARE = 0.75
_UNRELATED_SHARE = 0.3  # of its mentions, which must be linked for a name to join one that it is nothing like
_LEAST_SHARE = 0.02

Group = list[PersonName]


class Grouping:
    def __init__(self, usages: Mapping[PersonName, Usage], language: Language) -> None:
        self._usages, self._language = usages, language
        self._groups = {name: [name] for name in usages}
        self._by_word: dict[str, list[PersonName]] = defaultdict(list)
        for name in self._groups:
            for form in chain(*name.forms):
                self._by_word[form].append(name)
        pairs = {tuple(sorted(pair)) for name in self._groups for pair in product([name], self._candidates(name))}
        for first, second in sorted(sorted(pairs), key=self._strength, reverse=True):
            own, other = self._groups[first], self._groups[second]
            if own is not other and self._may_merge(first, second):
                own += other
                self._groups.update(dict.fromkeys(other, own))

    def groups(self) -> list[Group]:
        return list({group[0]: group for group in self._groups.values()}.values())

    def characters(self, narrators: Sequence[Sequence[PersonName]] = ()) -> dict[PersonName | None, list[str]]:
        """For each name, the ids of the characters that it may stand for. The likeliest is first."""
        numbers = {group[0]: f"character {number}" for number, group in enumerate(self._groups.values())}
        genders = [self._gender(list(group)) for group in narrators]
        allowed = ("", next(filter(None, genders), ""))
        numbers |= {group[0]: NARRATOR_ID for group, own in zip(narrators, genders, strict=True) if own in allowed}
        found: dict[PersonName | None, list[str]] = {}
        for name, group in self._groups.items():
            fuller = (other for other in self._candidates(name) if _is_surname_of(name, other))
            others = (self._groups[other] for other in fuller if not self._clash([name], self._groups[other]))
            found[name] = list(dict.fromkeys(numbers[each[0]] for each in (group, *others)))
        return found

    def _candidates(self, name: PersonName) -> Iterator[PersonName]:
        sharing = (other for word in name.words for other in self._by_word[word])
        return (other for other in (*sharing, *self._usages[name].joined) if other != name and other in self._groups)

    def _strength(self, pair: tuple[PersonName, ...]) -> tuple[bool, float, int]:
        """The commonest forms join first, so that a rare one cannot come between them."""
        first, second = (self._usages[name] for name in pair)
        support = first.joined[pair[1]] + _UNRELATED_SHARE * min(first.count, second.count)
        return related(*pair), support * all(name.words for name in pair), first.count + second.count

    def _may_merge(self, first: PersonName, second: PersonName) -> bool:
        own, other = self._groups[first], self._groups[second]
        if self._clash(own, other):
            return False
        joined = sum(self._usages[a].joined[b] for a, b in product(own, other))
        apart = sum(self._usages[a].apart[b] for a, b in product(own, other))
        smaller = min(sum(self._usages[name].count for name in group) for group in (own, other))
        if apart > joined + _LEAST_SHARE * smaller:
            return False
        own_titles, other_titles = (
            {name.title for name in group} - self._language.kinship - {""} for group in (own, other)
        )
        if not related(first, second):
            return joined >= max(3, _UNRELATED_SHARE * smaller) and 4 * apart < joined
        if own_titles and other_titles and own_titles.isdisjoint(other_titles):
            # Two men of one family are both linked to their bare surname, so that proves nothing.
            titled = sum(self._usages[a].joined[b] for a, b in product(own, other) if a.title and b.title)
            return titled >= max(1, _UNRELATED_SHARE * smaller)
        if not (first.words and second.words):
            return joined >= max(1, _UNRELATED_SHARE * smaller)
        if set(first.words).isdisjoint(second.words):  # a nickname
            is_evident = own_titles | other_titles <= self._language.plain_titles
        else:
            is_evident = agree_in_title(first, second) or (not apart and self._gender(own) == self._gender(other) != "")
        return is_evident or joined >= max(1, _LEAST_SHARE * smaller)

    def _clash(self, own: Group, other: Group) -> bool:
        genders = {self._gender(own), self._gender(other)} - {""}
        return len(genders) > 1 or any(names_clash(a, b) for a, b in product(own, other))

    def _gender(self, group: Group) -> str:
        if titled := next((name.gender for name in group if name.gender), ""):
            return titled
        votes = sum((self._usages[name].genders for name in group), Counter[str]())
        gender, count = max(votes.items(), key=lambda item: item[1], default=("", 0))
        return gender if count >= max(2, _GENDER_SHARE * votes.total()) else ""


def _is_surname_of(name: PersonName, full: PersonName) -> bool:
    """Or its title, as "the Colonel" is."""
    if not name.words:
        return name.title == full.title
    return len(full.words) > 1 and name.words == full.words[-1:] and agree_in_title(name, full)
