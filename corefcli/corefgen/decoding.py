"""Greedy decoding of one window, constrained or free.

It asks for each pass of the decoder, and does not make it, so that the passes of several windows can be made together.
"""

from collections import abc
from collections.abc import Sequence
from contextlib import nullcontext

from torch import Tensor

from corefcli.config import Decoding
from corefcli.corefgen.alignment import align, writable
from corefcli.corefgen.batching import Batcher, Memory, Step
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.grammar import Grammar
from corefcli.corefgen.markup import Annotation, unmark
from corefcli.corefgen.windows import SentenceWindow
from corefcli.resolving import Stage

FEWEST_GUESSES, MOST_GUESSES = 6, 48
_REACH = 12  # how many input pieces the output may have left out, and still be found again
_SPARE_PIECES = 32  # free decoding ends at twice the input's length and so many more


def annotate(
    batcher: Batcher, source: Sequence[str], window: SentenceWindow, decoding: Decoding, stage: Stage = nullcontext
) -> abc.Generator[Step, Tensor, Annotation]:
    """The model's annotation of the window, given its marked tokens `source`. Each step is sent its states."""
    generator, words = batcher.generator, window.tokens
    vocabulary = generator.vocabulary
    with stage("encode"):
        memory = batcher.encode(vocabulary.prompt(source))
    if decoding is Decoding.CONSTRAINED:
        grammar = Grammar(words, window.ends, vocabulary.split, vocabulary.end)
        yield from _greedy(generator, memory, vocabulary.pieces(source), grammar)
        return writable(unmark(grammar.tokens or ())[1], window.ends)
    output = yield from _greedy(generator, memory, vocabulary.pieces(source), None)
    with stage("align"):
        spellings = [vocabulary.spell(vocabulary.split(word)).strip() for word in words]
        return align(vocabulary.spell(output), spellings, window.ends)


def generate(batcher: Batcher, source: Sequence[str], window: SentenceWindow, decoding: Decoding) -> Annotation:
    """`annotate`, for a window by itself."""
    steps = annotate(batcher, source, window, decoding)
    step = next(steps)
    try:
        while True:
            step = steps.send(batcher.decode([step])[0])
    except StopIteration as stop:
        return stop.value


def _greedy(
    generator: Generator, memory: Memory, source: Sequence[int], grammar: Grammar | None
) -> abc.Generator[Step, Tensor, list[int]]:
    """The likeliest piece at each step, up to the end.

    Most of the output copies `source`. So its next pieces are taken as a guess and checked in one pass of the decoder,
    which is good up to the first that is wrong. That gives the pieces of plain greedy decoding in far fewer passes.
    """
    output: list[int] = []
    unfed, cursor, guesses = generator.vocabulary.opening, 0, FEWEST_GUESSES
    while True:
        guess = list(source[cursor : cursor + guesses])
        if grammar and guess and guess[0] not in grammar.allowed():
            guess[:0] = grammar.rest_of_token()
        states = (yield Step(memory, unfed + guess))[len(unfed) - 1 :]
        likeliest = [] if grammar else generator.logits(states).argmax(1).tolist()
        for index, guessed in enumerate([*guess, None]):
            piece = _best_of(generator, states[index], grammar.allowed()) if grammar else likeliest[index]
            if grammar:
                grammar.advance(piece)
            if piece == generator.vocabulary.end or (not grammar and len(output) == 2 * len(source) + _SPARE_PIECES):
                return output
            cursor = _follow(source, cursor, output[-1] if output else -1, piece)
            output.append(piece)
            if piece != guessed:
                break
        wrong = len(guess) - index
        memory.length -= wrong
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
