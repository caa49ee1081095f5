"""What each released format version stored still opens, whole. The files in fixtures/stored never change."""

import json
import shutil
from dataclasses import asdict
from enum import EnumType
from typing import get_args, get_type_hints

import pytest
import torch
import typer
from safetensors import safe_open
from safetensors.torch import load_file

from corefcli.checkpoint.folder import WEIGHTS, read_config
from corefcli.checkpoint.migrations import FORMAT_VERSION
from corefcli.checkpoint.model import load_network
from corefcli.checkpoint.run import Checkpoint
from corefcli.cli.app import app
from corefcli.formats.registry import INPUT_FORMATS, OUTPUT_FORMATS
from corefcli.training.loop.systems import network_class


@pytest.fixture(params=[str(version) for version in range(1, FORMAT_VERSION + 1)])
def stored(request, fixtures, tmp_path, monkeypatch):
    copy = shutil.copytree(fixtures / "stored" / request.param, tmp_path / "stored")
    monkeypatch.chdir(copy)
    return copy


def holds(now, then):
    """Whether every stored value is still there."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def settings_hold(config, then):
    """Three settings have gone: `singletons` is now each dataset's, and the other two follow from the rest."""
    then = {key: value for key, value in then.items() if key not in ("format_version", "features", "dataset_vectors")}
    singletons = all(each.singletons for each in config.datasets)
    return then.pop("singletons", singletons) == singletons and holds(asdict(config), then)


def test_every_weight_and_setting_of_a_model_is_loaded(stored):
    folders = [path.parent for path in stored.glob("*/training.json")]
    for folder in folders:
        config, then = read_config(folder), load_file(folder / WEIGHTS)
        assert settings_hold(config, json.loads((folder / "config.json").read_text()))
        now = load_network(network_class(config), folder, config).stored_tensors()
        assert all(torch.equal(now[name], weight.to(now[name])) for name, weight in then.items())
        assert not any(now[name].any() for name in now.keys() - then.keys())
    assert folders


def test_every_tensor_and_setting_of_a_checkpoint_is_loaded(stored):
    paths = list(stored.glob("*/checkpoint.safetensors"))
    for path in paths:
        checkpoint = Checkpoint.read(path)
        with safe_open(path, "pt") as file:
            then = json.loads(file.metadata()["corefcli"])["state"]
        assert settings_hold(checkpoint.state.model, then.pop("model")) and holds(asdict(checkpoint.state), then)
        weights = load_network(network_class(checkpoint.state.model), path.parent, checkpoint.state.model)
        own = weights.trained_weights()
        checkpoint.restore(weights.stored_tensors(), optimizer := torch.optim.AdamW(own.values()))
        now = weights.stored_tensors() | {f"sum:{name}": total for name, total in checkpoint.sums.items()}
        now |= {f"{name}/{key}": value for name in own for key, value in optimizer.state[own[name]].items()}
        assert all(torch.equal(now[name], tensor) for name, tensor in load_file(path).items())
    assert paths


def test_a_model_gives_what_it_gave(cli, stored):
    then = json.loads((stored / "note.jsonl").read_text())
    now = json.loads(cli("predict", "note.txt", "--model", "model", "--backend", "torch", "--no-recall").out)
    for key in ("sentences", "clusters", "char_clusters", "names"):
        assert now[key] == then[key]
    for found, expected in zip(now["probabilities"], then["probabilities"], strict=True):
        assert found == pytest.approx(expected, abs=1e-3)


def test_a_checkpoint_resumes_where_it_stopped(cli, stored):
    before = json.loads((stored / "model/training.json").read_text())["epochs"]
    result = cli("train", "--data", "data.jsonl", "--dev", "data.jsonl", "--out", "model", "--resume")
    after = json.loads((stored / "model/training.json").read_text())["epochs"]
    assert "Resuming after step 14 of 60" in result.err
    assert [{key: now[key] for key in then} for then, now in zip(before, after[:14], strict=True)] == before
    assert after[14]["loss"] < before[-1]["loss"]
    assert (after[-1]["step"], after[-1]["conll"]) == (60, 100)


@pytest.mark.parametrize("stored", ["2"], indirect=True)
@pytest.mark.parametrize("name", ["adapted", "prefixed"])
def test_a_generator_gives_what_it_gave_and_resumes(cli, stored, name):
    then = json.loads((stored / f"{name}.jsonl").read_text())
    assert then.items() <= json.loads(cli("predict", "note.txt", "--model", name).out).items()
    before = json.loads((stored / name / "training.json").read_text())["epochs"]
    result = cli("train", "--data", "data.jsonl", "--dev", "data.jsonl", "--out", name, "--resume")
    *kept, last = json.loads((stored / name / "training.json").read_text())["epochs"]
    assert f"Resuming after step {before[-1]['step']} " in result.err
    assert [{key: now[key] for key in then} for then, now in zip(before, kept, strict=True)] == before
    assert last["loss"] < before[0]["loss"]


def test_jsonlines_output_is_read_whole(cli, stored):
    assert cli("convert", "note.jsonl").out == (stored / "note.jsonl").read_text()
    assert json.loads(cli("score", "data.jsonl", "note.jsonl", "--json").out)["conll"] == 100


def flags_of(command):
    """Each flag, with the choices that it takes."""
    hints = get_type_hints(command.callback.__wrapped__)
    for option in command.params:
        kinds = [kind for kind in (hints[option.name], *get_args(hints[option.name])) if isinstance(kind, EnumType)]
        for flag in option.opts + option.secondary_opts:
            if flag.startswith("-"):
                yield flag, [str(choice) for kind in kinds for choice in kind]


def test_every_released_flag_and_choice_is_there(fixtures):
    commands = typer.main.get_command(app).commands
    for name, released in json.loads((fixtures / "stored/flags.json").read_text()).items():
        options = dict(flags_of(commands[name]))
        for flag, *choices in map(str.split, released):
            assert set(choices) <= set(options[flag]), flag
    assert {"conll2012", "corefud", "jsonlines", "text"} <= set(INPUT_FORMATS)
    assert {"conll2012", "corefud", "jsonlines", "html"} <= set(OUTPUT_FORMATS)
