"""Words to the encoder's pieces."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tokenizers import Tokenizer, pre_tokenizers

from corefcli.config import EncoderConfig
from corefcli.language import ENGLISH, UNSPACED, Language
from corefcli.language.quotations import Quoting

_PLAIN_MARKS = str.maketrans("“”‘’", "\"\"''")
_NO_SPACE_BEFORE = frozenset([*",.;:!?)]}%", "...", "'s", "'m", "'d", "'ll", "'re", "'ve", "n't", "'S", "-", "--", "—"])
_NO_SPACE_AFTER = frozenset([*"([{$¿¡", "-", "--", "—"])
CASE_STEP = 2**24  # added to a piece's id once if its word is capitalised, and twice if it is all in capitals


class Frame(NamedTuple):
    """What is to be known of a tokenizer, besides its pieces for a text."""

    prefix: list[int]  # of each window
    suffix: list[int]
    special: list[int]  # which no text may give
    space: str  # how the start of a word is shown to it


class PieceSplitter:
    def __init__(self, encode: Callable[[str], list[int]], frame: Frame, marks_capitals: bool = False) -> None:
        self._encode, self._marks_capitals = encode, marks_capitals
        self.frame, self.prefix, self.suffix = frame, frame.prefix, frame.suffix
        self.split = lru_cache(maxsize=20_000)(self._split)

    def _split(self, text: str) -> tuple[int, ...]:
        text = text.encode(errors="replace").decode()  # JSON can spell lone surrogates
        pieces = self._encode(text.replace(" ", self.frame.space))
        if not set(pieces).isdisjoint(self.frame.special):
            pieces = [piece for letter in text.replace(" ", self.frame.space) for piece in self._encode(letter)]
        # A word of invisible characters may give no piece, yet it needs a state like any other.
        pieces = pieces or self._encode("_") or self._encode("a")
        if self._marks_capitals and (word := text.strip())[:1].isupper():
            return tuple(piece + CASE_STEP * (1 + (word.isupper() and len(word) > 1)) for piece in pieces)
        return tuple(pieces)

    def split_sentence(
        self, words: Sequence[str], quoting: Sequence[Quoting], language: Language
    ) -> list[tuple[int, ...]]:
        """The pieces of each word, spaced as in running text, which is what the encoder was pretrained on."""
        result, joined, previous = [], False, ""
        for word, (_, _, opens, closes) in zip(words, quoting, strict=True):
            text = word.translate(_PLAIN_MARKS)
            follows, leads = (
                closes or text in _NO_SPACE_BEFORE,
                (opens and not text[:1].isalnum()) or text in _NO_SPACE_AFTER,
            )
            if language is not ENGLISH:
                is_elided = language.elision and text[-1:] == "'" and not opens and not closes
                if text in language.dashes and not (text == "-" and previous[-1:].isalnum()):
                    follows = leads = False
                follows = follows or text == "…" or (is_elided and text == "'") or bool(UNSPACED.match(text))
                leads = leads or is_elided or bool(UNSPACED.match(text[-1:]))
            result.append(self.split(text if joined or follows else " " + text))
            joined, previous = leads, word
        return result


def splitter_of(tokenizer: Tokenizer, config: EncoderConfig | None = None) -> PieceSplitter:
    """It changes the tokenizer's settings. SentencePiece would put a space before every word, even a comma."""
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a text is an ordinary word
    if marks_spaces := "Metaspace" in repr(tokenizer.pre_tokenizer) and not (config and config.spaced_words):
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="never")
    sample, added = tokenizer.encode("a"), tokenizer.get_added_tokens_decoder()
    ordinary = [index for index, special in enumerate(sample.special_tokens_mask) if not special]
    special = [id for id, token in added.items() if token.special and "unk" not in token.content.lower()]
    frame = Frame(sample.ids[: ordinary[0]], sample.ids[ordinary[-1] + 1 :], special, "▁" if marks_spaces else " ")
    return PieceSplitter(
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids, frame, bool(config and config.capitals)
    )
