import json
import math
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import asdict
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from corefcli.config import Loss, Optimizer, Recipe
from corefcli.formats.reading import read_documents
from corefcli.training.loop import meic_trainer, run
from corefcli.training.options import configure
from tests.tiny import clusters


@pytest.fixture
def command(stories, encoder):
    return lambda out, *more: ["train", "--data", stories, "--encoder", encoder, "--out", out, *more]


def weights(folder):
    return [(folder / name).read_bytes() for name in ("model.safetensors", "checkpoint.safetensors")]


def epochs(folder):
    return json.loads((folder / "training.json").read_text())["epochs"]


def test_a_tiny_model_learns_the_fixture_and_reloads_to_the_same_result(cli, model, stories, tmp_path):
    assert max(epoch["conll"] for epoch in epochs(model)) == 100
    assert cli("predict", stories, tmp_path / "out.conll", "--model", model, "--backend", "torch").status == 0
    assert list(map(clusters, read_documents(tmp_path / "out.conll"))) == list(map(clusters, read_documents(stories)))


def test_says_what_it_did_and_what_to_run_next(cli, command, tmp_path):
    out = tmp_path / "my model"
    result = cli(*command(out, "--max-steps", 3, "--tau1", 7, "--tau2", 4))
    assert shlex.split(result.out) == ["corefcli", "predict", "in.conll", "out.conll", "--model", str(out)]
    assert "2 training and 1 dev documents" in result.err and "seed 0" in result.err
    assert [epoch["step"] for epoch in epochs(out)] == [2, 3]
    config = json.loads((out / "config.json").read_text())
    assert (config["format_version"], config["max_entities"], config["max_mentions"]) == (6, 7, 4)


def test_a_killed_process_resumes_to_the_weights_of_an_unbroken_run(cli, command, tmp_path):
    options = ("--epochs", 12, "--patience", 12)
    assert cli(*command(tmp_path / "whole", *options)).status == 0
    arguments = [sys.executable, "-m", "corefcli", *map(str, command(tmp_path / "killed", *options))]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("epoch 4") for line in process.stderr)
        process.kill()
    assert "Resuming after step" in cli(*command(tmp_path / "killed", "--resume")).err
    assert weights(tmp_path / "killed") == weights(tmp_path / "whole")


def test_the_mean_of_the_last_epochs_is_kept_if_it_is_best(cli, command, tmp_path, monkeypatch):
    seen = []

    def rising(resolver, documents, conventions):
        seen.append(resolver.engine.network.extractor.bilinear.bias.detach().clone())
        return SimpleNamespace(conll=len(seen), metrics=defaultdict(lambda: SimpleNamespace(f1=0.0)))

    monkeypatch.setattr(meic_trainer, "evaluate", rising)
    assert "the mean of the last 3 epochs" in cli(*command(tmp_path, "--epochs", 5, "--average-epochs", 3)).err
    model, latest = (load_file(tmp_path / f"{name}.safetensors") for name in ("model", "checkpoint"))
    assert torch.equal(model["extractor.bilinear.bias"], sum(seen[2:5]) / 3)
    assert torch.equal(latest["extractor.bilinear.bias"], seen[4])


class Killed(BaseException):
    pass


