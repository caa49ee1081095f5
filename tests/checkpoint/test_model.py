import json
import shutil

import huggingface_hub
import pytest
from safetensors.torch import load_file, save_file

from corefcli.neural import pretrained
from tests.tiny import make_encoder

WEIGHT = "clusterer.classifier.0.bias"


@pytest.fixture
def copy(model, tmp_path):
    return shutil.copytree(model, tmp_path / "model", ignore=shutil.ignore_patterns("checkpoint*"))


def settings(change):
    def damage(folder):
        content = json.loads((folder / "config.json").read_text())
        change(content)
        (folder / "config.json").write_text(json.dumps(content))

    return damage


def tensors(change):
    def damage(folder):
        content = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
        change(content)
        save_file(content, folder / "model.safetensors")

    return damage


def raw(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


DAMAGE = {
    "has no config.json": lambda folder: (folder / "config.json").unlink(),
    "has no model.safetensors": lambda folder: (folder / "model.safetensors").unlink(),
    "no model folder": shutil.rmtree,
    "not JSON": raw("config.json", lambda data: data[:50]),
    "model.safetensors is damaged": raw("model.safetensors", lambda data: data[: len(data) // 2]),
    "fails its checksum": raw("model.safetensors", lambda data: data[:-4] + bytes([data[-4] ^ 1]) + data[-3:]),
    "upgrade corefcli": settings(lambda content: content.update(format_version=99)),
    "no format_version": settings(lambda content: content.pop("format_version")),
    "unknown setting model.colour": settings(lambda content: content.update(colour=1)),
    "missing setting model.encoder.window": settings(lambda content: content["encoder"].pop("window")),
    "got `str` - at `model.width`": settings(lambda content: content.update(width="wide")),
    f"{WEIGHT} is missing": tensors(lambda content: content.pop(WEIGHT)),
    "extra is not part": tensors(lambda content: content.update(extra=content[WEIGHT].clone())),
    "has shape [3]": tensors(lambda content: content.update({WEIGHT: content[WEIGHT][:3]})),
    "is not finite": tensors(lambda content: content[WEIGHT].fill_(float("nan"))),
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_model_is_refused_in_one_line(cli, copy, stories, cause):
    DAMAGE[cause](copy)
    result = cli("predict", stories, "--model", copy)
    (line,) = result.err.splitlines()
    assert (result.status, result.out) == (1, "")
    assert cause in line


def test_the_encoder_may_move_but_not_change(cli, model, encoder, stories, tmp_path):
    command = ("predict", stories, "--model", model, "--backend", "torch")
    assert cli(*command, "--encoder", shutil.copytree(encoder, tmp_path / "moved")).out == cli(*command).out != ""
    assert "is not the encoder" in cli(*command, "--encoder", make_encoder(tmp_path / "other", seed=1)).err


def test_a_damaged_layer_of_the_encoder_is_noticed(cli, model, encoder, stories, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "damaged")
    tensors(lambda content: content["encoder.layer.1.output.dense.bias"].add_(1))(copy)
    assert "or is damaged" in cli("predict", stories, "--model", model, "--backend", "torch", "--encoder", copy).err


def test_without_a_network_it_says_what_to_download(cli, copy, stories, monkeypatch):
    def offline(*_, **__):
        raise OSError("no connection\nand more lines")

    monkeypatch.setattr(pretrained, "_load", offline)
    settings(lambda content: content["encoder"].update(name="someone/encoder"))(copy)
    (line,) = cli("predict", stories, "--model", copy).err.splitlines()
    assert "hf download someone/encoder" in line and "--encoder DIR" in line


def test_a_hub_id_is_downloaded(cli, model, stories, monkeypatch):
    asked = []

    def download(repository, name, revision=None):
        asked.append((repository, name))
        return str(model / name)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert cli("predict", stories, "--model", "someone/model", "--backend", "torch").status == 0
    assert asked == [("someone/model", "config.json"), ("someone/model", "model.safetensors")]
