"""All that depends on a text's language. Each language is one file in `data/`, whose keys are `Language`'s fields."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).with_name("data")
MALE, FEMALE = "he/him", "she/her"

UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")  # Chinese and Japanese, with their punctuation
_BOOK_WORDS, _NAME_COUNT = 10_000, 5
_LEAST_STEM = 3
_INSIDE_A_WORD = re.compile(rf" (?=['-]|{UNSPACED.pattern})|(?<=['-]) ")


class Pronoun(IntEnum):
    """Whom a pronoun stands for."""

    OTHER = 0
    SPEAKER = 1
    ADDRESSEE = 2
    MASCULINE = 3
    FEMININE = 4
    SPEAKERS = 5
    PLURAL = 6
    NEUTER = 7


# How tables say what an entity is called in the third person, in every language.
PRONOUN_SETS: Mapping[Pronoun | None, str] = {
    Pronoun.MASCULINE: MALE,
    Pronoun.FEMININE: FEMALE,
    Pronoun.PLURAL: "they/them",
    Pronoun.NEUTER: "it/its",
}


class Title(NamedTuple):
    spelling: str  # the first of its group
    gender: str
    exclusive: bool  # one person does not have two such titles


class Language:
    """A list is written as words between spaces, in lower case. Groups of words are parted by commas."""

    def __init__(self, code: str, data: dict[str, Any]) -> None:
        def words(key: str) -> frozenset[str]:
            return frozenset(data.pop(key, "").split())

        self.code = code  # by ISO 639
        self.name: str = data.pop("name", code)
        self.sample = " ".join(data.pop("sample", "").split())  # running text, on which an export is checked

        self.has_grammar: bool = data.pop("has_grammar", False)  # whether its pronouns can be replaced: see `english/`
        self.common = words("common")  # frequent words that are no words of most other languages

        self.tokenizer: str = data.pop("tokenizer", "Generic")  # which of MorphoDiTa's
        self.unspaced: bool = data.pop("unspaced", False)  # whether words have to be found by a dictionary
        self.word_cuts = re.compile(data.pop("word_cuts", "(?!)"))  # a pattern for where those are cut again
        self.elision: bool = data.pop("elision", False)  # whether an apostrophe ends a word: l' homme
        self.abbreviations = words("abbreviations")  # after which a full stop ends no sentence
        self.ordinal_stops: bool = data.pop("ordinal_stops", False)  # nor after a small number: am 3. Mai
        self.closers = words("closers")  # closing marks that elsewhere open a quotation
        self.spaced_marks: bool = data.pop("spaced_marks", False)  # « Oui, dit-il, je viens. »

        listed = data.pop("pronouns", {})  # a list for each `Pronoun`. A polite form has its capital
        self.pronouns = {word: Pronoun[kind.upper()] for kind, own in listed.items() for word in own.split()}
        self.narrating = words("narrating")  # the subject "I"
        self.narrator: str = data.pop("narrator", "narrator")  # the name of one who has no other
        self.conjunctions = words("conjunctions")  # Tom [and] Mary
        self.before_subject = words("before_subject") | self.conjunctions  # [when] Ann came
        self.not_subjects = words("not_subjects")  # pronouns that cannot be the one who speaks
        self.acronyms = words("acronyms")  # that are spelt like pronouns, in capitals
        self.articles, self.determiners = words("articles"), words("determiners")  # the definite ones, and all
        self.after_head = words("after_head")  # words that follow a phrase's main word

        self.titles = {  # the groups under men and women are exclusive
            word: Title(group[0], FEMALE if "women" in kind else MALE * ("men" in kind), kind in ("men", "women"))
            for kind, own in data.pop("titles", {}).items()
            for group in _groups(own)
            for word in group
        }
        genders = {"men": MALE, "women": FEMALE}
        self.nouns = {word: title.gender for word, title in self.titles.items() if title.gender} | {  # for people
            word: genders[kind] for kind, own in data.pop("nouns", {}).items() for word in own.split()
        }
        self.ranks = words("ranks")  # titles that name someone even in lower case: le baron
        self.kinship = words("kinship")  # titles that go with any other
        # Relatives of whom one has only one, each with its first word.
        self.sole_kin = {word: group[0] for group in _groups(data.pop("sole_kin", "")) for word in group}
        self.wives_titles = words("wives_titles")  # those that may be a mother's, beside her daughter's surname
        self.wives = words("wives")  # his [wife]
        self.plain_titles = words("plain_titles")  # those of people who are called by nicknames
        self.capital_nouns: bool = data.pop("capital_nouns", False)  # whether common nouns have capitals too
        self.trusts_capitals: bool = data.pop("trusts_capitals", False)  # whether `in_text` is left out
        self.everyday: frozenset[str] = frozenset()  # see `in_text`
        endings = (each.partition(">") for each in words("endings"))  # of names' cases. a>b leaves b in the stem
        self._endings = sorted(((old, new) for old, _, new in endings), key=lambda each: (-len(each[0]), each))
        self.nicknames = [list(map(self.stem, group)) for group in _groups(data.pop("nicknames", ""))]
        self.diminutives = words("diminutives")  # endings that make a nickname of any name
        self.before_name, self.after_name = words("before_name"), words("after_name")  # [poor] Ann [herself]
        self.particles = words("particles")  # Anne [de] Witt
        self.not_names = words("not_names") | self.before_name  # even with a capital
        self.addresses = words("addresses")  # which mean someone else in each mouth

        self.speech_verbs = words("speech_verbs")
        self.continuing = words("continuing")  # those of them with which a speaker goes on
        self.before_verb = words("before_verb")  # in a speech tag: [s']écria-t-il
        self.after_verb = words("after_verb")  # and joined to it by a hyphen: disse-[lhe]
        self.strict_tags: bool = data.pop("strict_tags", False)  # whether a tag needs one of `speech_verbs`
        self.dashes = frozenset(data.pop("dashes", "— – ― -- -").split())  # that may open a line of dialogue
        self.bare_tag_dashes: bool = data.pop("bare_tag_dashes", False)  # —Sí —dijo, with no comma before the dash
        self.before_address = words("before_address")  # [oh] Ann!
        self.elided = re.compile(data.pop("elided", "(?!)"))  # a pattern for what follows an apostrophe: 'tis
        self.clipped = words("clipped")  # words that precede one: o'

        self.chapters, self.sections = words("chapters"), words("sections")  # headings with a number, and without
        self.numbers = words("numbers")  # patterns for those that are spelt out
        self.free_headings: bool = data.pop("free_headings", True)  # such as "Erstes Kapitel" and "II. Guiado"
        self.not_speakers = words("not_speakers")  # words that head a line, as in "Note:"
        if data:
            raise ValueError(f"{code}.toml has the unknown key {min(data)}")

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return language_of, (self.code,)

    def in_text(self, sentences: Iterable[Sequence[str]]) -> "Language":
        """Knowing the words that this text mostly has in lower case, whose capital only opens a sentence."""
        if self.trusts_capitals or self.capital_nouns:
            return self
        votes: Counter[str] = Counter()
        openers: Counter[str] = Counter()
        length = 0
        for words in sentences:
            length += len(words)
            for before, word in pairwise(("", *words)):
                if word.islower():
                    votes[word] += 1
                elif word.istitle() and (before.isalpha() or before == ","):
                    votes[word.lower()] -= 1
                elif word.istitle() and before != ".":
                    openers[word.lower()] += 1
        if length >= _BOOK_WORDS:  # where a name would also stand inside a sentence, or come often
            votes.update(word for word, count in openers.items() if word not in votes and count < _NAME_COUNT)
        own = object.__new__(Language)
        vars(own).update(vars(self), everyday=frozenset(word for word, count in votes.items() if count > 0))
        return own

    def pronoun(self, text: str) -> Pronoun | None:
        """`text` is a mention's words, joined by spaces."""
        text = (_INSIDE_A_WORD.sub("", text.replace("’", "'")) if " " in text else text).replace("’", "'")
        return self.pronouns.get(text if text in self.pronouns else text.lower())

    def stem(self, word: str) -> str:
        """What all the cases of a name have in common."""
        stems = (word.removesuffix(old) + new for old, new in self._endings if word.endswith(old))
        return next((stem for stem in stems if len(stem) >= _LEAST_STEM), word)

    def is_pronoun(self, text: str) -> bool:
        """In the wide sense: a word that stands for an entity, and says nothing of which."""
        return self.pronoun(text) is not None and text not in self.acronyms

    def gender(self, text: str) -> str:
        """Empty unless the text is a pronoun such as "he" or "she"."""
        found = PRONOUN_SETS.get(self.pronoun(text), "")
        return found if found in (MALE, FEMALE) else ""

    @cached_property
    def name_ending(self) -> re.Pattern[str]:
        return re.compile(rf" (?:{'|'.join(['[,(;:]', *self.after_name])})(?: |$).*| ['’]s?$")


def _groups(text: str) -> list[list[str]]:
    return [group.split() for group in text.split(",") if group]


def _read(code: str) -> dict[str, Any]:
    """The key `like` names another language, whose values fill in the rest."""
    path = DATA / f"{code}.toml"
    data = tomllib.loads(path.read_text("utf-8")) if code.isalpha() and path.is_file() else {}
    return _read(data.pop("like")) | data if "like" in data else data


@cache
def language_of(code: str) -> Language:
    """One that has no file has empty lists."""
    return Language(code, _read(code))


ENGLISH = language_of("en")
