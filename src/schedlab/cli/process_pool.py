"""An ordered map over worker processes. It survives their death, and they never outlive it."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
lazy from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
lazy from multiprocessing import get_context, parent_process

from schedlab.grading.workers import get_worker_count


def map_in_processes[Item, Result](
    function: Callable[[Item], Result],
    items: Iterable[Item],
    item_count: int,
    on_crash: Callable[[Item, Exception], Result],
    prefetch: int,
) -> Generator[Result]:
    """Yield `function` of each of the `item_count` `items`, reading `prefetch` ahead per worker.

    An item that kills its worker even when run alone yields `on_crash(item, MemoryError())`.
    """
    worker_count, remaining = get_worker_count(item_count, os.cpu_count()), iter(items)
    if worker_count < 2:
        yield from map(function, remaining)
        return
    pending: deque[Item] = deque()

    def iter_unfinished() -> Iterator[Item]:
        yield from list(pending)
        for item in remaining:
            pending.append(item)
            yield item

    buffer_size = prefetch * worker_count
    while True:
        try:
            with _open_pool(worker_count) as pool:
                for result in pool.map(function, iter_unfinished(), buffersize=buffer_size):
                    pending.popleft()
                    yield result
            return
        except BrokenExecutor:  # the system killed a worker, as it does when memory runs out
            suspect = pending.popleft()
        try:
            with _open_pool(1) as pool:
                result = pool.submit(function, suspect).result()
        except BrokenExecutor:
            result = on_crash(suspect, MemoryError())
        yield result


@contextmanager
def _open_pool(worker_count: int) -> Iterator[ProcessPoolExecutor]:
    """On an exception, including an interrupt, the workers are killed instead of awaited."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # each worker has one core
    with ProcessPoolExecutor(worker_count, get_context("spawn"), _init_worker) as pool:
        try:
            yield pool
        except BaseException:
            pool.kill_workers()
            raise


def _init_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl+C
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A parent that receives SIGKILL cannot stop its workers."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
