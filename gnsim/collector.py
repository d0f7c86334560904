"""Keeping the garbage collector out of the way of a large job. Its settings are put back when the last job ends."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 3000  # searches of the newest objects between two of the older ones
_lock = threading.Lock()
_jobs: list[tuple[int, ...]] = []  # for each job in progress, the thresholds from before the first


@contextmanager
def rare_collections() -> Iterator[None]:
    """Search older objects for garbage less often. In a large net or run that finds none, and can triple the time.

    The newest are searched as ever: that is cheap while they are in the processor's cache, and dear if put off.
    """
    with _lock:
        _jobs.append(_jobs[0] if _jobs else gc.get_threshold())
        gc.set_threshold(_jobs[0][0], max(_jobs[0][1], _RARELY))
    try:
        yield
    finally:
        with _lock:
            thresholds = _jobs.pop()
            if not _jobs:
                gc.set_threshold(*thresholds)
