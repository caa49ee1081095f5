"""From a model folder to a resolver that runs it, on the best backend for the machine."""

import ctypes
import hashlib
import logging
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from corefcli.checkpoint.bundled import MULTILINGUAL, default_for
from corefcli.checkpoint.folder import WEIGHTS, locate, read_config
from corefcli.config import Backend, C, Device, GeneratorConfig, LinkOptions, ModelConfig, SystemConfig
from corefcli.document import Decision, Text
from corefcli.errors import CorefError, first_line, reporting_memory
from corefcli.fastpath import store
from corefcli.resolving import UNREPORTED, Progress, Resolver

if TYPE_CHECKING:
    from corefcli.checkpoint.model import N
    from corefcli.meic.engine import Engine

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Setup:
    """All that a process needs to load a resolver. Making one reads no weights."""

    folder: Path
    config: SystemConfig
    options: LinkOptions
    device: Device
    backend: Backend | None

    @cached_property
    def languages(self) -> frozenset[str]:
        return frozenset(each.language for each in self.config.datasets)

    @cached_property
    def checksum(self) -> str:
        """Empty if the weights cannot be read, which loading will report."""
        with suppress(OSError), (self.folder / WEIGHTS).open("rb") as weights:
            return hashlib.file_digest(weights, "sha256").hexdigest()[:16]
        return ""


def find_setups(
    model: str | None, encoder: str | None, options: LinkOptions, device: Device, backend: Backend | None
) -> tuple[Setup, ...]:
    """With no `model`, the multilingual one comes after an English one."""
    folder = default_for(encoder) if model is None else locate(model)
    encoder = str(Path(encoder).resolve()) if encoder and Path(encoder).is_dir() else encoder  # for workers elsewhere
    configs = {folder: read_config(folder, encoder)}
    if model is None and folder != MULTILINGUAL:
        configs[MULTILINGUAL] = read_config(MULTILINGUAL)
    options.applied_to(configs[folder])
    return tuple(Setup(own, config, options, device, backend) for own, config in configs.items())


class Runner:
    """Runs texts in this process, and loads each model once. Threads may share it."""

    def __init__(self, progress: Progress = UNREPORTED) -> None:
        self.progress = progress
        self._loaded: dict[Setup, Callable[[LinkOptions], Resolver]] = {}
        self._lock, self._own = threading.Lock(), threading.local()

    def resolver(self, setup: Setup) -> Resolver:
        if getattr(self._own, "setup", None) is not setup:
            with self._lock:
                if (key := replace(setup, options=LinkOptions())) not in self._loaded:
                    self._loaded[key] = load_resolvers(setup.folder, setup.config, setup.device, setup.backend)
            self._own.setup, self._own.resolver = setup, self._loaded[key](setup.options)
        return self._own.resolver

    def resolve(self, setup: Setup, text: Text) -> Iterable[Decision]:
        return self.resolver(setup).resolve(text, self.progress)

    def has_room(self, texts: int, words: int) -> bool:
        return hasattr(self._own, "resolver") and self._own.resolver.has_room(texts, words)


def load_resolvers(
    folder: Path, config: SystemConfig, device: Device = Device.AUTO, backend: Backend | None = None
) -> Callable[[LinkOptions], Resolver]:
    """Loads the weights once, and gives a resolver on them for any options."""
    if isinstance(config, ModelConfig):
        from corefcli.meic.resolver import MeicResolver  # loads NumPy

        return partial(MeicResolver, load_engine(folder, config, device, backend))
    assert isinstance(config, GeneratorConfig)
    if backend is Backend.ONNX:
        raise CorefError("--backend onnx does not apply to a corefgen model; leave it out")

    from corefcli.corefgen.generator import Generator
    from corefcli.corefgen.resolver import GeneratingResolver
    from corefcli.neural.int8 import has_fast_int8

    generator = _for_prediction(Generator, folder, config, device)
    if backend is None and generator.device.type == "cpu" and has_fast_int8():
        generator.use_int8()
    return partial(GeneratingResolver, generator)


def load_engine(
    folder: Path, config: ModelConfig, device: Device = Device.AUTO, backend: Backend | None = None
) -> "Engine":
    if backend is Backend.ONNX and device in (Device.CUDA, Device.MPS):
        raise CorefError(f"--backend onnx runs on the CPU only; leave it out to use --device {device}")
    if backend is Backend.ONNX or (backend is None and on_cpu(device)):
        if engine := _onnx_engine(folder, config):
            return engine
        device = Device.CPU

    from corefcli.meic.network.model import Network
    from corefcli.meic.torch_engine import TorchEngine

    return TorchEngine(_for_prediction(Network, folder, config, device))


def _for_prediction(kind: Callable[[C], "N"], folder: Path, config: C, device: Device) -> "N":
    from corefcli.checkpoint.model import load_network
    from corefcli.neural.adapters import merge_adapters
    from corefcli.neural.devices import choose_device

    chosen = choose_device(device)
    network = load_network(kind, folder, config)
    merge_adapters(network)
    return network.to(chosen)


def on_cpu(device: Device) -> bool:
    """For MEIC-DT. PyTorch takes seconds to import, so it is asked only where the machine may have a GPU."""
    if device is not Device.AUTO or not _may_have_gpu():
        return device in (Device.AUTO, Device.CPU)
    from corefcli.neural.devices import choose_device

    return choose_device(device).type == "cpu"


def _may_have_gpu() -> bool:
    for driver in ("libcuda.so.1", "nvcuda.dll"):
        with suppress(OSError):
            return ctypes.CDLL(driver).cuInit(0) == 0
    return Path("/dev/kfd").exists()  # ROCm


def _onnx_engine(folder: Path, config: ModelConfig) -> "Engine | None":
    """None, after a note, if PyTorch has to serve instead."""
    from corefcli.fastpath.engine import OnnxEngine

    try:
        entry = store.entry_for(folder / WEIGHTS, config)
    except OSError:
        return None  # PyTorch's loader says what is wrong with the folder
    try:
        if not store.is_whole(entry):
            with store.exporting(entry):
                if not store.is_whole(entry):
                    _export(folder, config, entry)
        if (refusal := store.refusal_in(entry)) is None:
            with reporting_memory():
                return OnnxEngine(entry, config)
        reason = f"this model does not export to ONNX ({refusal})"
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
    from corefcli.fastpath.progress import showing

    with showing("Loading PyTorch, for the model's first run"):
        from corefcli.checkpoint.model import load_network
        from corefcli.fastpath.export import export_network
        from corefcli.meic.network.model import Network

    network = load_network(Network, folder, config)
    with store.filling(entry) as draft:
        logger.info("Preparing the model for this CPU, which happens once and takes a minute or two.")
        try:
            with reporting_memory():
                export_network(network, draft)
        except (OSError, CorefError):
            raise
        except Exception as error:  # an exporter can fail in any way
            store.refuse(draft, first_line(error))
