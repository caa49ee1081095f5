"""Which model and which conventions a text gets."""

import json
from dataclasses import replace

import pytest

import corefcli
from corefcli.checkpoint.folder import read_config, write_config
from corefcli.config import Conventions, EncoderConfig, Genre, ModelConfig
from corefcli.language import language_of
from corefcli.pipeline import loading
from corefcli.pipeline.conventions import choose_conventions
from tests.formats.support import read

ENGLISH = "Ann saw her son, and he was glad to see her."
FRENCH = "Marie est partie hier soir. Elle reviendra demain avec son frère."
GERMAN = "Anna ging nach Hause, weil sie müde war und schlafen wollte."


@pytest.fixture
def loads(model, tmp_path, monkeypatch):
    """Tiny models stand in for the bundled ones. Gives the names of those that get loaded."""
    config, loaded, load = read_config(model), [], loading.load_resolvers
    (own,) = config.datasets
    for name, datasets in {"base": (own,), "multilingual": (replace(own, name="fr_tales", language="fr"), own)}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.safetensors").symlink_to(model / "model.safetensors")
        write_config(tmp_path / name, replace(config, datasets=datasets))

    def counted(folder, _config, device, _backend):
        loaded.append(folder.name)
        return load(folder, config, device, "torch")

    monkeypatch.setattr(loading, "default_for", lambda _: tmp_path / "base")
    monkeypatch.setattr(loading, "MULTILINGUAL", tmp_path / "multilingual")
    monkeypatch.setattr(loading, "load_resolvers", counted)
    return loaded


def records(saved, *texts):
    return saved("".join(json.dumps({"text": text}) + "\n" for text in texts), "in.jsonl")


def chosen(result):
    return [(each["language"], each["corefcli"]["model"]) for each in map(json.loads, result.out.splitlines())]


def test_a_mixed_stream_keeps_its_order_and_loads_each_model_once(cli, saved, loads):
    result = cli("predict", records(saved, "Ann!", FRENCH, "Oui.", ENGLISH, "Yes.", GERMAN))
    french, english = ("fr", "multilingual"), ("en", "base")
    assert chosen(result) == [english, french, french, english, english, ("de", "multilingual")]
    assert loads == ["base", "multilingual"]


@pytest.mark.parametrize(("text", "loaded"), [(ENGLISH, "base"), (FRENCH, "multilingual")])
def test_a_model_that_is_not_needed_is_not_loaded(cli, saved, loads, text, loaded):
    assert (cli("predict", saved(text)).status, loads) == (0, [loaded])


def test_the_option_overrides_what_is_found(cli, saved, loads):
    assert chosen(cli("predict", saved(ENGLISH), "--language", "pt-BR")) == [("pt", "multilingual")]
    assert "no known language" in cli("predict", saved(ENGLISH), "--language", "french").err
    model = corefcli.load()
    assert [model.resolve(FRENCH, **own).language for own in ({}, {"language": "en"}, {})] == ["fr", "en", "fr"]
    assert model.resolve([FRENCH.split()]).provenance["model"] == "multilingual"


def test_an_english_model_refuses_another_language_unless_told(cli, saved, model):
    command = "predict", saved(FRENCH), "--model", model, "--backend", "torch"
    result = cli(*command)
    assert (result.status, result.out) == (1, "")
    assert "is in French" in result.err and "--language en" in result.err
    assert cli(*command, "--language", "en").status == 0


def test_pronouns_are_replaced_only_in_a_language_whose_grammar_is_known(cli, saved, loads):
    result = cli("predict", saved(FRENCH), "--to", "resolved")
    assert (result.status, result.out, loads) == (1, "", [])
    assert "this is French" in result.err


def test_a_records_own_language_field_is_kept(cli, saved, loads):
    path = saved(json.dumps({"language": "Français", "text": FRENCH}), "in.jsonl")
    record = json.loads(cli("predict", path).out)
    assert (record["language"], record["corefcli"]["language"]) == ("Français", "fr")
    assert next(corefcli.read(saved(json.dumps(record), "out.jsonl"))).language == "fr"


DATASETS = (
    Conventions("fr_tales", "fr", genre=Genre.FICTION),
    Conventions("es_news", "es", genre=Genre.OTHER),
    Conventions("tales", genre=Genre.FICTION),
    Conventions("news", genre=Genre.OTHER),
)


@pytest.mark.parametrize(
    ("code", "is_tale", "name"),
    [
        ("fr", True, "fr_tales"),
        ("fr", False, "news"),
        ("es", True, "tales"),
        ("es", False, "es_news"),
        ("fi", True, "tales"),
        ("fi", False, "news"),
    ],
)
def test_conventions_go_by_language_and_kind(saved, code, is_tale, name):
    text = "Ah ! elle est là ; où va-t-il ? " if is_tale else "En 2019 (12 %), le groupe a vendu 40 usines. "
    (document,) = read(saved(text * 30), may_be_text=True)
    config = ModelConfig(EncoderConfig("unused"), datasets=DATASETS)
    assert choose_conventions(config, language_of(code), document.sentences).name == name
