import shutil
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.config import PAPER_PRONOUNS, Conventions, Recipe, System
from corefcli.document import Entity, Mention, Span
from corefcli.errors import CorefError
from corefcli.training.data.corpus import Corpus
from corefcli.training.data.datasets import load_datasets
from corefcli.training.data.sampling import epoch_counts, epoch_order
from corefcli.training.options import configure, fit_to_data, recipe_for
from tests.tiny import document_of
from tests.training.test_corpus import names, write


def fitted(*paths, **options):
    return fit_to_data(configure(options)[0], load_datasets(paths, [], 0), options)


def test_a_corefud_release_is_one_dataset_for_each_corpus(tmp_path, caplog):
    for stem in ("ca_one-corefud-train", "ca_one-corefud-dev", "cs_two-corefud-train", "de_three-corefud-dev"):
        write(tmp_path / f"CorefUD_{stem[:2]}" / f"{stem}.conll", stem + "-a", stem + "-b")
    datasets = load_datasets([tmp_path], [], 0)
    assert list(datasets) == ["ca_one", "cs_two"]
    assert names(datasets["ca_one"].dev) == ["ca_one-corefud-dev-a", "ca_one-corefud-dev-b"]
    assert len(datasets["cs_two"].dev) == 1
    assert "de_three" in caplog.text


def test_other_names_are_one_dataset_named_after_the_folder(tmp_path):
    for stem in ("my_story-1", "his_story-2", "third"):
        write(tmp_path / "books" / f"{stem}.conll", stem)
    assert list(load_datasets([tmp_path / "books"], [], 0)) == ["books"]


def test_dev_files_go_to_their_dataset_by_name(tmp_path):
    data = [write(tmp_path / f"{name}-train.conll", "a", "b") for name in ("ca_one", "cs_two")]
    assert names(load_datasets(data, [write(tmp_path / "cs_two-dev.conll", "c")], 0)["cs_two"].dev) == ["c"]
    with pytest.raises(CorefError, match="named after none of the datasets"):
        load_datasets(data, [write(tmp_path / "dev.conll", "c")], 0)
    with pytest.raises(CorefError, match="both hold a dataset named ca_one"):
        load_datasets([data[0], data[0]], [], 0)


def test_english_keeps_the_recipe(stories):
    model = fitted(stories)
    assert model.datasets == (Conventions("stories"),)
    wanted = recipe_for(System.MEIC_DT, Recipe.DEFAULT)[0]
    assert replace(model, encoder=replace(model.encoder, revision=None)) == replace(wanted, datasets=model.datasets)


def test_another_language_gets_a_multilingual_encoder_and_its_own_lists(cuentos, tmp_path):
    model = fit_to_data(configure({})[0], load_datasets([cuentos], [cuentos], 0), {})
    assert model.encoder.name == "FacebookAI/xlm-roberta-base"
    assert model.datasets == (Conventions("es_cuentos", "es", singletons=False, zeros=True, abbreviations=("sr",)),)
    assert (model.zero_relations, model.pronoun_tags, model.pronouns) == (("nsubj",), True, ("la", "lo", "su"))
    assert model.pronoun_classes[2:4] == (("lo",), ("la",))
    assert fitted(cuentos, name="mine").encoder.name == "mine"
    unnamed = shutil.copy(cuentos, tmp_path / "data.conllu")
    assert [fitted(unnamed, **options).datasets[0].language for options in ({}, {"language": "gl"})] == ["es", "gl"]


def test_a_recipes_counts_of_layers_hold_only_for_an_encoder_of_its_size(cuentos):
    def encoder(**options):
        found = fitted(cuentos, **options).encoder
        return found.name, found.layers, found.frozen_layers

    assert encoder(recipe=Recipe.LARGE) == ("FacebookAI/xlm-roberta-large", 20, 12)
    assert encoder(recipe=Recipe.LARGE, name="mine") == ("mine", None, None)
    assert encoder(recipe=Recipe.PAPER, name="mine") == ("mine", None, 0)


def test_two_languages_share_their_pronouns(cuentos, stories):
    assert {*PAPER_PRONOUNS, "la"} <= set(fitted(cuentos, stories).pronouns)


def test_without_tags_pronouns_are_told_by_their_use():
    entities = [Entity(tuple(Mention((Span(start, start + 1),)) for start in (1, 3, 5)))]
    documents = [
        document_of(f"toen {name} kwam , zag Anna".replace(",", "zij")).with_entities(entities) for name in "abcd"
    ]
    model = fit_to_data(configure({})[0], {"af": Corpus(documents, [], "")}, {"language": "af"})
    assert (model.pronouns, model.pronoun_tags) == (("zij",), False)


@pytest.mark.parametrize(("exponent", "expected"), [(1, [10, 45]), (0.5, [25, 38]), (0, [50, 25])])
def test_a_small_dataset_counts_more_as_the_exponent_falls(exponent, expected):
    assert epoch_counts([[100] * 10, [200] * 45], exponent) == expected


@given(st.lists(st.tuples(st.integers(1, 9), st.integers(1, 20)), min_size=1, max_size=3), st.integers(1, 5))
def test_every_example_of_a_dataset_comes_equally_often(sizes, epochs):
    lengths, counts = zip(*sizes, strict=True)
    seen = Counter(pair for epoch in range(epochs) for pair in epoch_order(lengths, counts, 0, epoch))
    for dataset, (length, count) in enumerate(sizes):
        times = [seen[dataset, index] for index in range(length)]
        assert sum(times) == count * epochs
        assert max(times) - min(times) <= 1
