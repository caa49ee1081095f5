"""What a name is, which forms of one may mean the same person, and what to call an entity."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from corefcli.language import FEMALE, UNSPACED, Language

_LONGEST_NAME = 6  # words
_SHORT_WORDS = 5
_EPITHET_WORDS = 2
_MAX_CANDIDATES = 1000
_STRAY_SHARE = 0.03
_NEEDLESS_SPACE = re.compile(r" (?=[,.;:!?)\]%]( |$)|['’]s\b|- )|(?<=[(\[$]) |(?<= -) |(?<=s) (?=['’]( |$))")
_INSIDE_A_PHRASE = re.compile(rf"(?<=[^\W\d_]['’]) |(?<={UNSPACED.pattern}) (?={UNSPACED.pattern})")
_NOT_SPELLING = re.compile(r"[\s._-]")
_APOSTROPHES = str.maketrans("’‘", "''")
_PROPER, _SHORT, _LONG, _PRONOUN = range(4)


class PersonName(NamedTuple):
    title: str  # in its first spelling; empty if there is none
    words: tuple[str, ...]  # in lower case; empty for a bare title such as "the Colonel"
    gender: str = ""  # which the title shows
    exclusive: bool = False  # whether the title rules others out
    forms: tuple[tuple[str, ...], ...] = ()  # for each word, itself and its common nicknames


def is_proper_name(words: Sequence[str]) -> bool:
    """By capitals alone. Particles, as in `Catherine de Bourgh`, are short. Stored models depend on this rule."""
    capitalised = [word[:1].isupper() for word in words]
    inner = (capital or (word.isalpha() and len(word) <= 3) for word, capital in zip(words, capitalised, strict=True))
    return capitalised[0] and capitalised[-1] and all(inner)


def name_within(phrase: str, language: Language) -> list[str]:
    """The words of the proper name that a phrase is, once its trimmings are gone; none if it is no name."""
    words = [word for word in language.name_ending.sub("", phrase).split() if word not in ("_", ".", "-")]
    if words and words[-1] in language.ranks and len(words) > 1 and _key(words[-2]) in language.articles:
        return words[-1:]
    while words and _key(words[0]) in language.before_name and (len(words) > 1 or words[0].islower()):
        words.pop(0)
    if language.capital_nouns and len(words) > 1 and words[0].lower() in language.determiners:
        titled = (n for n, word in enumerate(words) if (title := language.titles.get(word.lower())) and title.exclusive)
        words = words[next(titled, len(words)) :]  # "der alte Baron" is a name, and "der Wirt" is none
    if not words or len(words) > _LONGEST_NAME or not words[-1][0].isupper():
        return []
    if len(words) == 1 and (language.is_pronoun(words[0]) or words[0].lower() in language.not_names):
        return []
    is_everyday = phrase.startswith(words[0]) and words[0].lower() in language.everyday
    if is_everyday and (len(words) == 1 or words[0].lower() not in language.titles):
        return []
    others = (word for n, word in enumerate(words) if not word[0].isupper() and (n or word not in language.titles))
    return words if language.particles.issuperset(map(_key, others)) else []


def _key(word: str) -> str:
    return word.lower().replace("’", "'")


def stands_alone(words: Sequence[str], start: int, end: int, language: Language) -> bool:
    """Whether a known alias here is no part of a longer name, and no common word such as "will"."""
    if not words[end - 1][0].isupper():
        return end - start > 1
    before, after = words[start - 1] if start else "", words[end] if end < len(words) else ""
    is_titled = before.lower().rstrip(".") in language.titles
    follows_a_name = before.istitle() and (is_titled or (start > 1 and words[start - 2].isalpha()))
    if after in language.articles and not language.capital_nouns:  # as in "Peter the Great"
        after = words[end + 1] if end + 1 < len(words) else ""
    return not (follows_a_name and before.lower() not in language.narrating) and not (after.istitle() and after[1:])


def alias_key(text: str) -> str:
    """The same for every way of typing an alias, and of splitting it into words."""
    if text.isalpha():
        return text.casefold()
    return _NOT_SPELLING.sub("", unicodedata.normalize("NFC", text)).translate(_APOSTROPHES).casefold()


@lru_cache(maxsize=8192)
def parse_name(phrase: str, language: Language) -> PersonName | None:
    """A bare "Sir" or "Mother" is no name, as it means someone else in each mouth."""
    words, titles = [word.lower().rstrip(".") for word in name_within(phrase, language)], []
    while words and words[0] in language.titles:
        titles.append(language.titles[words.pop(0)])
    words = [language.stem(word) for word in words if _key(word) not in language.particles]
    has_article = _key(phrase.partition(" ")[0]) in language.articles or phrase.rpartition(" ")[2] in language.ranks
    if not words and not (titles and has_article):
        return None
    title, gender, exclusive = titles[0] if titles else ("", "", False)
    forms = (sorted({word}.union(*(group for group in language.nicknames if word in group))) for word in words)
    return PersonName(title, tuple(words), gender, exclusive, tuple(map(tuple, forms)))


@lru_cache(maxsize=8192)
def without_epithet(phrase: str, language: Language) -> str:
    """Of "the gentle Mrs. Hale", the name. Any other phrase stays."""
    article, *words = phrase.split(" ")
    count = next((n for n, word in enumerate(words) if not word.islower()), 0)
    has_epithet = 0 < count <= _EPITHET_WORDS and article.lower() in language.articles and not language.capital_nouns
    is_plain = all(word.isalpha() and word not in language.after_head | language.conjunctions for word in words[:count])
    return " ".join(words[count:]) if has_epithet and is_plain and words[count][0].isupper() else phrase


@lru_cache(maxsize=8192)
def gender_of(phrase: str, language: Language) -> str:
    """As a pronoun, a title or a noun such as "girl" shows it."""
    if gender := language.gender(phrase):
        return gender
    if name := parse_name(phrase, language):
        return name.gender
    first, *rest = _key(phrase).split() or [""]
    ends = (n for n, word in enumerate(rest) if word == "," or (word in language.after_head and word[0] != "'"))
    words = [first, *rest[: next(ends, None)]]
    return language.nouns.get(words[-1], "") if language.conjunctions.isdisjoint(words) else ""


@lru_cache(maxsize=8192)
def names_clash(first: PersonName, second: PersonName) -> bool:
    """Mrs. and Miss Hale are two people, and so are Ann and Eve Hale."""
    both_full = len(first.words) > 1 and len(second.words) > 1
    titles_clash = first.exclusive and second.exclusive and first.title != second.title
    return titles_clash or (both_full and not related(first, second))


@lru_cache(maxsize=8192)
def related(first: PersonName, second: PersonName) -> bool:
    return _shortens(first, second) or _shortens(second, first)


def _shortens(short: PersonName, full: PersonName) -> bool:
    """Whether all the words of one name are in the other, in order, if only as initials or nicknames."""
    if not short.words:
        return short.title == full.title
    rest, own = iter(full.words), zip(short.words, short.forms, strict=True)
    return all(any(other in forms or other == word[0] or word == other[0] for other in rest) for word, forms in own)


def agree_in_title(first: PersonName, second: PersonName) -> bool:
    """A bare surname is that of the man, so "Hale" is no shortening of "Mrs. Hale"."""
    short, full = sorted((first, second), key=lambda name: (len(name.words), bool(name.title)))
    return short.title == full.title or (not short.title and (full.gender != FEMALE or short.words != full.words[-1:]))


def spell(words: str) -> str:
    """Words that are joined by spaces, as people write them: `Ann 's well - known son` is `Ann's well-known son`."""
    return _NEEDLESS_SPACE.sub("", _INSIDE_A_PHRASE.sub("", words))


class Wordings:
    """Counts the ways in which one entity is mentioned, in bounded memory."""

    def __init__(self, language: Language, joins: Sequence[int] = b"") -> None:
        """`joins` says for each word of the document whether no space follows it, if the input shows that."""
        self._language, self._joins = language, joins
        self._starts: dict[str, int] = {}  # where each wording first stands
        self._by_kind: list[Counter[str]] = [Counter() for _ in range(_PRONOUN + 1)]

    def add(self, words: str, pronoun: bool, start: int | None = None, times: int = 1) -> None:
        split, whole = words.split(), words
        if (pronoun and not words.isupper()) or self._language.is_pronoun(words):
            kind = _PRONOUN
        elif (inner := " ".join(name_within(words, self._language))) and inner in words:
            # "my dear Ann" is "Ann", but "the Mouse" keeps its article.
            article = words.removesuffix(inner).strip().lower()
            article = article.rpartition(" ")[2] if inner in self._language.ranks else article
            words, kind = f"{article} {inner}" if _key(article) in self._language.articles else inner, _PROPER
        else:
            is_proper = split and is_proper_name(split) and not self._language.capital_nouns
            is_proper = is_proper and split[0].lower() not in self._language.everyday
            kind = _LONG if not 0 < len(split) <= _SHORT_WORDS else _PROPER if is_proper else _SHORT
        counts = self._by_kind[kind]
        if words in counts or len(counts) < _MAX_CANDIDATES:
            counts[words] += times
            if start is not None and words not in self._starts and (at := f" {whole} ".find(f" {words} ")) >= 0:
                self._starts[words] = start + whole.count(" ", 0, at)

    def _spelt(self, words: str) -> str:
        if not self._joins or " " not in words or (start := self._starts.get(words)) is None:
            return spell(words)
        return "".join(word + " " * (not self._joins[at]) for at, word in enumerate(words.split(" "), start)).strip()

    def proper_names(self) -> list[str]:
        """The commonest first. A word that is as often in lower case only opened a sentence.

        One or two names among a host of descriptions came by a wrong link.
        """
        names = self._by_kind[_PROPER].most_common()
        if self._by_kind[_PROPER].total() < _STRAY_SHARE * self._by_kind[_SHORT].total():
            return []
        return [self._spelt(name) for name, count in names if self._by_kind[_SHORT][name.lower()] < count]

    def name(self) -> str:
        """The commonest wording of the best kind, and of equals the earliest."""
        others = (self._spelt(_commonest(counts)) for counts in self._by_kind[_SHORT:] if counts)
        return next(iter(self.proper_names()), None) or next(others)


def _commonest(counts: Counter[str]) -> str:
    """A capital that opens a sentence makes no other wording."""
    totals: Counter[str] = Counter()
    for words, count in counts.items():
        totals[words.lower()] += count
    return max(counts, key=lambda words: (totals[words.lower()], counts[words]))
