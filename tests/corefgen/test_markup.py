from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.corefgen.alignment import align
from corefcli.corefgen.grammar import Grammar
from corefcli.corefgen.markup import mark, renumber, split_tokens, unmark
from corefcli.document import Span
from tests.corefgen.support import annotated, assert_valid


def test_entities_are_numbered_as_they_open():
    annotation = {Span(5, 6): 7, Span(0, 2): 3, Span(0, 4): 7}
    marked = mark(["The", "cook", "'s", "son", ",", "Tom"], annotation)
    assert " ".join(marked) == "[0 [1 The cook 1] 's son 0] , [0 Tom 0]"


@given(annotated())
def test_markup_round_trips(sample):
    words, ends, annotation = sample
    text = " ".join(mark(words, annotation))
    assert unmark(split_tokens(text)) == (words, renumber(annotation))
    assert align(text, words, ends) == renumber(annotation)


NOISE = st.lists(
    st.one_of(st.sampled_from(["[0", "0]", "[1", "1]", "[", "]", "a", "b", "1", " "]), st.text(max_size=4))
)


@given(annotated(), NOISE, st.sampled_from(["", " "]), st.randoms(use_true_random=False))
def test_any_generated_string_aligns_to_a_valid_annotation(sample, noise, space, random):
    words, ends, annotation = sample
    damaged = [token for token in mark(words, annotation) if random.random() < 0.8]
    for token in noise:
        damaged.insert(random.randint(0, len(damaged)), token)
    for tokens in (noise, damaged):
        assert_valid(align(space.join(tokens), words, ends), ends)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[0 Ann 0] saw [1 [0 her 0] son", {(0, 1): 0, (2, 3): 0}),
        ("[0 Ann 0] [0 Ann 0] [4 4] [ ] saw her son 1]", {(0, 1): 0}),
        ("[0 Anne 0] saw [1 her big son 1]", {(0, 1): 0, (2, 4): 1}),
        ("saw [ 1 her son1 ]", {(2, 4): 1}),
        ("[" + "9" * 5000 + " Ann", {}),
    ],
)
def test_faults_of_generation(text, expected):
    assert align(text, ["Ann", "saw", "her", "son"], [4]) == expected


def spell(token):
    return tuple(map(ord, " " + token))


@given(annotated(), st.integers())
def test_any_path_through_the_grammar_is_the_input_with_whole_markers(sample, seed):
    words, ends, _ = sample
    grammar, random, output = Grammar(words, ends, spell, -1), Random(seed), []
    while grammar.tokens is None:
        output.append(random.choice(grammar.allowed()))
        grammar.advance(output[-1])
    assert "".join(map(chr, output[:-1])) == " " + " ".join(grammar.tokens)
    copied, annotation = unmark(grammar.tokens)
    assert copied == words
    assert sum("[" in token for token in grammar.tokens) == sum("]" in token for token in grammar.tokens)
    assert_valid(annotation, ends)


@given(annotated())
def test_the_grammar_allows_any_nested_annotation(sample):
    words, ends, annotation = sample
    nested = {span: entity for span, entity in annotation.items() if not any(map(span.crosses, annotation))}
    tokens = mark(words, dict(list(nested.items())[:6]))
    grammar = Grammar(words, ends, spell, -1)
    for piece in [*(piece for token in tokens for piece in spell(token)), -1]:
        assert piece in grammar.allowed()
        grammar.advance(piece)
    assert list(grammar.tokens) == tokens
