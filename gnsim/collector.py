"""Keeping the garbage collector out of the way of a large job. Its settings are put back when the last job ends."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 200_000  # new containers between two searches for garbage
_lock = threading.Lock()
_jobs: list[tuple[int, ...]] = []  # for each job in progress, the thresholds from before the first


@contextmanager
def rare_collections() -> Iterator[None]:
    """Look for cyclic garbage less often. Searching a large net or run finds none, and can triple the time."""
    with _lock:
        _jobs.append(_jobs[0] if _jobs else gc.get_threshold())
        if _jobs[0][0]:
            gc.set_threshold(max(_jobs[0][0], _RARELY))
    try:
        yield
    finally:
        with _lock:
            thresholds = _jobs.pop()
            if not _jobs:
                gc.set_threshold(*thresholds)
