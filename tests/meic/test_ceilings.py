"""With every link decided rightly, only the cache loses anything. The figures come from an independent probe."""

import pytest

from benchmarks.ceilings import ceiling
from corefcli.formats.reading import read_documents
from corefcli.training.data.litbank import fold_0_role

POLICIES = ("lru", "dual", "saes-inference", "saes")
CEILINGS = {
    ("litbank", 10): (90.53, 93.87, 93.80, 99.37),
    ("litbank", 50): (99.62, 99.72, 99.67, 100.00),
    ("openboek", 10): (80.28, 85.89, 83.97, 90.80),
    ("openboek", 50): (89.38, 94.17, 94.18, 98.77),
}


@pytest.fixture(scope="module")
def corpora(shared):
    litbank = [document for document in read_documents(shared / "corpora/litbank") if fold_0_role(document) == "test"]
    return {"litbank": litbank, "openboek": list(read_documents(shared / "corpora/openboek"))}


@pytest.mark.parametrize(("corpus", "tau1"), CEILINGS)
def test_each_policy(corpora, corpus, tau1):
    # The probe takes the inner of two mentions with one start first. One eviction of a main character can turn on it.
    found = [ceiling(corpora[corpus], tau1, policy, order=lambda site: site[:2]) for policy in POLICIES]
    assert found == pytest.approx(CEILINGS[corpus, tau1], abs=0.2)


def test_an_unbounded_cache_loses_nothing(corpora):
    assert ceiling(corpora["litbank"], 1, "none") == pytest.approx(100)


def test_recall_lifts_the_ceiling(corpora):
    assert ceiling(corpora["openboek"], 50, "saes-inference", recall=True) >= 96.5
