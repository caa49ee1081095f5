"""All that depends on a text's language. Each language is one file in `data/`, whose keys are `Language`'s fields."""

import re
import tomllib
from collections.abc import Mapping
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).with_name("data")
MALE, FEMALE = "he/him", "she/her"

_INSIDE_A_WORD = re.compile(r" (?=['-])|(?<=['-]) ")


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
        self.tokenizer: str = data.pop("tokenizer", "Generic")  # which of MorphoDiTa's
        self.sample = " ".join(data.pop("sample", "").split())  # running text, on which an export is checked

        listed = data.pop("pronouns", {})  # a list for each `Pronoun`
        self.pronouns = {word: Pronoun[kind.upper()] for kind, own in listed.items() for word in own.split()}
        self.narrating = words("narrating")  # the subject "I"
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
        self.kinship = words("kinship")  # titles that go with any other
        self.plain_titles = words("plain_titles")  # those of people who are called by nicknames
        self.nicknames = _groups(data.pop("nicknames", ""))
        self.before_name, self.after_name = words("before_name"), words("after_name")  # [poor] Ann [herself]
        self.particles = words("particles")  # Anne [de] Witt
        self.not_names = words("not_names") | self.before_name  # even with a capital
        self.addresses = words("addresses")  # which mean someone else in each mouth

        self.speech_verbs = words("speech_verbs")
        self.before_address = words("before_address")  # [oh] Ann!
        self.elided = re.compile(data.pop("elided", "(?!)"))  # a pattern for what follows an apostrophe: 'tis
        self.clipped = words("clipped")  # words that precede one: o'

        self.chapters, self.sections = words("chapters"), words("sections")  # headings with a number, and without
        self.numbers = words("numbers")  # patterns for those that are spelt out
        self.not_speakers = words("not_speakers")  # words that head a line, as in "Note:"
        if data:
            raise ValueError(f"{code}.toml has the unknown key {min(data)}")

    def __reduce__(self) -> tuple[Any, tuple[str]]:
        return language_of, (self.code,)

    def pronoun(self, text: str) -> Pronoun | None:
        """`text` is a mention's words, joined by spaces."""
        text = text.lower().replace("’", "'")
        return self.pronouns.get(_INSIDE_A_WORD.sub("", text) if " " in text else text)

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


@cache
def language_of(code: str) -> Language:
    """One that has no file has empty lists."""
    path = DATA / f"{code}.toml"
    return Language(code, tomllib.loads(path.read_text("utf-8")) if path.is_file() else {})


ENGLISH = language_of("en")
