"""What stands in here for a GPU, the Hub and Windows is as their libraries document them."""

import os
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from huggingface_hub.errors import GatedRepoError

from benchmarks import gpu
from corefcli.checkpoint.tensors import read_tensors, write_tensors
from corefcli.config import Device
from corefcli.errors import CorefError
from corefcli.meic.network.model import Network
from corefcli.neural import hub
from corefcli.neural.devices import choose_device
from tests.tiny import make_network


@pytest.fixture
def old_card(monkeypatch):
    def fail(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)


def test_a_card_that_cannot_compute_is_passed_over_unless_it_was_asked_for(old_card, caplog):
    assert choose_device(Device.AUTO).type == "cpu" and "no kernel image" in caplog.text
    with pytest.raises(CorefError, match=r"no kernel image.*--device cpu"):
        choose_device(Device.CUDA)


def test_a_full_card_is_one_line(cli, model, stories, monkeypatch):
    def fail(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(Network, "encode", fail)
    result = cli("predict", stories, "--model", model, "--backend", "torch")
    (line,) = result.err.splitlines()
    assert result.status == 1 and "the GPU is out of memory" in line and "--segment-words" in line


def test_the_heads_that_link_on_the_cpu_are_the_networks_own(encoder):
    network = make_network(encoder, shortlist=4)
    own, random_state = network.state_dict(), torch.get_rng_state()
    copied = network.heads_on_cpu().state_dict()
    assert copied.keys() == {name for name in own if not name.startswith("encoder.")}
    assert all(torch.equal(weight, own[name]) for name, weight in copied.items())
    assert torch.equal(torch.get_rng_state(), random_state)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_checkpoint_does_not_stay_mapped(tmp_path):
    write_tensors(tmp_path / "weights", {"a": torch.ones(5000)}, {})
    tensors, _ = read_tensors(tmp_path / "weights")
    with open("/proc/self/maps") as maps:  # noqa: PTH123
        assert str(tmp_path) not in maps.read() and tensors["a"].sum() == 5000


def test_help_is_utf8_whatever_the_code_page():
    line = [sys.executable, "-m", "corefcli", "profile", "--help"]
    done = subprocess.run(line, env={**os.environ, "PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "τ1" in done.stdout.decode()


@pytest.mark.parametrize("missing", [True, False])
def test_a_download_is_announced_with_its_size_only_if_it_happens(monkeypatch, caplog, missing):
    fetched = []

    def download(_name, file, revision, dry_run=False):
        fetched.extend([(file, revision)] * (not dry_run))
        return SimpleNamespace(will_download=missing, file_size=1_420_000_000)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    caplog.set_level("INFO", "corefcli")
    hub.download_weights("someone/encoder", "abc")
    assert (fetched, "(1,420 MB)" in caplog.text) == ([("model.safetensors", "abc")] * missing, missing)


@pytest.mark.parametrize(
    ("kind", "status", "remedy"),
    [(GatedRepoError, 401, "accept its terms"), (OSError, 429, "too many requests"), (OSError, 404, "check the name")],
)
def test_a_failed_download_names_its_cause(kind, status, remedy):
    cause, wrapped = kind.__new__(kind), OSError("transformers says something else")
    cause.response, wrapped.__cause__ = SimpleNamespace(status_code=status), cause
    message = str(hub.download_error("someone/encoder", "abc", wrapped))
    assert remedy in message and "hf download someone/encoder --revision abc" in message


def test_the_gpu_check_passes_with_the_cpu_as_its_device(capfd):
    assert gpu.check("cpu", gpu.TINY)
    assert "| transformer | 50/30 |" in capfd.readouterr().out
