"""Linear layers that multiply in 8 bits, in PyTorch."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_LEAST_WIDTH = 256  # a narrower product takes less time than rounding its input


class Int8Linear(nn.Module):
    """Each row of the input has a scale of its own, so its result does not depend on the rows beside it."""

    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        rounded, scales = _rounded(weight.detach())
        self.weight, self.scales = nn.Buffer(rounded), nn.Buffer(scales[:, 0])

    def forward(self, input: Tensor) -> Tensor:
        rounded, scales = _rounded(input.reshape(-1, input.shape[-1]))
        sums = torch._int_mm(rounded, self.weight.T).float()
        return sums.mul_(scales).mul_(self.scales).view(*input.shape[:-1], -1)

    def rows(self, among: Sequence[int]) -> Tensor:
        index = torch.tensor(among)
        return self.weight[index] * self.scales[index, None]


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = rows.abs().amax(1, keepdim=True).clamp_(min=1e-12).div_(127)
    return (rows / scales).round_().to(torch.int8), scales


def has_fast_int8() -> bool:
    """Without AVX-512 VNNI, PyTorch may multiply integers in a plain loop."""
    return torch.backends.mkldnn.is_available() and torch.cpu._is_vnni_supported()


def use_int8(model: nn.Module) -> None:
    """In the wide layers that have no bias. Adapters must have been merged."""
    for name, child in list(model.named_children()):
        layer = getattr(child, "base_layer", child)
        if isinstance(layer, nn.Linear) and layer.bias is None and min(layer.weight.shape) >= _LEAST_WIDTH:
            setattr(model, name, Int8Linear(layer.weight))
        else:
            use_int8(child)
