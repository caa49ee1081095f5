"""Workers on a Ray cluster. Its machines need corefcli and the model's encoder, and no shared folder."""

import logging
import re
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from corefcli import __version__
from corefcli.checkpoint.folder import WEIGHTS
from corefcli.config import Backend, Device
from corefcli.document import Link, Text
from corefcli.errors import CorefError, ModelError, first_line, reporting_memory
from corefcli.pipeline.loading import Setup
from corefcli.resolving import Resolver
from corefcli.workers.ordering import Pool, links_of

_RETRIES = 3
_CONNECT_SECONDS = 10

_loaded: dict[Setup, Resolver] = {}  # in a worker, which Ray keeps from task to task


@contextmanager
def cluster_pool(setup: Setup, address: str) -> Iterator[Pool]:
    """A document is a task, which takes one CPU, and one GPU if the device is CUDA."""
    try:
        import ray
    except ImportError:
        raise CorefError('--ray needs Ray; install the extra with pip install "corefcli[ray]"') from None
    try:
        weights = (setup.folder / WEIGHTS).read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {setup.folder / WEIGHTS}: {error.strerror}; check the model folder") from None
    try:
        if found := re.fullmatch(r"(?:ray://)?\[?(.+?)\]?:(\d+)", address):  # Ray itself would try for minutes
            socket.create_connection((found[1], int(found[2])), _CONNECT_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, OverflowError, RuntimeError, ray.exceptions.RayError) as error:
        raise CorefError(
            f"cannot join the Ray cluster at {address} ({first_line(error)}); "
            "check the address that `ray start` printed, and that this machine has the cluster's token"
        ) from None
    # Chosen here for all: a worker that reserved no GPU would still see one, and each might fall back on another model.
    has_gpus = bool(ray.cluster_resources().get("GPU")) and setup.backend is not Backend.ONNX
    automatic = Device.CUDA if has_gpus else Device.CPU
    setup = replace(setup, device=automatic if setup.device is Device.AUTO else setup.device, unchosen=False)
    resource = "GPU" if setup.device is Device.CUDA else "CPU"
    needs: Any = {"num_cpus": 1, "num_gpus": int(resource == "GPU"), "max_retries": _RETRIES, "max_calls": 0}

    def wait(result: Any) -> list[Link]:
        try:
            return ray.get(result)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", None) or error
            remedy = "" if isinstance(cause, CorefError) else "; check that each machine has corefcli and free memory"
            raise CorefError(f"on the Ray cluster: {first_line(cause)}{remedy}") from None

    try:
        if not ray.cluster_resources().get(resource):
            logging.getLogger(__name__).warning("the Ray cluster has no %s yet; waiting for one", resource)
        # Inside a list, the weights are fetched only by a worker that asks for them.
        task = partial(ray.remote(**needs)(_resolve).remote, __version__, setup, [ray.put(weights)])
        yield Pool(lambda text: partial(wait, task(text)), lambda: int(ray.cluster_resources().get(resource, 1)))
    finally:
        ray.shutdown()


def _resolve(version: str, setup: Setup, weights: list[Any], text: Text) -> list[Link]:
    import ray

    if version != __version__:
        raise CorefError(f"a machine has corefcli {__version__}; install {version} there")
    with reporting_memory():
        if setup not in _loaded:
            with TemporaryDirectory() as folder:
                Path(folder, WEIGHTS).write_bytes(ray.get(weights[0]))
                _loaded[setup] = replace(setup, folder=Path(folder)).load()
        return links_of(_loaded[setup], text)
