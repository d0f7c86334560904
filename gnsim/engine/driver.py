"""Making steps: as far as the pace allows, telling the audience, and wording what fails."""

from collections.abc import Callable
from typing import final

from gnsim.engine.admit import admit
from gnsim.engine.calls import blamed
from gnsim.engine.pace import ENDLESS, Pace
from gnsim.engine.plan import Plan
from gnsim.engine.run import Inflow, Run
from gnsim.engine.step import sleep, step
from gnsim.net.context import CURRENT


def begin(run: Run) -> None:
    """Admit the first tokens of a new run."""
    run.inflows = [Inflow(feed, run.clock.tick_at(feed.first)) for feed in run.program.feeds if feed.limit]
    run.admit_again()
    outer = CURRENT.set(run.state)
    try:
        admit(run, run.last)
    except BaseException as error:
        raise blamed(error, run.state, 0)  # noqa: B904 (it has its cause)
    finally:
        run.state._calling = None
        CURRENT.reset(outer)


@final
class Audience:
    """Who is told of each step: a list that keeps the plans, and functions that read them."""

    def __init__(self) -> None:
        self.is_there = False
        self.traces: list[Plan] | None = None
        self._most_traces = ENDLESS
        self._observers: list[Callable[[Plan], object]] = []

    def keep_in(self, traces: list[Plan], most: int = ENDLESS) -> None:
        """Add each plan to the list, until it holds more than so many."""
        self.traces, self._most_traces, self.is_there = traces, most, True

    def add(self, observer: Callable[[Plan], object]) -> None:
        """Call the function with each plan."""
        self._observers.append(observer)
        self.is_there = True

    def tell(self, run: Run) -> None:
        """Pass on the last step."""
        run.busy, run.state._calling = False, None
        plan = run.latest()
        if self.traces is not None:
            self.traces.append(plan)
            if len(self.traces) > self._most_traces:
                self.traces, self.is_there = None, bool(self._observers)
        for observer in self._observers:
            observer(plan)
        run.busy = True


def advance(run: Run, pace: Pace, audience: Audience) -> str:
    """Make steps as far as the pace allows, and return the reason for stopping."""
    outer = CURRENT.set(run.state)
    made, run.busy = run.steps, True
    try:
        while turns := pace.turns(run):
            for _ in range(turns):
                if not step(run, pace):
                    run.count_room()
                    return "rest"
                if audience.is_there:
                    audience.tell(run)
                if run.sleepers.due and sleep(run, pace) and audience.is_there:
                    audience.tell(run)
                made = run.steps
                if made >= pace.clear_until:
                    break
        return pace.reason
    except BaseException as error:
        moves_stand = run.busy and run.steps > made  # it failed in phase 5
        failure = blamed(error, run.state, run.steps if moves_stand or not run.busy else run.steps + 1)
        run.count_room()
        if moves_stand:
            run.admit_again()
            audience.tell(run)
        raise failure  # noqa: B904 (it has its cause)
    finally:
        run.busy, run.state._calling = False, None
        CURRENT.reset(outer)
