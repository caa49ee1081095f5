"""From a mention to the phrase with which a writer would refer to its entity again."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from corefcli.language import ENGLISH
from corefcli.language.english.tagging import Tag, is_common_word
from corefcli.language.names import spell

ARTICLE = "the"
OWN_VOICE = frozenset("my our your thy".split())  # they mean someone else in each mouth

_OWNERS = OWN_VOICE | frozenset("his her its their".split())
_QUANTIFIERS = frozenset(
    "no neither either every each any few most whoever whatever which what whose nobody none nothing everybody "
    "everyone everything anybody anyone anything somebody someone something".split()
)
_POINTING = frozenset("the this that these those".split())
_INTRODUCING = frozenset("a an some many several both all such about around over nearly".split())
_MEASURES = frozenset("lot lots couple number kind kinds sort sorts type types bunch rest part half majority".split())
_COPULAS = frozenset("am is are was were be been being 's 're 'm as become became becomes remains remained".split())
_SMALL_IN_NAMES = ENGLISH.particles | {"&", "the", "for", "on", "and"}
_JOINING = _SMALL_IN_NAMES | ENGLISH.after_head | ENGLISH.determiners | ENGLISH.pronouns.keys() | {"or", "like"}
_NOUNS = (Tag.NOUN, Tag.NOUNS, Tag.NAME, Tag.NAMES)
_PLURAL = (Tag.NOUNS, Tag.NAMES)
_INSIDE = (*_NOUNS, Tag.ADJECTIVE, Tag.NUMBER, Tag.ADVERB, Tag.PARTICIPLE, Tag.CONJUNCTION, Tag.POSSESSIVE)
_MARKS = frozenset("\"'“”‘’_*")
_LONGEST, _WHOLE = 8, 6  # words of any phrase, and of one that keeps what follows its main word


class Word(NamedTuple):
    text: str
    tag: Tag
    joins: bool | None  # whether no space follows; None where the input does not say


class Phrase(NamedTuple):
    text: str  # as within a sentence, and without `owner`
    head: str  # its main word, in lower case
    is_name: bool
    is_plural: bool
    is_cut: bool = False  # whether words after the main one were left out
    is_definite: bool = False  # whether it was so in the text
    owner: str = ""  # the pronoun that it begins with


def is_quantified(words: Sequence[Word]) -> bool:
    """A pronoun that such a phrase binds stands for no one thing."""
    return words[0].text.lower() in _QUANTIFIERS and not (words[0].tag is Tag.NAME and len(words) > 1)


def is_predicate(before: Sequence[Word]) -> bool:
    """Whether a phrase after these words says what something is."""
    words = [word.text.lower().replace("’", "'") for word in before[-4:] if word.tag is not Tag.ADVERB]
    is_inverted = words[-2:-1] in (["there"], ["such"], ["well"])
    return bool(words) and words[-1] in _COPULAS and before[-1].tag is not Tag.POSSESSIVE and not is_inverted


def phrase_of(words: Sequence[Word], following: Word | None, is_person: bool) -> Phrase | None:
    """None for a clause, a pronoun, and a phrase that cannot be made short."""
    units = _units(words, following)
    if not units or is_quantified(units):
        return None
    units = _retagged(units, is_person)
    texts = [unit.text.lower() for unit in units]
    start = int(len(units) > 1 and texts[0] in _POINTING | _OWNERS | _INTRODUCING)
    start += texts[0] in _INTRODUCING and len(units) > 2 and texts[1] in _POINTING | _INTRODUCING
    end = _core_end(units, start)
    if end == start or (end < len(units) and units[end].tag is Tag.VERB) or "or" in texts[:end]:
        return None
    core, rest, opener = units[start:end], units[end:], texts[0] * bool(start)
    if texts[end : end + 1] == ["of"] and (core[-1].tag not in _NOUNS or texts[end - 1] in _MEASURES):
        return None
    is_pair = "and" in texts[start + 1 : end] and any(unit.tag in _NOUNS for unit in units[: texts.index("and")])
    return _as_name(opener, core, is_pair, is_person) or _as_description(opener, core, rest, is_pair)


def _as_name(opener: str, core: list[Word], is_pair: bool, is_person: bool) -> Phrase | None:
    name, is_plural = _name_in(core, is_person and not is_pair), is_pair or core[-1].tag in _PLURAL
    is_described = len(name) < len(core) and (is_person or any(u.tag in _NOUNS for u in core[: -len(name) or None]))
    has_article = (opener == ARTICLE or (opener in _POINTING and not is_person)) and not is_described
    is_of_a_kind = opener in ("a", "an") or opener in _OWNERS or (opener and is_plural)  # a Ford, two Danes
    if not 0 < len(name) <= _LONGEST or (is_of_a_kind and not has_article and (is_plural or not is_person)):
        return None
    return Phrase(f"{ARTICLE} " * has_article + _spelt(name), core[-1].text.lower(), True, is_plural)


def _as_description(opener: str, core: list[Word], rest: list[Word], is_pair: bool) -> Phrase | None:
    head, is_plural = core[-1], is_pair or core[-1].tag in _PLURAL
    if ENGLISH.is_pronoun(head.text) or (not opener and head.tag not in _NOUNS) or len(core) >= _LONGEST:
        return None
    is_short = bool(rest) and bool(opener) + len(core) + len(rest) <= _WHOLE
    keeps_rest = is_short and rest[0].tag is Tag.PREPOSITION and rest[0].text.lower() != "that"
    keeps_rest = keeps_rest and not any(ENGLISH.is_pronoun(unit.text) or unit.tag is Tag.VERB for unit in rest)
    kept = core + rest * keeps_rest
    if any(unit.text.lower() in _OWNERS for unit in kept):
        return None
    if kept[0].text.istitle() and not opener and (len(core) == 1 or core[0].tag not in (Tag.NAME, Tag.NAMES)):
        kept[0] = kept[0]._replace(text=kept[0].text.lower())
    is_bare = not opener and (not is_plural or is_pair or Tag.POSSESSIVE in (unit.tag for unit in core))
    owner, is_cut = opener * (opener in _OWNERS), bool(rest) and not keeps_rest
    text = f"{ARTICLE} " * (not is_bare and not owner) + _spelt(kept)
    return Phrase(text, head.text.lower(), False, is_plural, is_cut, opener in _POINTING, owner)


def _retagged(units: list[Word], is_person: bool) -> list[Word]:
    """A mention's first word may be a name that the tagger missed, and the words before a person's name are a title."""
    if units[0].text.istitle() and _is_missed_name(units, is_person):
        units[0] = units[0]._replace(tag=Tag.NAME)
    ends_in_name = is_person and 2 < len(units) <= _WHOLE and all(unit.tag is Tag.NAME for unit in units[-2:])
    if ends_in_name and all(
        u.text.isalpha() and u.text.lower() not in _JOINING and u.tag is not Tag.PARTICIPLE for u in units
    ):
        return [unit if unit.tag in _NOUNS else unit._replace(tag=Tag.NOUN) for unit in units]
    return units


def _is_missed_name(units: Sequence[Word], is_person: bool) -> bool:
    """A sentence's first capital tells the tagger little."""
    first = units[0]
    if ENGLISH.is_pronoun(first.text) or first.tag in (Tag.NOUNS, Tag.NAMES, Tag.DETERMINER, Tag.NUMBER):
        return False
    if len(units) == 1:
        return is_person or not is_common_word(first.text)
    return not is_common_word(first.text) and (units[1].text.istitle() or units[1].tag is Tag.POSSESSIVE)


