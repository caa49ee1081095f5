"""Greedy decoding of one window, constrained or free."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext

import torch
from torch import Tensor

from corefcli.config import Decoding
from corefcli.corefgen.alignment import align, writable
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.grammar import Grammar
from corefcli.corefgen.markup import Annotation, unmark
from corefcli.corefgen.windows import SentenceWindow
from corefcli.resolving import Stage

FEWEST_GUESSES, MOST_GUESSES = 6, 48
_REACH = 12  # how many input pieces the output may have left out, and still be found again
_SPARE_PIECES = 32  # free decoding ends at twice the input's length and so many more


@torch.no_grad()
def generate(
    generator: Generator, source: Sequence[str], window: SentenceWindow, decoding: Decoding, stage: Stage = nullcontext
) -> Annotation:
    """The model's annotation of the window, given its marked tokens `source`."""
    vocabulary, words = generator.vocabulary, window.tokens
    with stage("encode"):
        encoded = generator.encode(vocabulary.prompt(source))
    pieces = vocabulary.pieces(source)
    if decoding is Decoding.CONSTRAINED:
        grammar = Grammar(words, window.ends, vocabulary.split, vocabulary.end)
        with stage("decode"):
            for piece in _greedy(generator, encoded, pieces, grammar):
                grammar.advance(piece)
                if grammar.tokens is not None:
                    break
        return writable(unmark(grammar.tokens or ())[1], window.ends)
    output: list[int] = []
    with stage("decode"):
        for piece in _greedy(generator, encoded, pieces, None):
            if piece == vocabulary.end or len(output) == 2 * len(pieces) + _SPARE_PIECES:
                break
            output.append(piece)
    with stage("align"):
        spellings = [vocabulary.spell(vocabulary.split(word)).strip() for word in words]
        return align(vocabulary.spell(output), spellings, window.ends)


def _greedy(generator: Generator, encoded: Tensor, source: Sequence[int], grammar: Grammar | None) -> Iterator[int]:
    """The likeliest piece at each step, without end. The caller advances `grammar`.

    Most of the output copies `source`. So its next pieces are taken as a guess and checked in one pass of the decoder,
    which is good up to the first that is wrong. That gives the pieces of plain greedy decoding in far fewer passes.
    """
    cache = generator.new_cache()
    unfed, cursor, previous, guesses = generator.vocabulary.opening, 0, -1, FEWEST_GUESSES
    while True:
        guess = list(source[cursor : cursor + guesses])
        states = generator.decode(encoded, cache, unfed + guess)[len(unfed) - 1 :]
        likeliest = [] if grammar else generator.logits(states).argmax(1).tolist()
        for index, guessed in enumerate([*guess, None]):
            piece = _best_of(generator, states[index], grammar.allowed()) if grammar else likeliest[index]
            yield piece
            cursor, previous = _follow(source, cursor, previous, piece), piece
            if piece != guessed:
                break
        if wrong := len(guess) - index:
            cache.crop(-wrong)
        unfed = [piece]
        guesses = FEWEST_GUESSES if wrong else min(2 * guesses, MOST_GUESSES)


def _best_of(generator: Generator, state: Tensor, allowed: Sequence[int]) -> int:
    return allowed[int(generator.logits(state, allowed).argmax()) if len(allowed) > 1 else 0]


def _follow(source: Sequence[int], cursor: int, previous: int, piece: int) -> int:
    """Where in `source` the output has got to, after one more piece."""
    if cursor < len(source) and source[cursor] == piece:
        return cursor + 1
    ahead = range(cursor + 1, min(cursor + _REACH, len(source)))
    return next((index + 1 for index in ahead if (source[index - 1], source[index]) == (previous, piece)), cursor)
