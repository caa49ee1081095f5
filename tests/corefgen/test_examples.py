from collections import Counter
from itertools import groupby
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.config import GeneratorConfig, PretrainedConfig
from corefcli.corefgen import corruptions
from corefcli.corefgen.examples import cut_pieces, sample_examples
from corefcli.corefgen.markup import mark, unmark
from corefcli.document import Span
from corefcli.formats.reading import read_documents
from tests.corefgen.support import annotated, partition
from tests.tiny import document_of

CONFIG = GeneratorConfig(PretrainedConfig(""))
SEEDS = st.integers(0, 1000)


@st.composite
def spaced(draw):
    """One-word mentions with room between them, so that every corruption of them can be read back."""
    entities = draw(st.lists(st.integers(0, 4), min_size=1, max_size=12))
    words = [f"w{index}" for index in range(5 * len(entities))]
    return words, {Span(5 * index + 2, 5 * index + 3): entity for index, entity in enumerate(entities)}


def spoil(corruption, sample, seed):
    words, found = unmark(corruption(*sample, Random(seed)))
    assert words == sample[0]
    return partition(sample[1]), partition(found)


def is_within(short, long):
    rest = iter(long)
    return all(token in rest for token in short)


@given(spaced(), SEEDS)
def test_discard_removes_half_of_the_clusters(sample, seed):
    gold, found = spoil(corruptions.discard, sample, seed)
    assert found < gold and len(found) == len(gold) // 2


@given(spaced(), SEEDS)
def test_merge_joins_clusters_in_pairs(sample, seed):
    gold, found = spoil(corruptions.merge, sample, seed)
    assert found <= {a | b for a in gold for b in gold} and len(found) == (len(gold) + 1) // 2
    assert set().union(*found) == set().union(*gold)


@given(spaced(), SEEDS)
def test_split_cuts_half_of_the_larger_clusters_in_two(sample, seed):
    gold, found = spoil(corruptions.split, sample, seed)
    assert gold <= {a | b for a in found for b in found}
    assert len(found) - len(gold) == (sum(len(cluster) > 1 for cluster in gold) + 1) // 2


@given(spaced(), SEEDS)
def test_mix_keeps_sizes_and_singletons(sample, seed):
    gold, found = spoil(corruptions.mix, sample, seed)
    assert sorted(map(len, found)) == sorted(map(len, gold))
    assert gold & found == (gold if sum(len(own) > 1 for own in gold) < 2 else {own for own in gold if len(own) == 1})
    assert all(any(2 * len(old & new) >= len(old) for new in found) for old in gold)


@given(spaced(), SEEDS)
def test_shift_moves_one_boundary_of_some_mentions(sample, seed):
    gold, found = (sorted(set().union(*side)) for side in spoil(corruptions.shift, sample, seed))
    moved = [(new.start - old.start, new.end - old.end) for old, new in zip(gold, found, strict=True) if old != new]
    assert moved and all(0 in pair and abs(sum(pair)) <= 2 for pair in moved)


@pytest.mark.parametrize(
    ("corruption", "is_right"),
    [
        (corruptions.add_markers, lambda added: all(token.strip("[]").isdigit() != token.isdigit() for token in added)),
        (
            corruptions.add_empty_markers,
            lambda added: {f"[{token[:-1]}" for token in added if "]" in token} < set(added),
        ),
        (corruptions.add_junk, lambda added: set("".join(added)) <= set("[]01")),
    ],
)
@given(spaced(), SEEDS)
def test_insertions_leave_the_gold_markup_around_them(corruption, is_right, sample, seed):
    gold, found = mark(*sample), corruption(*sample, Random(seed))
    added = Counter(found) - Counter(gold)
    assert is_within(gold, found) and added and is_right(added)


@given(spaced(), SEEDS)
def test_duplicate_repeats_marked_mentions(sample, seed):
    words, found = unmark(corruptions.duplicate(*sample, Random(seed)))
    runs = [(word, len(list(copies))) for word, copies in groupby(words)]
    assert [word for word, _ in runs] == sample[0]
    assert {1} < {count for _, count in runs} <= {1, 3, 4, 5, 6}
    assert len(found) - len(sample[1]) == len(words) - len(sample[0])
    assert len({(words[span.start], entity) for span, entity in found.items()}) == len(sample[1])


@pytest.mark.parametrize("corruption", corruptions.CORRUPTIONS)
@given(annotated(), SEEDS)
def test_a_corruption_is_seeded_and_keeps_the_words_and_the_gold(corruption, sample, seed):
    words, _, annotation = sample
    before = dict(annotation)
    found = corruption(words, annotation, Random(seed))
    assert found == corruption(words, annotation, Random(seed))
    assert is_within(words, found) and annotation == before
    assert corruption is not corruptions.erase or found == words


def test_the_sample_has_clean_and_corrupted_examples_with_a_bare_last_sentence(stories):
    pieces = list(cut_pieces(read_documents(stories), len, CONFIG, Counter()))
    examples = sample_examples(pieces, 100, 0)
    assert len(examples) == 100 and examples == sample_examples(pieces, 100, 0) != sample_examples(pieces, 100, 1)
    clean = 0
    for example in examples:
        window, gold = example.piece
        bare = list(window.lines[-1].tokens)
        assert example.source[-len(bare) :] == bare and unmark(example.target)[0] == window.tokens
        earlier = {span: entity for span, entity in gold.items() if span.end <= window.ends[-1] - len(bare)}
        clean += example.source == mark(window.tokens, earlier)
    assert 5 < clean < 30
    assert {len(example.piece.window.lines) for example in examples} == {1, 2, 3, 4, 5}


def test_a_piece_with_no_mention_gives_negative_examples():
    pieces = cut_pieces([document_of("It rained .", "Night fell .")], len, CONFIG, Counter())
    assert [example.source == example.target for example in sample_examples(pieces, 100, 0)] == [True, True]


def test_zeros_are_tokens_and_discontinuous_mentions_are_counted(fixtures):
    documents, skipped = list(read_documents(fixtures / "formats/zeros.conllu")), Counter()
    text = " ".join(" ".join(mark(p.window.tokens, p.gold)) for p in cut_pieces(documents, len, CONFIG, skipped))
    assert any(f"[{entity} _ {entity}]" in text for entity in range(5))
    assert skipped["discontinuous"] == 1
