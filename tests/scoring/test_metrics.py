import pytest

from corefcli.document import Document
from corefcli.scoring import Match, Settings, score_documents
from tests.scoring.builders import CONLL, COREFUD, letters, triple

EVERYTHING_EXACT = Settings(match=Match.EXACT, singletons=True)
NAMES = ["muc", "bcub", "ceafe", "ceafm", "blanc", "lea"]

# Key, response, and the F1 of NAMES as printed by scorer.pl 8.01 (which has no LEA) and by corefud-scorer 1.2.
OFFICIAL = [
    ("abc defg", "ab cd fghi", [40, 45.45, 51.99, 53.33, 36.76], [40, 45.45, 52, 53.33, 36.76, 27.78]),
    ("a b c", "a b c", [0, 100, 100, 100, 100], [0, 100, 100, 100, 100, 100]),
    ("a b c", "ab c", [0, 80, 66.66, 66.66, 80], [0, 80, 66.67, 66.67, 40, 33.33]),
    ("abc", "a b c", [0, 50, 25, 33.33, 0], [0, 50, 25, 33.33, 0, 0]),
    ("", "", [0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]),
    ("abc", "", [0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]),
    ("", "ab", [0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0]),
    ("a", "a", [0, 100, 100, 100, 0], [0, 100, 100, 100, 0, 100]),
    ("abc de", "abbc de", [100, 100, 100, 100, 100], [100, 100, 100, 100, 100, 100]),
    ("abc de", "abc bde", [100, 100, 100, 100, 100], [70.59, 75.49, 90, 90.91, 46.67, 63.16]),
    ("abc de", "abch deh", [74.99, 67.71, 82.85, 83.33, 64.1], [75, 67.72, 82.86, 83.33, 64.1, 60]),
    ("abc cde", "abc cde", [57.14, 71.67, 90, 90.9, 80], [75, 77.78, 100, 100, 66.67, 66.67]),
    ("aabc de", "ab cde", [57.14, 62.3, 90, 90.9, 55.55], [66.67, 73.33, 80, 80, 58.33, 60]),
]


@pytest.mark.parametrize(("key", "response", "scorer_pl", "corefud_scorer"), OFFICIAL)
def test_official_numbers(key, response, scorer_pl, corefud_scorer):
    for format, expected in [(CONLL, scorer_pl), (COREFUD, corefud_scorer)]:
        scores = score_documents([(letters(key, format), letters(response))], EVERYTHING_EXACT)
        assert [scores.metrics[name].f1 for name in NAMES[: len(expected)]] == pytest.approx(expected, abs=0.0101)


@pytest.mark.parametrize(
    ("name", "recall", "precision"),
    [
        ("muc", 2 / 5, 2 / 5),
        ("bcub", 35 / 84, 4 / 8),
        ("ceafe", 1.3 / 2, 1.3 / 3),
        ("ceafm", 4 / 7, 4 / 8),
        ("blanc", (2 / 9 + 8 / 12) / 2, (2 / 8 + 8 / 20) / 2),
        ("lea", (1 + 4 / 6) / 7, (2 + 4 / 6) / 8),
        ("mentions", 6 / 7, 6 / 8),
    ],
)
def test_worked_example(name, recall, precision):
    score = score_documents([(letters("abc defg"), letters("ab cd fghi"))]).metrics[name]
    assert (score.recall, score.precision) == pytest.approx((100 * recall, 100 * precision))


def test_counts_are_added_before_dividing():
    scores = score_documents([(letters("abcd"), letters("abcd")), (letters("ab"), letters(""))])
    assert triple(scores.metrics["muc"]) == pytest.approx((75, 100, 600 / 7))


@pytest.mark.parametrize(
    ("format", "settings", "recall"),
    [
        (CONLL, None, 200 / 3),
        (None, None, 200 / 3),
        (COREFUD, None, 100),
        (CONLL, Settings(singletons=False), 100),
        (COREFUD, Settings(singletons=True), 200 / 3),
        (COREFUD, Settings(match=Match.EXACT), 100),
    ],
)
def test_the_key_format_decides_what_is_left_open(format, settings, recall):
    key = letters("ab c", format)
    if format is None:
        key = Document(key.name, key.sentences, key.entities)
    assert score_documents([(key, letters("ab"))], settings).metrics["mentions"].recall == pytest.approx(recall)


def test_no_documents_score_zero():
    assert {triple(score) for score in score_documents([]).by_name().values()} == {(0, 0, 0)}


def test_any_number_of_repeats_is_scored_with_one_warning(caplog):
    pair = letters("abcdefgh"), letters("abcdefgh abcdefgh")
    assert score_documents([pair, pair]).conll == 100
    assert len(caplog.messages) == 1
    assert "the response has 16 repeated span(s), first in document 'text'" in caplog.text
