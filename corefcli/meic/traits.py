"""What the cache and the pair features know of one mention, besides its vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from corefcli.config import ModelConfig
from corefcli.document import Pronoun, is_proper_name
from corefcli.meic.dialogue import Role
from corefcli.meic.entity import Member
from corefcli.meic.passages import Word, text_hash
from corefcli.meic.spans import Site

NAME = len(Pronoun)  # a mention's kind is this, a `Pronoun`, or 0


class Lexicon(NamedTuple):
    pronouns: frozenset[str]
    kinds: Mapping[str, int]
    tags: bool = False  # whether a file's own tags come first

    @classmethod
    def of(cls, config: ModelConfig) -> Self:
        kinds = {word: kind for kind, words in enumerate(config.pronoun_classes, 1) for word in words}
        return cls(frozenset(config.pronouns), kinds, config.pronoun_tags)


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
    words: Sequence[Word], site: Site, step: int, slot: int, lexicon: Lexicon, role: Role = Role.NARRATED
) -> tuple[Member, Traits]:
    """The mention made of `words`, which are at `site` in the document."""
    first, start = words[0], site.start
    if site.zero:
        words = [first._replace(text="_")]
    lowered = [word.text.lower() for word in words]
    text = " ".join(lowered)
    if site.zero:
        pronoun, kind = True, 0
    elif lexicon.tags and first.tagged:
        pronoun = len(words) == 1 and first.pronoun is not None
        kind = pronoun * (first.pronoun or 0)
    else:
        pronoun, kind = text in lexicon.pronouns, lexicon.kinds.get(text, 0)
    all_bits = capital_bits = 0
    for word, form in zip(words, lowered, strict=True):
        code = text_hash(form)
        bits = 1 << code % 63 | 1 << code // 63 % 63
        all_bits |= bits
        if word.text[:1].isupper() and not pronoun:
            capital_bits |= bits
    proper = not pronoun and is_proper_name([word.text for word in words])
    traits = Traits(
        *(step, start, start if site.zero else start + len(words), first.sentence),
        *(text_hash(text), text_hash(lowered[-1]), all_bits, capital_bits),
        *(pronoun, first.quoted, first.turn, first.speaker),
        *(kind or NAME * proper, role),
    )
    # "Mr. Darcy" also answers to "Darcy".
    names = () if pronoun else (text, lowered[-1]) if len(words) > 1 and words[-1].text.istitle() else (text,)
    return Member(slot, text, pronoun, names, proper), traits
