"""With every link decided rightly, only the cache loses anything. The figures come from an independent probe."""

import pytest

from benchmarks.ceilings import ceiling
from corefcli.formats import read_documents
from corefcli.meic.cache import saes_inference, saes_training


@pytest.fixture(scope="module")
def openboek(shared):
    return list(read_documents(shared / "corpora/openboek"))


@pytest.mark.parametrize(
    ("tau1", "policy", "expected"),
    [(10, saes_inference, 83.97), (50, saes_inference, 94.18), (10, saes_training, 90.80), (50, saes_training, 98.77)],
)
def test_saes(openboek, tau1, policy, expected):
    assert ceiling(openboek, tau1, policy) == pytest.approx(expected, abs=0.2)


def test_recall_lifts_the_ceiling(openboek):
    assert ceiling(openboek, 50, saes_inference, recall=True) >= 96.5
