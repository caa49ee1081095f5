"""Words to the encoder's pieces."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer

from corefcli.language.quotations import Quoting

_PLAIN_MARKS = str.maketrans("“”‘’", "\"\"''")
_NO_SPACE_BEFORE = frozenset(
    [*",.;:!?)]}%", "...", "'s", "'m", "'d", "'ll", "'re", "'ve", "n't", "'S", "-", "--", "—"],
)
_NO_SPACE_AFTER = frozenset([*"([{$", "-", "--", "—"])

CASE_STEP = 2**24  # added to a piece's id once if its word is capitalised, and twice if it is all in capitals


class PieceSplitter:
    def __init__(self, tokenizer: Tokenizer, marks_capitals: bool = False) -> None:
        self._marks_capitals = marks_capitals
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a text is an ordinary word
        self.tokenizer = tokenizer
        sample = tokenizer.encode("a")
        ordinary = [index for index, special in enumerate(sample.special_tokens_mask) if not special]
        self.prefix = sample.ids[: ordinary[0]]
        self.suffix = sample.ids[ordinary[-1] + 1 :]
        self._stand_in = tuple(tokenizer.encode("_", add_special_tokens=False).ids or sample.ids[ordinary[0] :][:1])
        self.split = lru_cache(maxsize=20_000)(self._split)

    def _split(self, text: str) -> tuple[int, ...]:
        # A word of invisible characters may give no piece, yet it needs a state like any other.
        text = text.encode(errors="replace").decode()  # JSON can spell lone surrogates
        pieces = tuple(self.tokenizer.encode(text, add_special_tokens=False).ids) or self._stand_in
        if self._marks_capitals and (word := text.strip())[:1].isupper():
            return tuple(piece + CASE_STEP * (1 + (word.isupper() and len(word) > 1)) for piece in pieces)
        return pieces

    def split_sentence(self, words: Sequence[str], quoting: Sequence[Quoting], inside: bool) -> list[tuple[int, ...]]:
        """The pieces of each word. `inside` says whether a quotation was open before the sentence.

        Words are spaced as in running text, which is what the encoder was pretrained on.
        """
        result = []
        joined = False
        for word, (now_inside, _, opens) in zip(words, quoting, strict=True):
            text = word.translate(_PLAIN_MARKS)
            closes, opens = inside and not now_inside, opens or (now_inside and not inside)
            result.append(self.split(text if joined or closes or text in _NO_SPACE_BEFORE else " " + text))
            joined = opens or text in _NO_SPACE_AFTER
            inside = now_inside
        return result
