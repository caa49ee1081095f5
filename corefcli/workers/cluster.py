"""Workers on a Ray cluster. Its machines need corefcli and the model's encoder, and no shared folder."""

import logging
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corefcli import __version__
from corefcli.checkpoint.folder import WEIGHTS
from corefcli.config import Backend, Device
from corefcli.document import Decision, Text
from corefcli.errors import CorefError, ModelError, first_line
from corefcli.pipeline.loading import Setup
from corefcli.resolving import Progress
from corefcli.workers.pool import Pool, work

_RETRIES = 3
_CONNECT_SECONDS = 10

_folders: dict[Setup, TemporaryDirectory[str]] = {}  # in a worker, which Ray keeps from task to task


@contextmanager
def cluster_pool(setup: Setup, address: str, progress: Progress) -> Iterator[Pool]:
    """A document is a task, which takes one CPU, and one GPU if the device is CUDA."""
    try:
        import ray
    except ImportError:
        raise CorefError('--ray needs Ray; install the extra with pip install "corefcli[ray]"') from None
    try:
        if found := re.fullmatch(r"(?:ray://)?\[?(.+?)\]?:(\d+)", address):  # Ray itself would try for minutes
            socket.create_connection((found[1], int(found[2])), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, OverflowError, RuntimeError, ray.exceptions.RayError) as error:
        raise CorefError(
            f"cannot join the Ray cluster at {address} ({first_line(error)}); "
            "check the address that `ray start` printed, and that this machine has the cluster's token"
        ) from None
    # Chosen here for all: a worker that reserved no GPU would still see one.
    has_gpus = bool(ray.cluster_resources().get("GPU")) and setup.backend is not Backend.ONNX
    automatic = Device.CUDA if has_gpus else Device.CPU
    device = automatic if setup.device is Device.AUTO else setup.device
    resource = "GPU" if device is Device.CUDA else "CPU"
    needs: Any = {"num_cpus": 1, "num_gpus": int(resource == "GPU"), "max_retries": _RETRIES, "max_calls": 0}

    @cache
    def weights(folder: Path) -> list[Any]:
        """Inside a list, they are fetched only by a worker that asks for them."""
        try:
            return [ray.put((folder / WEIGHTS).read_bytes())]
        except OSError as error:
            raise ModelError(f"cannot read {folder / WEIGHTS}: {error.strerror}; check the model folder") from None

    def submit(own: Setup, text: Text) -> Callable[[], list[Decision]]:
        return partial(wait, task.remote(__version__, replace(own, device=device), weights(own.folder), text))

    def wait(result: Any) -> list[Decision]:
        try:
            return ray.get(result)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            remedy = "" if isinstance(cause, CorefError) else "; check that each machine has corefcli and free memory"
            raise CorefError(f"on the Ray cluster: {first_line(cause)}{remedy}") from None

    try:
        if not ray.cluster_resources().get(resource):
            logging.getLogger(__name__).warning("the Ray cluster has no %s yet; waiting for one", resource)
        task = ray.remote(**needs)(_resolve)
        yield Pool(submit, lambda: int(ray.cluster_resources().get(resource, 1)), progress)
    finally:
        ray.shutdown()


def _resolve(version: str, setup: Setup, weights: list[Any], text: Text) -> list[Decision]:
    import ray

    if version != __version__:
        raise CorefError(f"a machine has corefcli {__version__}; install {version} there")
    if setup not in _folders:
        _folders[setup] = TemporaryDirectory()
        Path(_folders[setup].name, WEIGHTS).write_bytes(ray.get(weights[0]))
    return work(replace(setup, folder=Path(_folders[setup].name)), text)
