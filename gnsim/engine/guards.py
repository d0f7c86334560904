"""Keeping Ctrl-C out of the middle of a step."""

import _signal  # type: ignore[import-not-found]  # `signal` wraps it in enums, which cost more than a step

from gnsim.engine.driver import Audience, advance
from gnsim.engine.pace import Pace
from gnsim.engine.run import Run


def advance_by_whole_steps(run: Run, pace: Pace, audience: Audience) -> str:
    """Hold back the first Ctrl-C until the step has ended, since in the middle of a commit it would lose tokens."""
    if _signal.getsignal(_signal.SIGINT) is not _signal.default_int_handler:
        return advance(run, pace, audience)
    try:
        _signal.signal(_signal.SIGINT, pace.interrupt)
    except ValueError:  # this is not the main thread, which alone gets signals
        return advance(run, pace, audience)
    try:
        reason = advance(run, pace, audience)
    finally:
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    if pace.interrupted:
        raise KeyboardInterrupt
    return reason
