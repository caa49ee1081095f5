"""The paper's baselines and its data, from the command line."""

import json

import pytest

from benchmarks.comparisons import plan
from benchmarks.comparisons.__main__ import main as compare
from corefcli.formats.reading import read_documents
from tests.tiny import clusters


@pytest.fixture
def train(cli, stories, encoder, tmp_path):
    def call(name, *options, data=stories):
        result = cli("train", "--data", data, "--encoder", encoder, "--out", tmp_path / name, *options)
        assert result.status == 0, result.err
        return tmp_path / name

    return call


def test_the_linear_classifier_learns_the_fixture(cli, train, stories, tmp_path):
    options = ("--dev", stories, "--lora-rank", 0, "--encoder-lr", 0.002, "--epochs", 40, "--patience", 8)
    model = train("linear", "--classifier", "linear", *options)
    cli("predict", stories, tmp_path / "out.conll", "--model", model, "--backend", "torch")
    assert list(map(clusters, read_documents(tmp_path / "out.conll"))) == list(map(clusters, read_documents(stories)))


def test_training_follows_eviction_unless_told_otherwise(train):
    def weights(*options):
        folder = train("-".join(("run", *options)), "--tau1", 2, "--tau2", 3, "--max-steps", 2, *options)
        return (folder / "model.safetensors").read_bytes()

    saes, lru = weights(), weights("--eviction", "lru")
    assert weights("--train-eviction", "lru") == lru != saes
    assert weights("--eviction", "lru", "--train-eviction", "saes") == saes != weights("--condense", "random")


def test_a_model_keeps_its_policy_and_an_option_overrides_it(cli, train, stories):
    model = train("unbounded", "--eviction", "none", "--tau1", 1, "--max-steps", 1, "--lr", 0)
    command = ("profile", stories, "--model", model, "--backend", "torch", "--gold-mentions", "--json")
    for options, evicts in [((), False), (("--eviction", "dual"), True)]:
        assert any(each["evictions"] for each in json.loads(cli(*command, *options).out)["documents"]) is evicts


def test_predict_takes_the_policies(cli, model, stories):
    def output(*options):
        return cli("predict", stories, "--model", model, "--backend", "torch", "--no-recall", *options).out

    assert output("--tau1", 1, "--eviction", "none") == output() != output("--tau1", 1, "--eviction", "lru")
    probabilities = ("--to", "jsonlines", "--tau2", 3)
    assert output(*probabilities, "--condense", "random") != output(*probabilities)


def test_an_ontonotes_tree_trains_as_it_is(train, fixtures):
    model = train("ontonotes", "--recipe", "paper", "--max-steps", 1, data=fixtures / "conll-2012")
    log = json.loads((model / "training.json").read_text())
    assert (log["train_documents"], log["dev_documents"]) == (3, ["nw/gaz/00/gaz_0002_0"])
    assert json.loads((model / "config.json").read_text())["datasets"][0]["singletons"] is False


def test_the_comparisons_fill_every_table_and_go_on_after_a_stop(stories, encoder, tmp_path, capfd, monkeypatch):
    monkeypatch.setattr("benchmarks.comparisons.costs.DOCUMENTS", 1)
    command = [str(part) for part in (stories, tmp_path, "--encoder", encoder, "--layers", 2, "--epochs", 1)]
    compare([*command, "--seeds", "1"])
    assert capfd.readouterr().err.count("seed0") == len(plan.evictions_by_setting())
    compare([*command, "--seeds", "2"])
    assert "seed0" not in capfd.readouterr().err
    rows = (tmp_path / "tables.md").read_text().splitlines()
    assert sum(row.startswith("## Table") for row in rows) == 4
    assert next(row for row in rows if row.startswith("| transformer | 50/30")).count("±") == 3
    assert "Dual cache" in (tmp_path / "curves.svg").read_text()
