"""Keeping the interpreter out of a run's way. Each setting is put back when the run returns."""

import gc
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from gnsim.engine.step import Engine


@contextmanager
def whole_steps(engine: Engine) -> Iterator[None]:
    """Hold back the first Ctrl-C until the step has ended, since in the middle of a commit it would lose tokens."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupted = False

    def interrupt(*_: object) -> None:
        nonlocal interrupted
        if interrupted:
            raise KeyboardInterrupt
        interrupted, engine.stop = True, 0

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupted:
        raise KeyboardInterrupt


@contextmanager
def rare_collections(recording: bool) -> Iterator[None]:
    """Look for cyclic garbage less often. Steps make none, yet searching a large one can triple its time."""
    thresholds = gc.get_threshold()
    if thresholds[0]:
        gc.set_threshold(max(thresholds[0], 1_000_000 if recording else 100_000))
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
