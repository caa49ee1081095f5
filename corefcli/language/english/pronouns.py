"""Where a phrase may take the place of a word, and in what form."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from corefcli.language import ENGLISH, Pronoun
from corefcli.language.english.phrases import Word
from corefcli.language.english.tagging import Tag, chance

_OBJECTS = frozenset("him her them".split())
_POSSESSIVE = frozenset("his hers its their theirs".split())
_REPLACED = _OBJECTS | _POSSESSIVE | frozenset("he she it they".split())
_CLITICS = {"'ll": "will", "'re": "are", "'ve": "have"}
_AMBIGUOUS = {"'s": ("is", "has"), "'d": ("would", "had")}
_LIGHT = frozenset("is was be do does did doing done make makes made get got worth".split())
_SURE = 0.93


class Slot(NamedTuple):
    """A pronoun's place in its sentence."""

    kind: Pronoun
    owns: bool = False
    verb: str = ""  # that the contraction after it stands for
    is_object: bool = False
    is_light: bool = False  # next to "be" or "do", where "it" often stands for no phrase


def slot_of(sentence: Sequence[Word], index: int, opens_mention: bool) -> Slot | None:
    """None for a word that has to stay. `opens_mention` is whether the model has a longer mention begin with it."""
    word = sentence[index].text.lower()
    if word not in _REPLACED or sentence[index].text in ENGLISH.acronyms:
        return None
    before = [each.text.lower().replace("’", "'") for each in sentence[max(0, index - 3) : index]]
    after = [each.text.lower().replace("’", "'") for each in sentence[index + 1 : index + 6]]
    if _is_fixed(["", "", "", *before][-3:], word, [*after, "", ""]):
        return None
    kind, following = ENGLISH.pronouns[word], "".join(after[:1])
    if word == "her":
        owns = chance("owner", before, after) if following[:1].isalnum() or opens_mention else 0
        if opens_mention and owns > 0.5:
            return Slot(kind, owns=True)
        return Slot(kind, owns > _SURE, is_object=owns < _SURE) if max(owns, 1 - owns) > _SURE > opens_mention else None
    if following == "'s" and not _may_be_perfect(sentence[index + 2 : index + 6]):
        return Slot(kind, verb="is", is_light=True)
    if following in _AMBIGUOUS:
        perfect = chance(_AMBIGUOUS[following][1], (), after[1:])
        return Slot(kind, verb=_AMBIGUOUS[following][perfect > 0.5]) if max(perfect, 1 - perfect) > _SURE else None
    if following[:1] == "'" and following[1:] and following not in _CLITICS:
        return None
    is_object = word in _OBJECTS or (word == "it" and index > 0 and sentence[index - 1].tag is Tag.VERB)
    return Slot(
        kind,
        word in _POSSESSIVE,
        _CLITICS.get(following, ""),
        is_object,
        not _LIGHT.isdisjoint((following, *before[-1:])),
    )


def _may_be_perfect(after: Sequence[Word]) -> bool:
    word = next((each for each in after if each.tag is not Tag.ADVERB), None)
    return word is not None and (word.tag in (Tag.PARTICIPLE, Tag.VERB) or word.text.endswith(("ed", "en")))


def _is_fixed(before: Sequence[str], word: str, after: Sequence[str]) -> bool:
    is_tag_question = after[0] in ("?", "not") and ("," in before or before[-1] == "n't") and "?" in after[:2]
    is_either = (after[0] in ("or", "/") and after[1] in _REPLACED) or before[-1] == "/"
    is_either = is_either or (before[-1] == "or" and before[-2] in _REPLACED) or before[-2:] == ["s", ")"]
    is_stressed = after[0] in ("own", "all", "both", "each", "who", "-") or after[0].endswith(("self", "selves"))
    is_title = word in ("his", "her", "their") and after[0] in ("majesty", "highness", "lordship", "ladyship", "honour")
    return is_tag_question or is_either or is_stressed or is_title


def names_itself(after: Sequence[Word]) -> bool:
    """As in "Her name is Ruth"."""
    words = " ".join(word.text.lower() for word in after[:4])
    return bool(re.search(r"\bname (is|was|['’]s)|\b(named|called|known as)\b", words))


def is_possessive(phrase: str) -> bool:
    return phrase.endswith(("'s", "’s"))


def possessive(phrase: str, is_plural: bool, apostrophe: str) -> str:
    if is_possessive(phrase):
        return phrase
    return phrase + apostrophe + "s" * (not (is_plural and phrase.endswith("s")))


def fitted(phrase: str, old: str, following: str) -> str:
    """With the capital of the words that it replaces, unless it is spelt like eBay, and with no second full stop."""
    first = phrase.partition(" ")[0]
    phrase = phrase[0].upper() + phrase[1:] if old[0].isupper() and first.islower() else phrase
    return phrase.removesuffix(".") if following.startswith(".") and not following.startswith("..") else phrase
