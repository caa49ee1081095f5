"""Deciding which forms of a name are one character."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, product

from corefcli.cast.survey import Usage
from corefcli.document import NARRATOR_ID
from corefcli.language import FEMALE, MALE, Language
from corefcli.language.names import PersonName, agree_in_title, names_clash, related

_GENDER_SHARE = 0.75
_UNRELATED_SHARE = 0.3  # of its mentions, which must be linked for a name to join one that it is nothing like
_LEAST_SHARE = 0.02
_LEAST_AS_WIFE = 2
_LEAST_BEARER, _BEARER_SHARE = 5, 0.75
_LARGE_GROUP = 10  # mentions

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
            least = _LEAST_SHARE * self._size(group)  # a stray full name must not claim the surname
            rivals = (self._groups[other] for other in fuller if self._size(self._groups[other]) >= least)
            others = (other for other in rivals if not self._clash([name], other))
            found[name] = list(dict.fromkeys(numbers[each[0]] for each in (group, *others)))
        return found

    def _candidates(self, name: PersonName) -> Iterator[PersonName]:
        sharing = [other for word in name.words for other in self._by_word[word]] or self._bearers(name)
        return (other for other in (*sharing, *self._usages[name].joined) if other != name and other in self._groups)

    def _bearers(self, title: PersonName) -> list[PersonName]:
        """The one name that nearly always has a rank, if there is one."""
        if title.words or title.gender:
            return []
        counts = {name: own.count for name, own in self._usages.items() if name.words and name.title == title.title}
        least = max(_LEAST_BEARER, _BEARER_SHARE * sum(counts.values()))
        return [name for name, count in counts.items() if count >= least]

    def _strength(self, pair: tuple[PersonName, ...]) -> tuple[bool, int, float, int]:
        """Full names join first and nicknames last. Of equals the commonest do, so that no rare one comes between."""
        first, second = (self._usages[name] for name in pair)
        support = first.joined[pair[1]] + _UNRELATED_SHARE * min(first.count, second.count)
        shared = len({*pair[0].words} & {*pair[1].words}) if pair[0].words and pair[1].words else 1
        return related(*pair), min(shared, 2), support * all(name.words for name in pair), first.count + second.count

    def _may_merge(self, first: PersonName, second: PersonName) -> bool:
        own, other = self._groups[first], self._groups[second]
        if self._clash(own, other) or self._is_her_kinsman(first, second) or self._is_her_kinsman(second, first):
            return False
        joined = sum(self._usages[a].joined[b] for a, b in product(own, other))
        apart = sum(self._usages[a].apart[b] for a, b in product(own, other))
        smaller = min(self._size(own), self._size(other))
        chance = smaller >= _LARGE_GROUP  # two names of one person may stand close together once
        if apart > joined + max(chance, _LEAST_SHARE * smaller):
            return False
        own_titles, other_titles = (
            {name.title for name in self._usual(group)} - self._language.kinship - {""} for group in (own, other)
        )
        if not related(first, second):
            return joined >= max(3, _UNRELATED_SHARE * smaller) and 4 * apart < joined
        if own_titles and other_titles and own_titles.isdisjoint(other_titles):
            # Two men of one family are both linked to their bare surname, so that proves nothing.
            titled = sum(self._usages[a].joined[b] for a, b in product(own, other) if a.title and b.title)
            is_usual = min(self._narrated_with_title(own), self._narrated_with_title(other)) >= _LARGE_GROUP
            return not is_usual and titled >= max(1, _UNRELATED_SHARE * smaller)
        if not (first.words and second.words):
            is_bearer = second in self._bearers(first) or first in self._bearers(second)
            return is_bearer or joined >= max(1, _UNRELATED_SHARE * smaller)
        if set(first.words).isdisjoint(second.words):  # a nickname
            is_evident = own_titles | other_titles <= self._language.plain_titles
        elif not (is_evident := agree_in_title(first, second)) and apart <= chance:
            is_evident = self._gender(own) == self._gender(other) != "" and not self._may_be_daughter(own, other)
        return is_evident or joined >= max(1, _LEAST_SHARE * smaller)

    def _is_her_kinsman(self, bare: PersonName, hers: PersonName) -> bool:
        """Where there is a Mr. Hale, "Hale" is Mrs. Hale only if its own pronouns say so."""
        if bare.title or hers.gender != FEMALE or bare.words != hers.words[-1:]:
            return False
        men = (name for name in self._by_word[bare.words[0]] if name.gender == MALE and name.words[-1:] == bare.words)
        return any(men) and self._gender([bare]) != FEMALE

    def _may_be_daughter(self, *groups: Group) -> bool:
        """Ann Hale is taken for Mrs. Hale only if she is someone's wife."""
        others = [own for own in groups if self._language.wives_titles.isdisjoint(name.title for name in own)]
        return len(others) == 1 and sum(self._usages[name].as_wife for name in others[0]) < _LEAST_AS_WIFE

    def _narrated_with_title(self, group: Group) -> int:
        return sum(self._usages[name].count - self._usages[name].quoted for name in group if name.title)

    def _size(self, group: Group) -> int:
        return sum(self._usages[name].count for name in group)

    def _clash(self, own: Group, other: Group) -> bool:
        genders = {self._gender(own), self._gender(other)} - {""}
        return len(genders) > 1 or any(names_clash(a, b) for a, b in product(self._usual(own), self._usual(other)))

    def _usual(self, group: Group) -> Group:
        """A title that one of the names has only once, in a large group, may be a slip or a joke."""
        is_large = self._size(group) >= _LARGE_GROUP
        return [name for name in group if not is_large or len(name.words) != 1 or self._usages[name].count > 1]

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
