"""Which device runs a model, and in how many bits."""

import logging
import os
import warnings
from contextlib import AbstractContextManager, nullcontext

import torch

from corefcli.config import Device
from corefcli.errors import CorefError, first_line

logger = logging.getLogger(__name__)


def choose_device(device: Device) -> torch.device:
    """Apple's GPU has to be asked for: it keeps a graph for each shape of tensor, so its memory grows with the text."""
    available = {
        Device.CUDA: torch.cuda.is_available(),
        Device.CPU: True,
        Device.MPS: torch.backends.mps.is_available(),
    }
    chosen = next(kind for kind, present in available.items() if present) if device is Device.AUTO else device
    if not available[chosen]:
        raise CorefError(
            f"--device {device} was asked for, but PyTorch {torch.__version__} finds no such GPU; use --device cpu"
        )
    if chosen is Device.CUDA and "LOCAL_RANK" in os.environ:  # before the trial, or each process would open card 0
        prefer_gpu(int(os.environ["LOCAL_RANK"]))
    if chosen is not Device.CPU and (fault := _fault_of(chosen)):
        cause = f"PyTorch {torch.__version__} cannot compute on this GPU ({fault})"
        if device is not Device.AUTO:
            raise CorefError(f"{cause}; install a build of PyTorch that supports it, or use --device cpu")
        logger.warning("using the CPU: %s", cause)
        chosen = Device.CPU
    if chosen is Device.CUDA:  # cuDNN would build its attention anew for each length of window
        torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device(chosen.value)


def _fault_of(device: Device) -> str | None:
    """A card that is too old for PyTorch's kernels is reported as available, and fails at its first operation."""
    try:
        with warnings.catch_warnings(action="ignore"):
            (torch.ones(1, device=device.value) + 1).item()
    except RuntimeError as error:
        return first_line(error)
    return None


def prefer_gpu(number: int) -> None:
    if torch.cuda.is_available():
        torch.cuda.set_device(number % torch.cuda.device_count())


def prefer_determinism() -> None:
    """CUDA then repeats its results, apart from the backward pass of fused attention."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    torch.use_deterministic_algorithms(True, warn_only=True)
    warnings.filterwarnings("ignore", ".*(non-deterministic|deterministic implementation)")


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[object]:
    """bfloat16 on a GPU that has it. A CPU has to ask: most would only emulate it, slowly."""
    if device.type == "cuda":
        mixed = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        mixed = on_cpu or device.type == "mps"
    return torch.autocast(device.type, torch.bfloat16) if mixed else nullcontext()
