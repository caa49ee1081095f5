"""The bundled models, run as a new user runs them. Their encoders are downloaded on the first run."""

import json
import shutil
from dataclasses import replace

import pytest

from corefcli.checkpoint.bundled import BASE, BUNDLED, LARGE, default_for
from corefcli.checkpoint.folder import locate, read_config
from corefcli.config import Recipe, System
from corefcli.errors import DownloadError
from corefcli.pipeline import loading
from corefcli.training.recipes import recipe_for

PEOPLE = [["Marta Quill", "She", "her", "her", "she"], ["her brother", "He"]]


@pytest.mark.parametrize("options", [(), ("--model", "base", "--backend", "torch")], ids=BUNDLED)
def test_the_example_gives_its_known_clusters(cli, fixtures, bundled_cache, options):
    path = fixtures / "paragraph.txt"
    result = cli("predict", path, *options)
    assert "warning" not in result.err
    text = path.read_text("utf-8")
    entities = [[text[start:end] for start, end in cluster] for cluster in json.loads(result.out)["char_clusters"]]
    assert [entity for entity in entities if len(entity) > 1] == PEOPLE


def test_they_fit_in_the_package():
    assert sum(file.stat().st_size for file in LARGE.parent.rglob("*")) <= 30_000_000


@pytest.mark.parametrize(("folder", "recipe"), [(LARGE, Recipe.LARGE), (BASE, Recipe.DEFAULT)], ids=BUNDLED)
def test_each_has_the_settings_of_its_recipe(folder, recipe):
    stored, (wanted, _) = read_config(folder), recipe_for(System.MEIC_DT, recipe)
    frozen = wanted.encoder.frozen_layers and stored.encoder.frozen_layers
    encoder = replace(stored.encoder, revision=None, fingerprint=None, frozen_layers=frozen)
    assert replace(stored, encoder=encoder, datasets=(), features=wanted.features) == wanted


@pytest.mark.parametrize("folder", [LARGE, BASE], ids=BUNDLED)
def test_an_encoder_that_is_brought_along_chooses_its_model(folder, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"hidden_size": 1024 if folder == LARGE else 768}))
    assert default_for(str(tmp_path)) == default_for(read_config(folder).encoder.name) == folder


def test_a_model_folder_comes_before_a_bundled_model_of_its_name(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "large").mkdir()
    shutil.copytree(model, tmp_path / "base")
    assert (locate("large"), locate("base").resolve()) == (LARGE, tmp_path.resolve() / "base")


@pytest.fixture
def offline(model, monkeypatch):
    """The bundled models whose encoders are at hand. The tiny model does their work."""
    present, load = [], loading.load_engine

    def load_engine(folder, config, device, _backend):
        if folder not in present:
            raise DownloadError(f"cannot get the encoder {config.encoder.name}")
        return load(model, read_config(model), device, loading.Backend.TORCH)

    monkeypatch.setattr(loading, "load_engine", load_engine)
    return present


@pytest.mark.parametrize("command", ["predict", "profile"])
def test_without_a_network_the_base_model_stands_in_for_the_default_only(cli, stories, offline, command):
    refusal = cli(command, stories)
    assert refusal.status == 1 and "roberta-large" in refusal.err and "warning" not in refusal.err
    offline.append(BASE)
    result = cli(command, stories)
    assert result.status == 0 and result.out and "less accurate --model base" in result.err
    assert cli(command, stories, "--model", "large").status == 1
