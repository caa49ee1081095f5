"""What the cache and the pair features know of one mention, besides its vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from corefcli.config import MAX_PRONOUN_CLASSES, ModelConfig
from corefcli.document import is_proper_name
from corefcli.meic.dialogue import Role
from corefcli.meic.entity import Member
from corefcli.meic.passages import Word, text_hash

# The kinds of mention: 0 for a common noun phrase, then the model's classes of pronouns, then names.
SPEAKER, ADDRESSEE, NAME = 1, 2, MAX_PRONOUN_CLASSES + 1


class Lexicon(NamedTuple):
    pronouns: frozenset[str]
    kinds: Mapping[str, int]

    @classmethod
    def of(cls, config: ModelConfig) -> Self:
        kinds = {word: kind for kind, words in enumerate(config.pronoun_classes, SPEAKER) for word in words}
        return cls(frozenset(config.pronouns), kinds)


class Traits(NamedTuple):
    step: int
    start: int
    end: int
    sentence: int
    text: int  # hashes
    last_word: int
    words: int  # a set of words, as bits
    capitalised: int  # the same, of the capitalised words
    pronoun: int
    quoted: int
    turn: int
    speaker: int
    kind: int
    role: int


def describe(
    words: Sequence[Word], start: int, step: int, slot: int, lexicon: Lexicon, role: Role = Role.NARRATED
) -> tuple[Member, Traits]:
    """The mention made of `words`, the first of which is at position `start`."""
    lowered = [word.text.lower() for word in words]
    text = " ".join(lowered)
    pronoun = text in lexicon.pronouns
    all_bits = capital_bits = 0
    for word, form in zip(words, lowered, strict=True):
        code = text_hash(form)
        bits = 1 << code % 63 | 1 << code // 63 % 63
        all_bits |= bits
        if word.text[:1].isupper() and not pronoun:
            capital_bits |= bits
    first = words[0]
    proper = not pronoun and is_proper_name([word.text for word in words])
    traits = Traits(
        *(step, start, start + len(words), first.sentence),
        *(text_hash(text), text_hash(lowered[-1]), all_bits, capital_bits),
        *(pronoun, first.quoted, first.turn, first.speaker),
        *(lexicon.kinds.get(text, NAME * proper), role),
    )
    # "Mr. Darcy" also answers to "Darcy".
    names = () if pronoun else (text, lowered[-1]) if len(words) > 1 and words[-1].text.istitle() else (text,)
    return Member(slot, text, pronoun, names, proper), traits
