"""Words and markers to the model's pieces, and back."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from tokenizers import Tokenizer

MAX_WORD_PIECES = 32  # the model sees the start of a longer word. Its output is only positions, so none is lost
_TASK = ("Task:", '"coreference"')
_MASKS = ("<extra_id_0>", "▁<extra_id_0>")  # in T5 and in mT5


class Vocabulary:
    """Each token is split by itself, so that it has the same pieces in the input and in the output."""

    def __init__(self, tokenizer: Tokenizer, start: int, end: int) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "</s>" in a text is an ordinary word
        self._tokenizer = tokenizer
        self._mask = [piece for name in _MASKS if (piece := tokenizer.token_to_id(name)) is not None][:1]
        self.opening = [start, *self._mask]  # what the decoder begins with
        self.end = end
        self.split = lru_cache(maxsize=20_000)(self._split)

    def _split(self, token: str) -> tuple[int, ...]:
        text = token.encode(errors="replace").decode()  # JSON can spell lone surrogates
        found = self._tokenizer.encode(" " + text, add_special_tokens=False).ids
        pieces = tuple(piece for piece in found[:MAX_WORD_PIECES] if piece != self.end)
        return pieces or tuple(self._tokenizer.encode(" _", add_special_tokens=False).ids)

    def size(self, token: str) -> int:
        return len(self.split(token))

    def pieces(self, tokens: Iterable[str]) -> list[int]:
        return [piece for token in tokens for piece in self.split(token)]

    def prompt(self, tokens: Iterable[str]) -> list[int]:
        """Rewriting 3.2: the text, the task and a mask."""
        return [*self.pieces([*tokens, *_TASK]), *self._mask, self.end]

    def spell(self, pieces: Sequence[int]) -> str:
        return self._tokenizer.decode(list(pieces), skip_special_tokens=False)
