from types import SimpleNamespace

import numpy as np
import pytest

from corefcli.config import LinkOptions, Recipe, System
from corefcli.document import Mention, Span
from corefcli.language.names import is_proper_name
from corefcli.meic.linker import Linker
from corefcli.meic.memory.entity import CachedEntity, Member
from corefcli.meic.memory.naming import KEPT_NAMES, count_name, name_evidence
from corefcli.meic.text.passages import Word
from corefcli.training.recipes import recipe_for


def name(text):
    return Member(0, text, False, proper=True)


def called(*names):
    entity = CachedEntity(0)
    for text in names:
        count_name(entity, name(text))
    return entity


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
    links = Linker(engine, LinkOptions(**options)).link(mentions, 0, len(words), words, np.zeros((len(words), 1)))
    return [link.entity for link in links]


@pytest.mark.parametrize("text", ["Marta", "Mr. Hale", "Anne de Witt", "Élise"])
def test_a_proper_name(text):
    assert is_proper_name(text.split())


@pytest.mark.parametrize("text", ["the Captain", "Tom 's aunt", "Tom , Ann", "Tom without Ann", "3"])
def test_no_proper_name(text):
    assert not is_proper_name(text.split())


def test_evidence_grows_with_each_use_of_a_name():
    once, often = called("mr. hale"), called(*["mr. hale"] * 30)
    assert name_evidence(called(), name("hale")) == 0
    assert 0 < name_evidence(once, name("hale")) < name_evidence(often, name("hale"))
    assert 0 > name_evidence(once, name("mrs. hale")) > name_evidence(often, name("mrs. hale"))


def test_a_surname_says_nothing_of_a_longer_name():
    assert name_evidence(called(*["hale"] * 30), name("mrs. hale")) == 0


def test_the_commonest_names_are_kept():
    entity = called("marta", "marta", *(f"guest {number}" for number in range(100)))
    assert len(entity.proper_names) == KEPT_NAMES
    assert entity.proper_names["marta"] == 2


def test_counts_keep_two_characters_apart():
    assert entities("Tom Tom Tom Ann he Ann Tom", 0.1) == [0, 0, 0, 1, 0, 1, 0]
    assert entities("Tom Tom Tom Ann he Ann Tom", 0.1, recall=False) == [0] * 7


def test_counts_keep_one_character_together():
    assert entities("Tom Tom Tom", -0.1) == [0, 0, 0]
    assert entities("Tom Tom Tom", -0.1, recall=False) == [0, 1, 2]


def test_a_word_that_opens_a_sentence_is_no_name():
    assert entities("Acme Acme it It", 0.1) == [0] * 4
