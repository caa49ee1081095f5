"""What each released format version stored still opens, whole. The files in fixtures/stored never change."""

import json
import shutil
from enum import EnumType
from typing import get_args, get_type_hints

import pytest
import typer

from corefcli.checkpoint import folder
from corefcli.cli.app import app
from corefcli.formats.registry import INPUT_FORMATS, OUTPUT_FORMATS
from corefcli.training.loop import state


@pytest.fixture(params=["1", "2", "3", "4"])
def stored(request, fixtures, tmp_path, monkeypatch):
    copy = shutil.copytree(fixtures / "stored" / request.param, tmp_path / "stored")
    monkeypatch.chdir(copy)
    return copy


def test_the_current_versions_have_files(fixtures):
    assert (fixtures / "stored" / str(max(folder.FORMAT_VERSION, state.FORMAT_VERSION))).is_dir()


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
