"""Model time. The engine counts whole steps, and converts at its edges."""

import math

from gnsim.net import Net

NEVER = 2**62  # a step that no run reaches; an int, so that comparisons with it stay exact
ENDLESS = NEVER - 1  # a token that is ready from this step or later has an infinite delay


class Clock:
    """Converts between a net's times and step numbers. Step 0 begins at `start`."""

    __slots__ = ("end", "start", "time_step")

    def __init__(self, net: Net) -> None:
        self.start, self.time_step = net.start, net.time_step
        self.end = (
            NEVER if net.duration is None else self.steps_in(net.duration)
        )  # the steps that a run may make

    def time(self, step: int) -> float:
        """Return the time at which the step begins."""
        time = self.start + step * self.time_step
        if type(time) is int:
            return time
        # Drop the last binary digits, so that three steps of 0.1 read 0.3.
        return float(round(time, 14 - math.floor(math.log10(abs(self.start) + abs(time) + self.time_step))))

    def steps_in(self, length: float, magnitude: float = 0) -> int:
        """Return the fewest steps that last `length`, forgiving the rounding of numbers of that magnitude."""
        if type(length) is int and self.time_step == 1:
            return length
        steps = length / self.time_step
        if abs(steps) >= NEVER:
            return NEVER if steps > 0 else 0
        return math.ceil(steps - 1e-9 - 1e-15 * (abs(length) + abs(magnitude)) / self.time_step)

    def step_at(self, time: float | None) -> int:
        """Return the first step that begins at `time` or later. None is the net's start."""
        return 0 if time is None else max(0, self.steps_in(time - self.start, self.start))
