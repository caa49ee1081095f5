from types import SimpleNamespace

import numpy as np
import pytest

from corefcli.config import LinkOptions, Recipe, System
from corefcli.document import Mention, Span
from corefcli.language import ENGLISH
from corefcli.language.names import is_proper_name
from corefcli.meic.clustering import Clustering
from corefcli.meic.memory.identity import KEPT_NAMES, Identity, count_name, signs_of
from corefcli.meic.text.passages import Word
from corefcli.training.options import recipe_for


def entities(texts, logit, **options):
    """The entity of each mention, from a clusterer that gives every candidate the same logit."""
    engine = SimpleNamespace(
        config=recipe_for(System.MEIC_DT, Recipe.DEFAULT)[0],
        embed=lambda states, dataset, sites: (states, states, None, None),
        table=lambda rows, like: np.zeros((rows, 1)),
        link=lambda queries, memories, pairs: np.full(len(pairs.row_mention), logit),
    )
    words = [Word(text, step, 1, False, 0, 0) for step, text in enumerate(texts.split())]
    mentions = [Mention((Span(step, step + 1),)) for step in range(len(words))]
    links = Clustering(engine, LinkOptions(**options)).link(mentions, 0, len(words), words, np.zeros((len(words), 1)))
    return [int(link.entity) for link in links]


@pytest.mark.parametrize("text", ["Marta", "Mr. Hale", "Anne de Witt", "Élise"])
def test_a_proper_name(text):
    assert is_proper_name(text.split())


@pytest.mark.parametrize("text", ["the Captain", "Tom 's aunt", "Tom , Ann", "Tom without Ann", "3"])
def test_no_proper_name(text):
    assert not is_proper_name(text.split())


def evidence(known, text):
    identity = Identity(ENGLISH)
    for each in known:
        identity.add(signs_of(each, False, False, ENGLISH))
    return identity.evidence(signs_of(text, False, False, ENGLISH))


def test_evidence_grows_with_each_use_of_a_name():
    assert evidence([], "Hale") == 0 < evidence(["Mr. Hale"], "Hale") < evidence(["Mr. Hale"] * 30, "Hale")
    assert 0 > evidence(["Mr. Hale"], "Mrs. Hale") > evidence(["Mr. Hale"] * 30, "Mrs. Hale")


def test_a_surname_says_nothing_of_a_womans_name():
    assert evidence(["Hale"] * 30, "Mrs. Hale") == 0


def test_the_commonest_names_are_kept():
    counts = {}
    for name in ("marta", "marta", *range(100)):
        count_name(counts, name)
    assert (len(counts), counts["marta"]) == (KEPT_NAMES, 2)


def test_counts_keep_two_characters_apart():
    assert entities("Tom Tom Tom Ann he Ann Tom", 0.1) == [0, 0, 0, 1, 0, 1, 0]
    assert entities("Tom Tom Tom Ann he Ann Tom", 0.1, recall=False) == [0] * 7


def test_counts_keep_one_character_together():
    assert entities("Tom Tom Tom", -0.1) == [0, 0, 0]
    assert entities("Tom Tom Tom", -0.1, recall=False) == [0, 1, 2]


def test_a_word_that_opens_a_sentence_is_no_name():
    assert entities("Acme Acme it It", 0.1) == [0] * 4
