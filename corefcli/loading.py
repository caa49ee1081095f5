"""From a model folder to an engine that runs it, on the best backend for the machine."""

import ctypes
import logging
import platform
from contextlib import suppress
from pathlib import Path

from corefcli.checkpoint.folder import WEIGHTS
from corefcli.config import Backend, Device, ModelConfig
from corefcli.errors import CorefError, first_line
from corefcli.fastpath import store
from corefcli.meic.engine import Engine

logger = logging.getLogger(__name__)

_REFUSAL = "refusal.txt"  # stands in the cache for a model that will not export, so that it is tried only once


def load_engine(
    folder: Path, config: ModelConfig, device: Device = Device.AUTO, backend: Backend | None = None
) -> Engine:
    if backend is Backend.ONNX and device in (Device.CUDA, Device.MPS):
        raise CorefError(f"--backend onnx runs on the CPU only; leave it out to use --device {device}")
    if backend is Backend.ONNX or (backend is None and _on_cpu(device)):
        if engine := _onnx_engine(folder, config):
            return engine
        device = Device.CPU

    from corefcli.checkpoint.model import load_network
    from corefcli.meic.torch_engine import TorchEngine, choose_device

    chosen = choose_device(device)
    network = load_network(folder, config)
    network.encoder.merge_adapters()
    return TorchEngine(network.to(chosen))


def _on_cpu(device: Device) -> bool:
    """PyTorch takes seconds to import, so it is asked only where the machine may have a GPU."""
    if device is not Device.AUTO or not _may_have_gpu():
        return device in (Device.AUTO, Device.CPU)
    from corefcli.meic.torch_engine import choose_device

    return choose_device(device).type == "cpu"


def _may_have_gpu() -> bool:
    if platform.system() == "Darwin":
        return platform.machine() == "arm64"
    for driver in ("libcuda.so.1", "nvcuda.dll"):
        with suppress(OSError):
            return ctypes.CDLL(driver).cuInit(0) == 0
    return Path("/dev/kfd").exists()  # ROCm


def _onnx_engine(folder: Path, config: ModelConfig) -> Engine | None:
    """None, after a note, if PyTorch has to serve instead."""
    from corefcli.fastpath.engine import OnnxEngine

    try:
        entry = store.entry_for(folder / WEIGHTS, config)
    except OSError:
        return None  # PyTorch's loader says what is wrong with the folder
    try:
        if not store.is_whole(entry):
            _export(folder, config, entry)
        if not (entry / _REFUSAL).exists():
            return OnnxEngine(entry, config)
        reason = f"this model does not export to ONNX ({(entry / _REFUSAL).read_text(encoding='utf-8')})"
    except CorefError:
        raise
    except OSError as error:
        reason = f"cannot write to {entry.parent} ({error.strerror}); COREFCLI_CACHE names another folder"
    except Exception as error:  # ONNX Runtime's errors share no base class
        store.discard(entry)
        reason = f"the exported model does not load ({first_line(error)})"
    logger.warning("using the slower --backend torch: %s", reason)
    return None


def _export(folder: Path, config: ModelConfig, entry: Path) -> None:
    from corefcli.checkpoint.model import load_network
    from corefcli.fastpath.export import export_network

    network = load_network(folder, config)
    network.encoder.merge_adapters()
    with store.filling(entry) as partial:
        logger.info("Preparing the model for this CPU, which happens once and takes about a minute.")
        try:
            export_network(network, partial)
        except (OSError, MemoryError):
            raise
        except Exception as error:  # an exporter can fail in any way
            for file in partial.iterdir():
                file.unlink()
            (partial / _REFUSAL).write_text(first_line(error), encoding="utf-8")
