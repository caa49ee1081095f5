"""LoRA adapters, through peft. It is slow to import, so a model without adapters does not."""

from collections.abc import Iterable
from typing import Any

from torch import Tensor, nn
from transformers.pytorch_utils import Conv1D


def add_adapters(model: Any, within: Iterable[nn.Module], rank: int) -> None:
    """To those of `within` that are linear layers."""
    import peft

    linear = {module for module in within if isinstance(module, nn.Linear | Conv1D)}
    if targets := [name for name, module in model.named_modules() if module in linear]:
        peft.inject_adapter_in_model(peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets), model)


def merge_adapters(model: nn.Module) -> None:
    """Add the adapters into the pretrained weights, which gives the same output sooner. It ends training."""
    layers: Iterable[Any] = [module for module in model.modules() if hasattr(module, "lora_A")]
    for layer in layers:
        if not layer.merged:
            layer.merge()


def merged_weight(layer: Any) -> Tensor:
    """That of a linear layer, with any adapters added. The layer stays as it is."""
    return sum(map(layer.get_delta_weight, layer.lora_A), layer.weight) if hasattr(layer, "lora_A") else layer.weight