def _units(words: Sequence[Word], following: Word | None) -> list[Word]:
    """What is written without a space, such as GPT-4o, is one. The mark of an owner is left out at the end."""
    words = list(words)
    is_owner = following is not None and following.tag not in (Tag.VERB, Tag.PREPOSITION, Tag.OTHER)
    if len(words) > 1 and re.fullmatch("['’]s?", words[-1].text) and (is_owner or words[-1].text[-1] != "s"):
        words.pop()
    while words and words[0].text in _MARKS:
        words.pop(0)
    while words and (words[-1].text in _MARKS or words[-1].text == ","):
        words.pop()
    units: list[Word] = []
    for index, word in enumerate(words):
        last = units[-1] if units else None
        is_apart = word.text in (",", ":", ";", ".", "(", "—", "--") and not word.joins
        is_apart = is_apart or word.text in ("—", "--") or (word.tag is Tag.POSSESSIVE and index + 1 < len(words))
        is_hyphenated = last is not None and last.joins is None and "-" in (word.text, last.text[-1])
        if last and (last.joins or is_hyphenated) and not is_apart and last.text not in ("(", "—", "--"):
            is_code = re.search(r"[A-Z]", text := last.text + word.text) and not word.text.islower()
            tag = Tag.NAME if is_code else word.tag if word.tag in _NOUNS else last.tag
            units[-1] = Word(text, tag if tag in _INSIDE else Tag.ADJECTIVE, word.joins)
        else:
            units.append(word)
    return units


