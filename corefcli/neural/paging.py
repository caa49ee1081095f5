"""Keeps a pretrained model out of memory while it is gone through once, a part at a time.

Its weights are mapped from their file, so they are read as they are used, but they then stay in the process.
"""

import ctypes
import mmap
import sys
from collections.abc import Callable, Iterable

import psutil
from torch import Tensor


def releaser(weights: Iterable[Tensor]) -> Callable[[], None]:
    """Gives a function that hands back what has been read of these weights. It may be called while none has changed.

    Only Linux says whether a mapping still equals its file, so elsewhere the function does nothing.
    """
    if sys.platform != "linux":
        return lambda: None
    views = [weight.detach() for weight in weights]
    mappings = []  # each with a view into it, which keeps it mapped even if the weight is given other data
    for each in psutil.Process().memory_maps(grouped=False):
        start, end = (int(address, 16) for address in each.addr.split("-"))
        if each.path.startswith("/") and not each.anonymous and not each.swap:
            mappings += [(start, end, view) for view in views if start <= view.data_ptr() < end][:1]
    advise = ctypes.CDLL(None).madvise

    def release() -> None:
        for start, end, _ in mappings:
            advise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), mmap.MADV_DONTNEED)

    return release