@pytest.mark.parametrize("recipe", [("--accumulation", 1), ("--recipe", "paper", "--accumulation", 1)])
def test_a_kill_at_any_write_resumes_to_the_same_weights(cli, command, tmp_path, monkeypatch, recipe):
    monkeypatch.setattr(run, "CHECKPOINT_SECONDS", -1)
    options = ("--epochs", 2, *recipe)
    assert cli(*command(tmp_path / "whole", *options)).status == 0
    replace = Path.replace
    for survived in count():
        writes, out = count(), tmp_path / str(survived)

        def dying(path, target, writes=writes, survived=survived):
            if next(writes) == survived:
                raise Killed
            return replace(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            try:
                cli(*command(out, *options))
                break
            except Killed:
                pass
        assert cli(*command(out, *options, "--resume")).status == 0
        assert weights(out) == weights(tmp_path / "whole")
    assert survived >= 9


def test_never_overwrites_unasked(cli, command, tmp_path):
    cli(*command(tmp_path, "--max-steps", 1))
    (tmp_path / "notes.txt").write_text("mine")
    before = weights(tmp_path)
    for options, cause in [
        ((), "--resume or --overwrite"),
        (("--resume", "--seed", 5), "--seed is 5"),
        (("--resume", "--dev", tmp_path / "missing.conll"), "missing.conll"),
        (("--overwrite", "--layers", 9), "has only 2"),
    ]:
        result = cli(*command(tmp_path, *options))
        assert (result.status, weights(tmp_path)) == (1, before)
        assert cause in result.err
    assert cli(*command(tmp_path, "--max-steps", 2, "--overwrite")).status == 0
    assert weights(tmp_path) != before
    assert (tmp_path / "notes.txt").exists()


def test_resuming_on_other_data_is_refused(cli, command, stories, tmp_path):
    cli(*command(tmp_path, "--max-steps", 1))
    assert "other data" in cli(*command(tmp_path, "--resume", "--dev", stories)).err


def test_stops_early_and_keeps_the_best_epoch(cli, command, tmp_path):
    result = cli(*command(tmp_path, "--epochs", 30, "--patience", 2, "--lr", 0, "--encoder-lr", 0, "--head-epochs", 0))
    assert len(epochs(tmp_path)) == 3
    assert "Stopped early" in result.err and "from epoch 3" in result.err


def test_a_run_that_reaches_its_last_epoch_did_not_stop_early(cli, command, tmp_path):
    result = cli(*command(tmp_path, "--epochs", 3, "--patience", 2, "--lr", 0, "--encoder-lr", 0, "--head-epochs", 0))
    assert len(epochs(tmp_path)) == 3
    assert "Stopped early" not in result.err


@pytest.mark.parametrize("recipe", list(Recipe))
def test_documents_without_mentions_or_links_give_a_finite_loss(cli, encoder, tmp_path, recipe):
    records = [([], []), ([["a", "b"]], []), ([["c"]], [[[0, 0]]]), ([["d", "e"]], [[[0, 0]], [[1, 1]]])]
    data = tmp_path / "data.jsonl"
    data.write_text("".join(json.dumps({"sentences": s, "clusters": c}) + "\n" for s, c in records))
    options = ("--encoder", encoder, "--epochs", 2, "--recipe", recipe)
    assert cli("train", "--data", data, "--dev", data, "--out", tmp_path / "out", *options).status == 0
    assert all(math.isfinite(epoch["loss"]) for epoch in epochs(tmp_path / "out"))


def test_trains_on_corefud(cli, encoder, fixtures, tmp_path):
    data = fixtures / "formats/zeros.conllu"
    assert cli("train", "--data", data, "--out", tmp_path, "--encoder", encoder, "--epochs", 1).status == 0
    assert cli("predict", data, "--model", tmp_path, "--backend", "torch").out.count("# sent_id") > 0


@pytest.mark.parametrize(
    ("options", "window", "layers"),
    [
        ({}, 128, 8),
        ({"window": 256}, 256, 8),
        ({"layers": 12}, 128, 12),
        ({"frozen_layers": 10}, 128, None),
        ({"lora_rank": 0}, 512, None),
    ],
)
def test_a_sentence_encoder_under_adapters_is_kept_within_its_tuning(tmp_path, options, window, layers):
    (tmp_path / "config.json").write_text('{"num_hidden_layers": 12}')
    plain = configure({"name": str(tmp_path)})[0].encoder
    assert (plain.window, plain.layers) == (512, None)
    (tmp_path / "sentence_bert_config.json").write_text('{"max_seq_length": 128}')
    encoder = configure({"name": str(tmp_path), **options})[0].encoder
    assert (encoder.window, encoder.layers) == (window, layers)


def test_the_paper_recipe_has_the_published_settings_and_each_can_be_overridden():
    model, training = configure({"recipe": Recipe.PAPER})
    assert "deberta" in model.encoder.name
    assert (model.pair_width, model.loss, model.recall, model.encoder.lora_rank) == (0, Loss.SIGMOID, False, 0)
    published = {"optimizer": Optimizer.ADAFACTOR, "encoder_lr": 2e-5, "lr": 3e-4, "accumulation": 4}
    published |= {"clip": 1.0, "warmup": 0.1, "patience": 30}
    assert published.items() <= asdict(training).items()
    others = {key: Optimizer.ADAMW if key == "optimizer" else 2 * value for key, value in published.items()}
    assert others.items() <= asdict(configure({"recipe": Recipe.PAPER, **others})[1]).items()
