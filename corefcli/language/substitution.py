"""The words that take the place of an English pronoun."""

from collections.abc import Sequence

from corefcli.language import ENGLISH, FEMALE, MALE

_PERSONAL = frozenset("he him she her it they them".split())
_POSSESSIVE = frozenset("his hers its their theirs".split())
OWNERS = frozenset("my your his her its our their whose".split())
_DETERMINERS = OWNERS | frozenset(
    "the a an this that these those some any each every no one two three both all".split()
)
_LONGEST_PHRASE = 8  # words

# Before these, "her" is an object. Before any other word it owns something.
_AFTER_AN_OBJECT = _DETERMINERS - {"two", "three", "one", "every"} | frozenset(
    "about across after again against ago alone along already also always and any anything anyway around as aside at "
    "away back because before behind below beside between but by down during ever everything for forever from here how "
    "if in indeed inside into is it like much near never not nothing now of off on once onto or out over she he i you "
    "we they since so something that then there though through till to today together tomorrow tonight too toward "
    "towards twice under unless until up upon was what when where whether which while who why with within without "
    "yesterday yet".split()
)
_BEFORE_A_CLAUSE = frozenset(
    "let lets make makes made making help helps helped saw see seen hear heard watched".split()
)
_PLAIN_VERBS = frozenset(
    "be come cry do feel find get go happy know laugh leave look run say see sing sit smile speak stay stop take tell "
    "think understand wait want write".split()
)
_PARTICIPLES = frozenset(
    "been got gotten had gone done seen taken given written known made said told found left lost met heard thought "
    "brought bought sold kept sent spent won begun become forgotten spoken better".split()
)
_ADVERBS = frozenset("not never already just always also only once ever rather".split())
_CLITICS = {"'ll": "will", "'re": "are", "'ve": "have"}


def phrase_for(name: str, type: str | None, is_proper: bool) -> str | None:
    """How to refer to an entity again, inside a sentence. None if it has no name or short phrase."""
    first, _, rest = name.partition(" ")
    is_noun = is_proper or (first.lower() in _DETERMINERS and rest.count(" ") < 2)  # an event may be a whole clause
    if ENGLISH.is_pronoun(name) or name.count(" ") >= _LONGEST_PHRASE or (type == "event" and not is_noun):
        return None
    if first.lower() in ("a", "an") and rest:
        return "the " + rest
    return f"{first.lower()} {rest}" if first.lower() in _DETERMINERS and rest else name


def contradicts(word: str, pronouns: str) -> bool:
    """A "he" among an entity's "she"s, or the reverse, is most likely a wrong link."""
    return {ENGLISH.gender(word), pronouns} == {MALE, FEMALE}


def possessive(phrase: str, apostrophe: str = "'") -> str:
    return phrase + apostrophe + "s" * (not _looks_plural(phrase) or not phrase.endswith("s") or " and " in phrase)


def substitute(
    phrase: str, before: Sequence[str], word: str, after: Sequence[str], apostrophe: str
) -> tuple[str, int] | None:
    """The new text for a pronoun between other words, and how many of those after it this replaces too."""
    pronoun = word.lower()
    previous = before[-1].lower() if before else ""
    following = [each.lower().replace("’", "'") for each in after] + [""] * 3
    if pronoun not in _PERSONAL | _POSSESSIVE or (pronoun.startswith("the") and not _looks_plural(phrase)):
        return None
    is_tag_question = following[0] == "?" and (previous.endswith(("n't", "n’t")) or before[-2:-1] == [","])
    if is_tag_question or following[0] in ("all", "both", "who") or following[0].endswith(("self", "selves")):
        return None
    phrase = phrase[0].upper() + phrase[1:] if word[0].isupper() else phrase
    if pronoun in _POSSESSIVE or (pronoun == "her" and _owns(previous, following[0], following[1])):
        return possessive(phrase, apostrophe), 0
    if verb := _spelt_out(following):
        return f"{phrase} {verb}", 1
    return phrase, 0


def _looks_plural(phrase: str) -> bool:
    head = phrase.split(" of ")[0].split()[-1]
    is_common_plural = (
        head.endswith("s") and not head.endswith("ss") and (head.islower() or phrase[:4].lower() == "the ")
    )
    return is_common_plural or " and " in phrase or head.lower() in ("people", "men", "women", "children", "police")


def _owns(previous: str, word: str, next_word: str) -> bool:
    if not word[:1].isalnum() or (previous in _BEFORE_A_CLAUSE and word in _PLAIN_VERBS):
        return False
    is_adverb = word.endswith("ly") and word not in ("family", "reply", "only") and not next_word[:1].isalnum()
    return word not in _AFTER_AN_OBJECT and not is_adverb


def _spelt_out(following: Sequence[str]) -> str | None:
    """The verb that a contraction stands for."""
    clitic, *rest = following
    verb, after_it = ([word for word in rest if word not in _ADVERBS] + [""] * 2)[:2]
    if clitic == "'d":
        return "had" if verb in _PARTICIPLES or (verb.endswith("ed") and not verb.endswith("eed")) else "would"
    if clitic == "'s":
        is_perfect = verb in _PARTICIPLES - {"better", "known", "made", "lost"}
        return "has" if is_perfect or (verb.endswith("ed") and after_it in _DETERMINERS) else "is"
    return _CLITICS.get(clitic)
