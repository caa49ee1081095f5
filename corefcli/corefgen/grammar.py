"""Constrained decoding: which pieces may come next, if the output is to be the input with well-formed markers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from corefcli.corefgen.markup import closing, opening

MAX_DEPTH = 6


class _State(NamedTuple):
    written: tuple[str, ...] = ()
    copied: int = 0  # words
    unclosed: tuple[int, ...] = ()
    entities: int = 0
    just_opened: bool = False


class Grammar:
    """The model may copy the next word, open a marker or close the innermost one.

    Markers nest, are never empty, end with their sentence, and number their entities in order of appearance.
    The word `1` may begin with the same piece as the marker `1]`, so every reading of the pieces so far is followed.
    """

    def __init__(
        self, words: Sequence[str], ends: Sequence[int], split: Callable[[str], tuple[int, ...]], end: int
    ) -> None:
        self._words, self._ends, self._split, self._end = words, frozenset(ends), split, end
        self._readings = list(self._next(_State()))  # each is a state, and the pieces that are still to come before it
        self.tokens: tuple[str, ...] | None = None  # the whole output, once it has ended

    def allowed(self) -> list[int]:
        return sorted({pieces[0] for _, pieces in self._readings})

    def rest_of_token(self) -> tuple[int, ...]:
        """One way to go on. In an opening marker, it is that of a new entity."""
        return self._readings[-1][1]

    def advance(self, piece: int) -> None:
        readings: dict[object, tuple[_State, tuple[int, ...]]] = {}
        for state, pieces in self._readings:
            if pieces[0] != piece:
                continue
            if piece == self._end:
                self.tokens = state.written
                break
            for following, rest in [(state, pieces[1:])] if pieces[1:] else self._next(state):
                readings.setdefault((following[1:], rest), (following, rest))
        self._readings = list(readings.values())

    def _next(self, state: _State) -> Iterator[tuple[_State, tuple[int, ...]]]:
        written, copied, unclosed, entities, just_opened = state

        def writing(token: str, *rest: object) -> tuple[_State, tuple[int, ...]]:
            return _State._make([(*written, token), *rest]), self._split(token)

        if unclosed and not just_opened:
            yield writing(closing(unclosed[-1]), copied, unclosed[:-1], entities, False)
            if copied in self._ends:
                return
        if copied == len(self._words):
            yield state, (self._end,)
            return
        yield writing(self._words[copied], copied + 1, unclosed, entities, False)
        for entity in range(entities + 1) if len(unclosed) < MAX_DEPTH else ():
            yield writing(opening(entity), copied, (*unclosed, entity), max(entities, entity + 1), True)
