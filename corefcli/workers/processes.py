"""Workers on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import loky
import psutil
from tqdm import tqdm

from corefcli.errors import CorefError, log_to_stderr
from corefcli.fastpath.engine import usable_cores
from corefcli.resolving import Progress
from corefcli.workers.pool import Pool, work


@contextmanager
def process_pool(size: int, progress: Progress) -> Iterator[Pool]:
    """The workers share the cores equally, and take the GPUs in turn."""
    cores = str(max(1, usable_cores() // size))
    settings = {"OMP_NUM_THREADS": cores, "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}  # a second model is no leak
    pool = loky.ProcessPoolExecutor(size, initializer=_start, env=settings)
    try:
        yield Pool(lambda *task: pool.submit(work, *task).result, lambda: size, progress)
    except loky.BrokenProcessPool:
        raise CorefError("a worker has died, perhaps for lack of memory; run again with fewer --workers") from None
    finally:
        pool.shutdown(kill_workers=True)


def _start() -> None:
    tqdm.set_lock(threading.RLock())  # its own lock would be reported as leaked when the worker is stopped
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    threading.Thread(target=_end_with, args=(psutil.Process().parent(),), daemon=True).start()
    log_to_stderr()
    os.environ["LOCAL_RANK"] = str(int(multiprocessing.current_process().name.rpartition("-")[2]) - 1)


def _end_with(parent: psutil.Process) -> None:
    parent.wait()
    os._exit(1)
