"""What the cache and the pair features know of one mention, besides its vector."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from corefcli.config import ModelConfig
from corefcli.language import ENGLISH, Language, Pronoun
from corefcli.language.names import is_proper_name
from corefcli.meic.memory.entity import Member
from corefcli.meic.text.dialogue import Role
from corefcli.meic.text.passages import Word, text_hash, word_bits
from corefcli.meic.text.spans import Site

NAME = len(Pronoun)  # a mention's kind is this, a `Pronoun`, or 0

_GENDERS: dict[int, int] = {Pronoun.MASCULINE: 1, Pronoun.FEMININE: 2, Pronoun.PLURAL: 3, Pronoun.NEUTER: 4}
_STEM_LETTERS = 5


class Lexicon(NamedTuple):
    pronouns: frozenset[str] | None  # None leaves them to the language
    kinds: Mapping[str, int]
    tags: bool = False  # whether a file's own tags come first
    language: Language = ENGLISH

    @classmethod
    def of(cls, config: ModelConfig, language: Language) -> Self:
        """Outside English, a language's own file comes before what the model has learnt from its data."""
        if language is not ENGLISH and language.pronouns:
            return cls(None, language.pronouns, False, language)
        kinds = {word: kind for kind, words in enumerate(config.pronoun_classes, 1) for word in words}
        return cls(frozenset(config.pronouns), kinds, config.pronoun_tags and language is not ENGLISH, language)


class Traits(NamedTuple):
    step: int
    start: int
    end: int
    sentence: int
    text: int  # hashes
    last_word: int
    head: int
    words: int  # sets of words, as `word_bits`
    capitalised: int
    stems: int  # the beginnings of the longer words
    speaker_words: int
    pronoun: int
    quoted: int
    turn: int
    speaker: int
    kind: int
    role: int
    paragraph: int
    speech: int
    quotation: int


def describe(
    words: Sequence[Word], site: Site, step: int, slot: int, lexicon: Lexicon, role: Role = Role.NARRATED
) -> tuple[Member, Traits]:
    """The mention made of `words`, which are at `site` in the document."""
    first, start = words[0], site.start
    end = start if site.zero else start + len(words)
    written = ["_"] if site.zero else ['"'] if site.quotation else [word.text for word in words]
    lowered = [word.lower() for word in written]
    text = " ".join(lowered)
    if site.zero or site.quotation:
        pronoun, kind = True, site.quotation * Pronoun.SPEAKER
    elif lexicon.pronouns is None:  # only in speech does a capital make a polite form
        found = lexicon.language.pronoun(" ".join(written) if first.quoted or first.speaker else text)
        pronoun, kind = found is not None, found or 0
    elif lexicon.tags and first.tagged:
        pronoun = len(words) == 1 and first.pronoun is not None
        kind = pronoun * (first.pronoun or 0)
    else:
        pronoun, kind = text in lexicon.pronouns, lexicon.kinds.get(text, 0)
    proper = not pronoun and is_proper_name(written)
    head = _guess_head(lowered, lexicon.language)
    traits = Traits(
        *(step, start, end, first.sentence, text_hash(text), text_hash(lowered[-1]), text_hash(head)),
        word_bits(written),
        word_bits(word for word in written if word[:1].isupper() and not pronoun),
        word_bits(word[:_STEM_LETTERS] for word in lowered if len(word) >= _STEM_LETTERS - 1 and not pronoun),
        *(first.speaker_words, pronoun, first.quoted, first.turn, first.speaker),
        *(kind or NAME * proper, role, first.paragraph, first.speech, site.quotation),
    )
    # "Mr. Darcy" also answers to "Darcy", and "the phone in my room" to "phone".
    names = [text, *lowered[-1:] * (len(written) > 1 and written[-1].istitle()), head]
    return Member(
        slot, text, pronoun, () if pronoun else tuple(dict.fromkeys(names)), proper, _GENDERS.get(kind, 0)
    ), traits


def _guess_head(words: Sequence[str], language: Language) -> str:
    """The word before the first preposition or clause, or else the last. In "Ann 's phone" it is "phone"."""
    for index, word in enumerate(words[1:], 1):
        if (word in language.after_head or word in (",", "(")) and (word[0] not in "'’" or index == len(words) - 1):
            return words[index - 1]
    return words[-1]
