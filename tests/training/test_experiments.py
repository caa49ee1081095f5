import csv
import re
import tomllib

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.fixture
def train(cli, stories, encoder):
    return lambda out, *more: cli("train", "--data", stories, "--encoder", encoder, "--out", out, *more)


def test_the_file_that_a_run_writes_repeats_it_from_anywhere(cli, stories, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(stories.parent)
    options = ("--encoder", encoder, "--max-steps", 3, "--tau1", 7, "--eviction", "lru", "--lr", 0.003, "--seed", 4)
    cli("train", "--data", f"mine={stories.name}", "--out", tmp_path / "first", *options)
    monkeypatch.chdir(tmp_path)
    assert cli("train", "--config", "first/train.toml", "--out", "second").status == 0
    for name in ("model.safetensors", "config.json", "train.toml", "curves.csv"):
        assert (tmp_path / "first" / name).read_bytes() == (tmp_path / "second" / name).read_bytes()


def test_the_command_line_overrides_the_file(train, saved, tmp_path):
    file = saved("\ufeff# mine\r\nMax_Steps = 2\r\ntau1 = 9\r\nloss = 'Sigmoid'\r\ndata = 'nowhere'\r\n")
    assert train(tmp_path / "out", "--config", file, "--tau1", 5).status == 0
    written = tomllib.loads((tmp_path / "out/train.toml").read_text())
    assert (written["max-steps"], written["tau1"], written["loss"]) == (2, 5, "sigmoid")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max-step = 4", ":2: train has no option --max-step; try max-steps"),
        ("epochs = 2.5", ":2: epochs cannot be 2.5"),
        ("recipe = 'huge'", ":2: recipe cannot be .*large"),
        ("epochs = [1, 2]", ":2: epochs takes one value"),
        ("[train]", r":2: \[train\] is a table"),
        ("recipe = large", "not TOML .*line 2"),
    ],
)
def test_a_fault_in_the_file_is_placed(train, saved, tmp_path, line, message):
    result = train(tmp_path / "out", "--config", saved(f"seed = 1\n{line}\n"))
    assert result.status == 1 and re.search(message, result.err), result.err


def test_losses_and_scores_are_recorded_once_though_a_run_is_resumed(train, tmp_path):
    train(tmp_path, "--max-steps", 2)
    with (tmp_path / "curves.csv").open("a") as file:
        file.write("3,train/loss,99\n4,tra")
    train(tmp_path, "--max-steps", 4, "--resume")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text().splitlines()))
    board = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for name, steps in (("train/loss", [1, 2, 3, 4]), ("dev/conll", [2, 4])):
        own, events = [row for row in rows if row["name"] == name], sorted(board.Scalars(name), key=lambda e: e.step)
        assert [int(row["step"]) for row in own] == [event.step for event in events] == steps
        assert [float(row["value"]) for row in own] == pytest.approx([event.value for event in events], rel=1e-4)


@pytest.mark.parametrize("command", ["", "convert", "train", "predict", "score", "profile"])
def test_help_shows_no_python_types(cli, command):
    shown = cli(*command.split(), "--help").out
    assert "Usage" in shown and not re.search(r"<\w|list\[", shown)


def test_a_users_own_files_in_the_folder_stay(train, saved, tmp_path):
    own = {
        saved(text, f"mine/{name}"): text for name, text in {"train.toml": "max-steps = 1", "curves.csv": "x"}.items()
    }
    assert train(tmp_path / "mine", "--config", tmp_path / "mine/train.toml").status == 0
    assert {path: path.read_text() for path in own} == own
    assert (tmp_path / "mine/corefcli-curves.csv").read_text().startswith("step,name,value")


def test_a_deeply_nested_file_is_one_line(train, saved, tmp_path):
    (line,) = train(tmp_path / "out", "--config", saved("a = " + "[" * 5000)).err.splitlines()
    assert "not TOML" in line
