import pytest

from corefcli.document import Mention, Span
from corefcli.scoring import Match, Settings, ZeroMatch, score_documents
from tests.scoring.builders import document, mention, triple

GAPPED = Mention((Span(1, 3), Span(4, 5)), 2)


def score(key, response, **settings):
    return score_documents([(key, response)], Settings(singletons=True, **settings))


@pytest.mark.parametrize(
    ("key", "response", "matching"),
    [
        (mention(1, 3, head=2), mention(1, 3, head=2), "exact partial head"),
        (mention(1, 3, head=2), mention(1, 3, head=3), "exact partial"),
        (mention(1, 3, head=2), mention(2), "partial head"),
        (mention(1, 3, head=2), mention(2, 3, head=3), "partial"),
        (mention(1, 3, head=2), mention(0, 5, head=2), "head"),
        (mention(1, 3, head=2), mention(3), ""),
        (mention(1, 3), mention(1), "partial head"),
        (GAPPED, GAPPED, "exact partial head"),
        (GAPPED, mention(1, 4, head=2), "head"),
        (mention(1, 4, head=3), GAPPED, ""),
        (Mention((Span(1, 2), Span(2, 4)), 2), mention(1, 3, head=2), "exact partial head"),
    ],
)
def test_which_mentions_match(key, response, matching):
    found = [m for m in Match if score(document([[key]]), document([[response]]), match=m).metrics["mentions"].f1]
    assert found == matching.split()


@pytest.mark.parametrize(("unrelated", "muc_recall"), [([], 100), ([[mention(0)]], 0)])
def test_an_unrelated_mention_turns_a_tie_as_in_the_official_scorer(unrelated, muc_recall):
    key = document([[mention(1, 3, head=2), mention(9)], *unrelated])
    response = document([[mention(1, 2, head=2), mention(9)], [mention(2, 3, head=2)]])
    assert score(key, response).metrics["muc"].recall == muc_recall


def test_overlap_ratio_pairs_mentions_for_the_most_shared_words():
    key = document([[mention(0, 4), mention(3, 4)]])
    response = document([[mention(2, 4)], [mention(0, 1)], [mention(9)]])
    assert triple(score(key, response, match=Match.EXACT).metrics["mor"])[:2] == pytest.approx((400 / 7, 400 / 6))


@pytest.mark.parametrize(
    ("words", "zero", "zero_match", "f1"),
    [
        ("a 1.1=2:nsubj b", 1, ZeroMatch.DEPENDENT, 100),
        ("a 1.1=2:nsubj b", 1, ZeroMatch.LINEAR, 0),
        ("a 1.1=2:obj b", 1, ZeroMatch.DEPENDENT, 100),
        ("a 1.1=1:nsubj b", 1, ZeroMatch.DEPENDENT, 0),
        ("a b 2.1=1:obj", 2, ZeroMatch.LINEAR, 100),
        ("a b 2.1=", 2, ZeroMatch.DEPENDENT, 100),  # corefud-scorer crashes on these two
        ("a 1.1= b", 1, ZeroMatch.DEPENDENT, 0),
    ],
)
def test_which_zeros_match(words, zero, zero_match, f1):
    key = document([[mention(0), mention(2)]], words="a b 2.1=2:nsubj")
    response = document([[mention(0), mention(zero)]], words=words)
    assert score(key, response, zero_match=zero_match).metrics["zero"].f1 == f1


def test_empty_nodes_on_one_side_do_not_shift_the_words():
    key = document([[mention(1), mention(3, 4)]], words="0.1=1:obj a 1.1=1:nsubj b c")
    response = document([[mention(0), mention(1, 2)]], words="a b c")
    assert score(key, response, match=Match.EXACT).conll == 100


def test_an_empty_node_inside_a_mention_is_one_of_its_words():
    key, response = document([[mention(0, 2)]], words="a 1.1=1:obj b"), document([[mention(0, 1)]], words="a b")
    metrics = score(key, response, match=Match.EXACT).metrics
    assert (metrics["mentions"].f1, metrics["mor"].recall) == pytest.approx((0, 200 / 3))


def test_renumbered_zeros_get_the_official_score_and_a_warning(caplog):
    entities = [[mention(0), mention(1)], [mention(2), mention(3)]]
    key = document(entities, words="a 1.1=1:nsubj 1.2=1:obj b")
    response = document(entities, words="a 1.2=1:nsubj 1.3=1:obj b")
    assert score(key, response).conll == pytest.approx(72.86, abs=0.005)
    assert "mixes such zeros up" in caplog.text


@pytest.mark.parametrize(
    ("key_head", "response_head", "match", "warns"),
    [
        (None, 1, Match.HEAD, True),
        (1, None, Match.HEAD, True),
        (1, 1, Match.HEAD, False),
        (None, 1, Match.PARTIAL, True),
        (1, None, Match.PARTIAL, False),
        (None, None, Match.EXACT, False),
    ],
)
def test_missing_heads_are_warned_of_where_they_matter(caplog, key_head, response_head, match, warns):
    score(document([[mention(0, 1, key_head)]]), document([[mention(0, 1, response_head)]]), match=match)
    assert ("--match exact" in caplog.text) == warns
