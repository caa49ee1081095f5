"""What training and model folders need of a system's network."""

import torch
from torch import Tensor, nn

from corefcli.config import SystemConfig


class Trainable(nn.Module):
    config: SystemConfig

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def trained_weights(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def stored_tensors(self) -> dict[str, Tensor]:
        """What training changes, and so what a model folder stores."""
        return {**self.trained_weights()}
