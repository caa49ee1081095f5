"""Where pretrained layers compute in 16 bits."""

from contextlib import AbstractContextManager, nullcontext

import torch


def mixed_precision(device: torch.device, on_cpu: bool = False) -> AbstractContextManager[object]:
    """bfloat16 on a GPU that has it. A CPU has to ask: most would only emulate it, slowly."""
    if device.type == "cuda":
        mixed = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        mixed = on_cpu or device.type == "mps"
    return torch.autocast(device.type, torch.bfloat16) if mixed else nullcontext()
