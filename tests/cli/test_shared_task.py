"""From CorefUD training files to scored and valid output, with one tiny model for two languages."""

import json
import shutil

import pytest

from corefcli.cli.app import run
from corefcli.formats.reading import read_documents
from tests.formats.support import blinded, validator_errors
from tests.tiny import make_encoder


@pytest.fixture(scope="module")
def model(cuentos, stories, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bilingual")
    english = shutil.copy(stories, folder / "en_stories-train.conll")
    words = {w for path in (cuentos, stories) for d in read_documents(path) for s in d.sentences for w in s.words}
    data = [part for path in (cuentos, english) for flag in ("--data", "--dev") for part in (flag, path)]
    options = ["--encoder", make_encoder(folder / "encoder", words), "--lora-rank", 0, "--encoder-lr", 0.002]
    assert (
        run([str(part) for part in ["train", *data, *options, "--out", folder, "--epochs", 30, "--patience", 8]]) == 0
    )
    return folder


@pytest.fixture
def blind(cuentos, tmp_path):
    path = tmp_path / "blind/es_cuentos-corefud-test.conllu"
    path.parent.mkdir()
    path.write_text(blinded(cuentos.read_text(), deps=False))
    return path


def scores(cli, key, response):
    found = json.loads(cli("score", key, response, "--json").out)
    return found["conll"], found["metrics"]["zero"]["f1"]


def test_each_dataset_has_its_dev_scores(model):
    best = max(json.loads((model / "training.json").read_text())["epochs"], key=lambda epoch: epoch["conll"])
    assert best["datasets"] == [
        {"name": "es_cuentos", "conll": 100, "zero": 100},
        {"name": "en_stories", "conll": 100, "zero": None},
    ]


@pytest.mark.parametrize("backend", ["torch", "onnx"])
def test_a_folder_of_blind_files_follows_each_datasets_conventions(
    cli, model, blind, cuentos, stories, tmp_path, backend
):
    shutil.copy(stories, blind.with_name("en_stories-test.conll"))
    result = cli("predict", blind.parent, tmp_path / "out", "--model", model, "--backend", backend)
    assert "warning" not in result.err
    assert validator_errors(tmp_path / "out" / blind.name) == ""
    assert scores(cli, cuentos, tmp_path / "out" / blind.name) == (100, 100)
    assert scores(cli, stories, tmp_path / "out/en_stories-test.conll")[0] == 100  # singletons and all


def test_empty_nodes_in_the_input_are_words(cli, model, cuentos, tmp_path):
    cli("predict", cuentos, tmp_path / "out.conllu", "--model", model, "--backend", "torch")
    assert [d.sentences for d in read_documents(tmp_path / "out.conllu")] == [
        d.sentences for d in read_documents(cuentos)
    ]
    assert scores(cli, cuentos, tmp_path / "out.conllu") == (100, 100)


@pytest.mark.parametrize("options", [("--no-zeros",), ("--dataset", "en_stories"), ("--gold-mentions",)])
def test_without_zeros_only_the_coreference_changes(cli, model, blind, options):
    out = cli("predict", blind, "--model", model, "--backend", "torch", *options).out
    assert [line.split("\t")[:9] for line in out.splitlines() if not line.startswith("# corefcli")] == [
        line.split("\t")[:9] for line in blind.read_text().splitlines()
    ]


def test_an_unknown_dataset_is_refused_with_the_choices(cli, model, blind):
    result = cli("predict", blind, "--model", model, "--dataset", "fr_contes")
    assert (result.status, result.out) == (1, "")
    assert "choose from es_cuentos, en_stories" in result.err
