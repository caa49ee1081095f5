"""What stands in here for a GPU, the Hub and Windows is as their libraries document them."""

import errno
import os
import subprocess
import sys
import tempfile
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from huggingface_hub.errors import GatedRepoError
from onnxruntime.capi.onnxruntime_pybind11_state import Fail

from benchmarks import gpu
from corefcli.checkpoint.bundled import BUNDLED
from corefcli.checkpoint.folder import read_config
from corefcli.checkpoint.tensors import read_tensors, write_tensors
from corefcli.config import Device, LinkOptions
from corefcli.errors import CorefError
from corefcli.fastpath.engine import usable_cores
from corefcli.files import output
from corefcli.files.database import Database
from corefcli.meic.network.model import Network
from corefcli.neural import hub
from corefcli.neural.devices import choose_device
from corefcli.pipeline.loading import find_setups
from corefcli.training.loop.reuse import _free_memory
from corefcli.training.options import _RECIPES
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


def test_each_process_chooses_its_card_before_it_tries_one(old_card, monkeypatch):
    chosen = []
    monkeypatch.setenv("LOCAL_RANK", "3")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", chosen.append)
    monkeypatch.setattr("corefcli.neural.devices._fault_of", lambda _: chosen.append("tried"))
    choose_device(Device.AUTO)
    assert chosen == [1, "tried"]


def test_apples_gpu_has_to_be_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr("corefcli.neural.devices._fault_of", lambda _: None)
    assert [choose_device(each).type for each in (Device.AUTO, Device.MPS)] == ["cpu", "mps"]


def test_a_lack_of_memory_in_onnx_runtime_is_one_line_and_is_not_remembered(cli, model, stories, tmp_path, monkeypatch):
    def fail(*_):
        raise Fail("[ONNXRuntimeError] : 1 : FAIL : Failed to allocate memory for requested buffer of size 9")

    monkeypatch.setenv("COREFCLI_CACHE", str(tmp_path))
    monkeypatch.setattr("corefcli.fastpath.export.export_network", fail)
    for _ in range(2):
        result = cli("predict", stories, "--model", model, "--backend", "onnx")
        assert result.status == 1 and "this machine is out of memory" in result.err


def test_the_processes_of_a_container_share_its_memory(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text("1000\n")
    (tmp_path / "memory.current").write_text("200\n")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    assert _free_memory(tmp_path) == 200


def test_a_containers_quota_of_cores_is_kept_to(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    assert usable_cores() == 1


def test_a_gated_model_names_its_remedy(cli, stories, monkeypatch):
    def refuse(*_, **__):
        raise GatedRepoError.__new__(GatedRepoError)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    assert "accept its terms" in cli("predict", stories, "--model", "someone/model").err


def test_a_windows_console_keeps_its_own_stream_and_a_closed_pipe_is_no_fault(monkeypatch):
    console = SimpleNamespace(buffer=SimpleNamespace(raw=type("_WindowsConsoleIO", (), {})()))
    monkeypatch.setattr(output, "sys", SimpleNamespace(stdout=console, stderr=object(), platform="win32"))
    output.guard_standard_streams()
    assert output.sys.stdout is console
    with pytest.raises(output.PipeClosed), output._reporting("standard output"):
        raise OSError(errno.EINVAL, "Invalid argument")


def test_sqlite_uses_pythons_temporary_folder():
    assert list(Database("").query("PRAGMA temp_store_directory")) == [(tempfile.gettempdir(),)]


def test_workers_get_an_encoders_whole_path(model, encoder, monkeypatch):
    monkeypatch.chdir(encoder.parent)
    (setup,) = find_setups(str(model), encoder.name, LinkOptions(), Device.CPU, None)
    assert setup.config.encoder.name == str(encoder.resolve())


@pytest.mark.parametrize("folder", BUNDLED.values(), ids=BUNDLED)
def test_recipes_pin_the_commits_that_predict_fetches(folder):
    encoder = read_config(folder).encoder
    assert _RECIPES["revisions"][encoder.name] == encoder.revision
