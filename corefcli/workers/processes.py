"""Workers on this machine.

They are joined by plain pipes: a ProcessPoolExecutor cannot stop a busy worker, and a Pool hangs on a killed one.
"""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import NamedTuple

from tqdm import tqdm

from corefcli.document import Link, Text
from corefcli.errors import CorefError, reporting_memory
from corefcli.fastpath.engine import usable_cores
from corefcli.pipeline.loading import Setup
from corefcli.workers.ordering import Pool, links_of

logger = logging.getLogger(__name__)


class _Note(NamedTuple):
    level: int
    message: str


@contextmanager
def process_pool(setup: Setup, size: int) -> Iterator[Pool]:
    """The workers share the cores equally, and take the GPUs in turn. Each loads the model with its first document."""
    idle: SimpleQueue[Connection] = SimpleQueue()
    said: set[_Note] = set()

    def ask(text: Text) -> list[Link]:
        pipe = idle.get()
        try:
            pipe.send(text)
            while isinstance(reply := pipe.recv(), _Note):
                if reply not in said:
                    said.add(reply)
                    logger.log(reply.level, "%s", reply.message)
        except (EOFError, OSError):
            raise CorefError("a worker has died, perhaps for lack of memory; run again with fewer --workers") from None
        finally:
            idle.put(pipe)
        if isinstance(reply, CorefError):
            raise reply
        return reply

    context = multiprocessing.get_context("spawn")  # CUDA and ONNX Runtime's threads do not survive a fork
    with ExitStack() as stack:
        threads = stack.enter_context(ThreadPoolExecutor(size))
        for number in range(size):
            ours, theirs = context.Pipe()
            worker = context.Process(target=_serve, args=(theirs, setup, number, max(1, usable_cores() // size)))
            worker.start()
            stack.callback(worker.join)
            stack.callback(worker.terminate)
            theirs.close()
            idle.put(ours)
        yield Pool(lambda text: threads.submit(ask, text).result, lambda: size)


class _Forwarder(logging.Handler):
    def __init__(self, pipe: Connection) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send(_Note(record.levelno, record.getMessage()))


def _serve(pipe: Connection, setup: Setup, number: int, cores: int) -> None:
    """Ends when the pipe does, so a parent that is killed leaves no worker behind."""
    tqdm.set_lock(threading.RLock())  # its own lock would be reported as leaked when the worker is stopped
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    os.environ["OMP_NUM_THREADS"] = str(cores)
    logging.getLogger("corefcli").addHandler(_Forwarder(pipe))
    logging.getLogger("corefcli").setLevel(logging.INFO)
    resolver = None
    with suppress(EOFError, ConnectionError):
        while True:
            text = pipe.recv()
            try:
                with reporting_memory():
                    resolver = resolver or setup.load(gpu=number)
                    pipe.send(links_of(resolver, text))
            except CorefError as error:
                pipe.send(CorefError(str(error)))
