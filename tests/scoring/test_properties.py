"""The quick counting against the definitions, on random input."""

import random
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from corefcli.scoring import Match, Settings, score_documents, tally_documents
from corefcli.scoring.matching.assignment import best_pairing, best_pairing_with_official_ties
from corefcli.scoring.matching.checks import Findings
from tests.scoring.builders import CONLL, COREFUD, document, letters, mention, triple

formats = st.sampled_from([CONLL, COREFUD])
spans = st.tuples(st.integers(0, 8), st.integers(0, 3)).map(lambda pair: (pair[0], sum(pair)))
with_repeats = st.lists(st.text("abcdefg", min_size=1, max_size=5), max_size=5)


@st.composite
def chains(draw):
    entities = {}
    for (first, last), entity in draw(st.dictionaries(spans, st.integers(0, 4), max_size=14)).items():
        entities.setdefault(entity, []).append(mention(first, last, draw(st.integers(first, last))))
    return list(entities.values())


@given(chains().filter(bool), formats, st.sampled_from(Match))
def test_a_key_is_its_own_perfect_response(entities, format, match):
    key = document(entities, format)
    metrics = score_documents([(key, key)], Settings(match, singletons=True)).metrics
    assert [metrics[name].f1 for name in ("bcub", "ceafe", "ceafm", "lea", "mor")] == pytest.approx([100] * 5)


@given(chains(), chains())
def test_changing_sides_swaps_recall_and_precision(first, second):
    pair, settings = (document(first), document(second)), Settings(Match.EXACT, singletons=True)
    forward, backward = score_documents([pair], settings), score_documents([pair[::-1]], settings)
    for name, score in forward.metrics.items():
        assert (score.precision, score.recall, score.f1) == pytest.approx(triple(backward.metrics[name]))


@given(chains(), chains(), formats, st.sampled_from(Match), st.booleans())
def test_scores_are_percentages_whatever_the_order_of_entities(key, response, format, match, singletons):
    settings = Settings(match, singletons)
    scores = score_documents([(document(key, format), document(response))], settings)
    reordered = score_documents([(document(key[::-1], format), document(response[::-1]))], settings)
    assert all(0 <= value <= 100 + 1e-9 for score in scores.metrics.values() for value in triple(score))
    assert reordered.conll == pytest.approx(scores.conll)


def listed_links(entities):
    links = {frozenset(pair) for entity in entities for pair in combinations(entity, 2)}
    return links, {frozenset(pair) for two in combinations(entities, 2) for pair in product(*two)}


@given(with_repeats, st.lists(st.integers(0, 3), max_size=9))
def test_blanc_counts_are_those_of_the_listed_links(key, entity_by_word):
    response = ["".join(w for w, e in zip("abcdefghi", entity_by_word, strict=False) if e == n) for n in range(4)]
    total = tally_documents([(letters(" ".join(key)), letters(" ".join(response)))], Settings(), Findings()).total
    expected = [
        (len(ours & theirs), len(ours), len(ours & theirs), len(theirs))
        for ours, theirs in zip(listed_links(key), listed_links(response), strict=True)
    ]
    assert [total.links, total.non_links] == expected


@pytest.mark.parametrize(("size", "seed"), [*product([3, 8, 40], range(5)), (900, 0), (900, 1)])
def test_sparse_pairing_is_as_good_as_the_dense_one(size, seed):
    rng = random.Random(seed)
    matrix = np.zeros((size, size + seed))
    for _ in range(3 * size):
        matrix[rng.randrange(size), rng.randrange(size + seed)] = rng.choice([1 / 6, 1 / 3, 1 / 2, 1 / 2, 1])
    edges = [(row, column, matrix[row, column]) for row, column in np.argwhere(matrix).tolist()]
    best = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    for chosen in (
        best_pairing(edges),
        best_pairing_with_official_ties(edges, *matrix.shape),
        best_pairing_with_official_ties(edges, 10**6, 10**6),  # no machine could hold the whole matrix
    ):
        rows, columns, weights = zip(*chosen, strict=True)
        assert len(set(rows)) == len(set(columns)) == len(chosen)
        assert sum(weights) == pytest.approx(best)
