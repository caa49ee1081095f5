"""The bundled models, run as a new user runs them. Their encoders are downloaded on the first run."""

import json
import re
import shutil
from dataclasses import replace

import pytest

import corefcli
from corefcli.checkpoint.bundled import BASE, BUNDLED, LARGE, SMALL, default_for
from corefcli.checkpoint.folder import locate, read_config
from corefcli.config import Recipe, System
from corefcli.training.options import recipe_for

PEOPLE = [["Marta Quill", "She", "her", "her", "she"], ["her brother", "He"]]


@pytest.mark.parametrize("options", [(), ("--model", "large", "--backend", "torch"), ("--model", "small")])
def test_the_example_gives_its_known_clusters(cli, fixtures, bundled_cache, options):
    path = fixtures / "paragraph.txt"
    result = cli("predict", path, *options)
    assert "warning" not in result.err
    text = path.read_text("utf-8")
    entities = [[text[start:end] for start, end in cluster] for cluster in json.loads(result.out)["char_clusters"]]
    assert [entity for entity in entities if len(entity) > 1] == PEOPLE


@pytest.fixture(scope="module")
def default(common):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFCLI_CACHE", str(common / "bundled-cache"))
        return corefcli.load()


def links_of(model, marked):
    """For each marked mention but an entity's first: whether it is with the one before it, and with no other's."""
    plain, marks = "", []
    for before, words, entity in re.findall(r"([^\[]*)(?:\[(.+?)\|(\d)\])?", marked):
        plain += before + words
        marks += [(len(plain) - len(words), len(plain), entity)] * bool(words)
    found = [(each, number) for number, own in enumerate(model.resolve(plain).entities) for each in own.mentions]
    given = [
        min(
            ((each.end_char, n) for each, n in found if each.start_char == start and each.end_char >= end),
            default=(0, -at),
        )[1]
        for at, (start, end, _) in enumerate(marks, 1)
    ]
    for index, (start, end, entity) in enumerate(marks):
        if any(mark[2] == entity for mark in marks[:index]):
            antecedents = [mark[2] for mark, own in zip(marks[:index], given, strict=False) if own == given[index]]
            yield f"{plain[start:end]} at {start}", antecedents[-1:] == [entity]


def test_most_links_in_short_modern_texts_are_right(default, fixtures):
    texts = sorted((fixtures / "short-texts").iterdir())
    links = {(path.stem, mention): right for path in texts for mention, right in links_of(default, path.read_text())}
    assert len(links) > 40
    assert sum(links.values()) >= 0.8 * len(links), [mention for mention, right in links.items() if not right]


def chains(document):
    return [[mention.text for mention in entity.mentions] for entity in document.entities]


def test_things_have_types_and_a_pair_is_they(default):
    document = default.resolve("The bank opened in May. It soon doubled its staff.")
    bank = document.entities[0]
    assert (bank.name, bank.type, chains(document)[0]) == ("The bank", "organization", ["The bank", "It", "its"])
    assert document.conventions == "gum"
    assert ["Anna and Peter", "They"] in chains(default.resolve("Anna and Peter opened a shop. They sell bread."))


def test_a_woman_and_a_man_are_two_people(default):
    found = chains(default.resolve("The mechanic wiped her hands. She told the secretary that he could take his car."))
    assert ["The mechanic", "her", "She"] in found and ["the secretary", "he", "his"] in found


def test_a_story_is_taken_for_fiction(default, fixtures):
    assert default.resolve((fixtures / "ferry.txt").read_text("utf-8")).conventions == "litbank"


def test_a_french_tale_gets_its_cast_with_no_option(default, fixtures, bundled_cache):
    document = default.resolve((fixtures / "conte.txt").read_text("utf-8"))
    assert (document.language, document.provenance["model"]) == ("fr", "multilingual")
    assert document.cast[0].name.startswith("Mathilde") and document.cast[0].pronouns == "she/her"
    assert len(document.quotations) == 5


def test_they_fit_in_the_package():
    assert sum(file.stat().st_size for file in LARGE.parent.rglob("*")) <= 50_000_000


@pytest.mark.parametrize(("folder", "recipe"), [(LARGE, Recipe.LARGE), (BASE, Recipe.DEFAULT), (SMALL, Recipe.SMALL)])
def test_each_has_the_settings_of_its_recipe(folder, recipe):
    stored, (wanted, _) = read_config(folder), recipe_for(System.MEIC_DT, recipe)
    frozen = wanted.encoder.frozen_layers and stored.encoder.frozen_layers
    encoder = replace(stored.encoder, revision=None, fingerprint=None, frozen_layers=frozen, spaced_words=False)
    if folder != LARGE:  # the model card's --prune and --lora-rank
        assert encoder.kept and encoder.lora_rank == 32 * (folder == BASE)
        encoder = replace(encoder, kept=(), lora_rank=wanted.encoder.lora_rank)
    from_data = "datasets entity_types pronouns pronoun_classes quotations".split()
    from_data += ["shortlist", "mention_threshold"] * (folder != LARGE)  # from teaching
    assert replace(stored, encoder=encoder, **{name: getattr(wanted, name) for name in from_data}) == wanted


@pytest.mark.parametrize("folder", BUNDLED.values(), ids=BUNDLED)
def test_an_encoder_that_is_brought_along_chooses_its_model(folder, tmp_path):
    shapes = {LARGE: ("roberta", 1024), BASE: ("roberta", 768), SMALL: ("bert", 384)}
    kind, width = shapes.get(folder, ("xlm-roberta", 768))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": kind, "hidden_size": width}))
    assert default_for(str(tmp_path)) == default_for(read_config(folder).encoder.name) == folder


def test_a_model_folder_comes_before_a_bundled_model_of_its_name(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "large").mkdir()
    shutil.copytree(model, tmp_path / "base")
    assert (locate("large"), locate("base").resolve()) == (LARGE, tmp_path.resolve() / "base")
