import pytest

from corefcli.scoring import Settings, tally_documents
from corefcli.scoring.analysis.resampling import confidence_intervals, p_values
from corefcli.scoring.matching.checks import Findings
from tests.scoring.builders import letters

RIGHT, WRONG = "ab cd", "ac bd"


def dataset(responses):
    return tally_documents([(letters(RIGHT), letters(response)) for response in responses], Settings(), Findings())


@pytest.mark.parametrize(
    ("datasets", "interval"),
    [
        ([[RIGHT] * 5], (100, 100)),
        ([[RIGHT, WRONG] * 50], (40, 60)),  # the binomial distribution's
        ([[RIGHT], [WRONG]] * 50, (40, 60)),  # files of one document are drawn themselves
        ([[RIGHT] * 9, [WRONG] * 2], (50, 50)),  # other datasets keep their weights
        ([[]], (0, 0)),
    ],
)
def test_intervals(datasets, interval):
    intervals = confidence_intervals([dataset(responses) for responses in datasets], samples=2000, seed=0)
    assert intervals["muc"] == pytest.approx(interval, abs=1.01)


@pytest.mark.parametrize(
    ("first", "second", "p"),
    [
        ([RIGHT, WRONG], [RIGHT, WRONG], 1),
        ([RIGHT, WRONG], [WRONG, RIGHT], 1),
        ([RIGHT] * 3, [WRONG] * 3, 2 / 2**3),  # the sign test's
        ([WRONG] * 5 + [RIGHT], [RIGHT] * 5 + [WRONG], 14 / 2**6),
    ],
)
def test_p_values(first, second, p):
    assert p_values([dataset(first)], [dataset(second)], samples=4000, seed=0)["conll"] == pytest.approx(p, abs=0.02)


def test_a_p_value_is_never_zero():
    assert p_values([dataset([RIGHT] * 40)], [dataset([WRONG] * 40)], samples=99, seed=0)["conll"] == 0.01


def test_the_seed_decides_the_samples():
    datasets = [dataset([RIGHT, WRONG, "abc", "a", "abcd"] * 3)]
    first, again, other = (confidence_intervals(datasets, samples=50, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