def _core_end(units: Sequence[Word], start: int) -> int:
    """After the main word."""
    end = start
    for index in range(start, len(units)):
        unit, following = units[index], units[index + 1 : index + 3]
        is_last, has_noun = not following, end > start
        in_name = has_noun and end == index and units[end - 1].text[0].isupper() and units[end - 1].tag in _NOUNS[2:]
        if (
            unit.tag in _NOUNS
            or (is_last and unit.text[0].isalnum() and (not has_noun and start))
            or (in_name and (unit.tag is Tag.NUMBER or unit.text[0].isupper()) and unit.tag is not Tag.PRONOUN)
        ):
            end = index + 1
        elif (
            (unit.text in _SMALL_IN_NAMES and index and _is_within_name(units, index))
            or (unit.text == "," and following and (not has_noun or _is_list(units)))
            or (unit.tag is Tag.DETERMINER and index and units[index - 1].tag is Tag.CONJUNCTION)
        ):
            continue
        elif unit.tag not in _INSIDE or (has_noun and end == index and unit.tag in (Tag.PARTICIPLE, Tag.ADVERB)):
            break
    return end


def _is_within_name(units: Sequence[Word], index: int) -> bool:
    before, after = ([u for u in own if u.text not in _SMALL_IN_NAMES] for own in (units[:index], units[index:]))
    return bool(before and after) and before[-1].tag in _NOUNS[2:] and after[0].text[0].isupper()


def _is_list(units: Sequence[Word]) -> bool:
    return any(unit.text == "and" for unit in units) and all(
        u.text[0].isupper() or u.text in (",", "and") for u in units
    )


def _name_in(core: Sequence[Word], is_person: bool) -> list[Word]:
    """Without the words that describe it, as in "chief executive Jensen Huang"."""
    name: list[Word] = []
    for unit in reversed(core):
        if unit.text.islower() and not (name and unit.text in _SMALL_IN_NAMES):
            break
        name.insert(0, unit)
    while name and (name[0].text.islower() or not name[0].text[0].isalnum()) and len(name) < len(core):
        name.pop(0)
    if not any(unit.tag in _NOUNS[2:] or (not unit.text[1:].islower() and unit.text[1:].isalpha()) for unit in name):
        return []
    while (
        is_person
        and len(name) > 2
        and (is_common_word(name[0].text) or name[0].text.isupper() > name[0].text.endswith("."))
    ):
        if any(unit.text.islower() for unit in name):
            break
        name.pop(0)
    return name


def _spelt(units: Sequence[Word]) -> str:
    text = "".join(unit.text + " " * (not unit.joins) for unit in units).strip()
    return spell(text) if units[0].joins is None else text
