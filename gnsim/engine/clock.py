"""Model time. The engine counts ticks: whole steps from the start or, in exact time, the time itself."""

import math
from typing import Any, Final, final

NEVER: Final = math.inf
# The denominators of simple fractions: of nine decimals; also of thirds, sevenths and a day's seconds; and coarser
# ones for late times, as a numerator must stay well within a float's digits.
_GRIDS: Final = [1e9, 378e6, 3024e3, 1e3]
_LARGEST: Final = 2e15


@final
class Clock:
    """Converts between a net's times and ticks."""

    def __init__(self, start: Any, time_step: Any, duration: Any) -> None:
        self.start = start
        self.time_step = time_step
        self.exact = bool(time_step == 0)
        self.tick = 0.0 if self.exact else 1.0  # how long a step lasts
        self.unit = 1.0 if self.exact else float(time_step)  # the time of a tick
        self.first = float(start) if self.exact else 0.0
        self._is_whole = type(start) is int and type(time_step) is int and not self.exact
        self.end = NEVER if duration is None else self.after(self.first, float(duration))

    def time(self, tick: float) -> Any:
        """Return the time at that tick."""
        if self._is_whole:
            return self.start + int(tick) * self.time_step
        if self.exact:
            return tick
        time = self.start + tick * self.unit
        # Drop the last binary digits, so that three steps of 0.1 read 0.3.
        return float(round(time, 14 - math.floor(math.log10(abs(self.start) + abs(time) + self.unit))))

    def after(self, tick: float, length: float) -> float:
        """Return the first tick that is at least a length of time after this one."""
        if self.exact:
            return tidy_sum(tick, length)
        steps = length / self.unit
        if steps % 1.0 > 0.0:
            # Lengths are often worked out from `time`, whose last digits are rounded. Those must not cost a step.
            magnitude = abs(float(self.start)) / self.unit + tick + abs(steps)
            steps = float(math.ceil(steps - min(0.1, 1e-9 + 2e-14 * magnitude)))
        return tick + steps

    def start_at(self, time: float) -> float:
        """The same as `tick_at`, for a time that a function has worked out from the clock."""
        return self.tick_at(_tidied(time) if self.exact else time)

    def tick_at(self, time: float) -> float:
        """Return the first tick at that time or later."""
        return max(self.first, time if self.exact else self.after(0.0, time - float(self.start)))


def tidy_sum(time: float, length: float) -> float:
    """Add exactly where both are simple fractions, so that 0.1 + 0.2 is 0.3. Drawn times keep all their digits."""
    total = time + length
    for grid in _GRIDS:
        if (
            abs(total) + length < _LARGEST / grid
            and _nearest(length, grid) == length
            and _nearest(time, grid) == time
        ):
            return _nearest(total, grid)
    return total


def _tidied(time: float) -> float:
    """Return the simple fraction that a time was meant to be, if it is one but for its last digit."""
    for grid in _GRIDS:
        if abs(time) < _LARGEST / grid and abs(_nearest(time, grid) - time) <= 3e-16 * abs(time):
            return _nearest(time, grid)
    return time


def _nearest(number: float, grid: float) -> float:
    return math.floor(number * grid + 0.5) / grid
