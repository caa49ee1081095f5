"""The processes that train one model together, as `torchrun` starts them."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta

import torch
from torch import Tensor, distributed

from corefcli.errors import CorefError, first_line

_PATIENCE = timedelta(hours=6)  # the others wait while the first process scores the dev data


@dataclass(frozen=True)
class ProcessGroup:
    """Each takes some of a step's examples, and all make the same update. The first alone scores and writes."""

    device: torch.device
    rank: int = 0
    size: int = 1

    def add_up(self, loss: float, weights: Sequence[Tensor]) -> float:
        """Give every process the sum of all gradients, and of the losses. A weight that none used still has none."""
        if self.size == 1:
            return loss
        used = [weight.grad is not None for weight in weights]
        *users, loss = self._sum(torch.tensor([*used, loss], device=self.device)).tolist()
        if learning := [weight for weight, count in zip(weights, users, strict=True) if count]:
            own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in learning]
            total = self._sum(torch.cat([gradient.flatten() for gradient in own]))
            for weight, part in zip(learning, total.split([weight.numel() for weight in learning]), strict=True):
                weight.grad = part.view_as(weight)
        return loss

    def total(self, number: int) -> int:
        return number if self.size == 1 else int(self._sum(torch.tensor(int(number), device=self.device)))

    def agree(self, number: int) -> bool:
        """Whether all have this number. They get the same answer."""
        return not self.total(self.total(number) != number * self.size)

    def follow_first(self, tensors: Iterable[Tensor]) -> None:
        for tensor in tensors if self.size > 1 else ():
            with _reporting():
                distributed.broadcast(tensor.detach(), 0)

    def _sum(self, tensor: Tensor) -> Tensor:
        with _reporting():
            distributed.all_reduce(tensor)
        return tensor


ALONE = ProcessGroup(torch.device("cpu"))


@contextmanager
def joining(device: torch.device) -> Iterator[ProcessGroup]:
    """Waits for all the processes. On GPUs, each takes the one of its place on its machine."""
    size, place = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("LOCAL_RANK", 0))
    if size == 1:
        yield ProcessGroup(device)
        return
    if device.type == "mps" or (device.type == "cuda" and place >= torch.cuda.device_count()):
        raise CorefError("this machine has more training processes than CUDA GPUs; start fewer, or add --device cpu")
    if device.type == "cuda":
        torch.cuda.set_device(device := torch.device("cuda", place))
    with _reporting():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield ProcessGroup(device, distributed.get_rank(), size)
    finally:
        distributed.destroy_process_group()


@contextmanager
def _reporting() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, ValueError) as error:
        raise CorefError(
            f"cannot reach the other training processes ({first_line(error)}); start all with torchrun and --resume"
        ) from error
