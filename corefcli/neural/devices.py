"""Which device runs a model, and in how many bits."""

from contextlib import AbstractContextManager, nullcontext

import torch

from corefcli.config import Device
from corefcli.errors import CorefError


def choose_device(device: Device) -> torch.device:
    available = {
        Device.CUDA: torch.cuda.is_available(),
        Device.MPS: torch.backends.mps.is_available(),
        Device.CPU: True,
    }
    if device is Device.AUTO:
        device = next(kind for kind, present in available.items() if present)
    if not available[device]:
        raise CorefError(
            f"--device {device} was asked for, but PyTorch {torch.__version__} finds no such GPU; use --device cpu"
        )
    return torch.device(device.value)


def prefer_gpu(number: int) -> None:
    if torch.cuda.is_available():
        torch.cuda.set_device(number % torch.cuda.device_count())


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[object]:
    """bfloat16 on a GPU that has it. A CPU has to ask: most would only emulate it, slowly."""
    if device.type == "cuda":
        mixed = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        mixed = on_cpu or device.type == "mps"
    return torch.autocast(device.type, torch.bfloat16) if mixed else nullcontext()
