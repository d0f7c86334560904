"""How far a run goes, and how far each step takes the clock."""

from collections.abc import Callable
from math import floor
from typing import Final, final

from gnsim.engine import failures
from gnsim.engine.admit import MOST_AT_ONE_INSTANT
from gnsim.engine.calls import Call, take_back_things
from gnsim.engine.clock import NEVER
from gnsim.engine.plan import ACTIVE, Plan
from gnsim.engine.program import ONWARD, SETTLE
from gnsim.engine.rest import Calm
from gnsim.engine.run import Run

ENDLESS: Final = 2**61  # more steps than any run makes


@final
class Pace:
    """The policies of one call of `run` or `step`."""

    def __init__(self, calm: Calm, stop: int) -> None:
        self.calm = calm
        self.stop = stop  # no step is made from this many on
        self.end = NEVER  # nor from this tick
        self.until: Call | None = None
        self.seeks_rest = False
        # Compiled code sees Ctrl-C only while Python code runs. This is some, and returns the steps to the next call.
        self.pause: Callable[[], int] | None = None
        self.clear_until = 0  # `turns` is asked again once so many steps have been made
        self.reason = "steps"
        self.rest: Plan | None = None  # the step that showed it
        self.interrupted = False
        # `times` must judge every quiet step if it may show rest or end an instant. If it could only be skipped, it
        # is not worth a look when a token is due at once, or when a move needs one of the `eventful` stages.
        self.judges_all = True
        self.eventful = ONWARD
        self._before_pause = 0
        self._may_skip = True
        self._may_sleep = False

    def interrupt(self, number: object, frame: object) -> None:
        """Handle Ctrl-C: the first stops the run after the step in hand, and a second at once."""
        if self.interrupted:
            raise KeyboardInterrupt
        self.interrupted, self.stop, self.clear_until = True, 0, 0

    def turns(self, run: Run) -> int:
        """Return how often `step` may be called before this is asked again. If it is 0, `reason` says why."""
        state = run.state
        run.busy, state._calling = False, None
        if self.until is not None and self._until_holds(self.until, run):
            self.reason = "until"
            return 0
        if run.steps >= self.stop or state._now >= self.end:
            self.reason = "steps" if run.steps >= self.stop else "duration"
            return 0
        if run.clock.exact:
            self.clear_until = min(self.stop, self.calm.instant_began + MOST_AT_ONE_INSTANT)
            if run.steps >= self.clear_until:
                raise failures.endless_instant(run.last, state._now, MOST_AT_ONE_INSTANT)
        else:
            self.clear_until = self.stop if self.end >= self.stop else int(self.end)
        self.judges_all = self.seeks_rest or run.clock.exact
        self.eventful = ONWARD if self.judges_all else ONWARD | SETTLE
        self._may_sleep = self.until is None and not run.clock.exact
        if self._before_pause <= 0:
            self._before_pause = 1 if self.pause is None else self.pause()
        turns = self._before_pause if self.until is None else 1
        self._before_pause -= turns
        run.busy = True
        return 0 if self.interrupted else turns

    def _until_holds(self, until: Call, run: Run) -> bool:
        state = run.state
        state._volatile = None
        holds = bool(until.on(state, state))
        if state._loans:
            take_back_things(state, run.steps + 1)
        self._may_skip, state._calling = state._volatile is None, None
        return holds

    def sleeps_until(self, run: Run) -> int:
        """Return how many steps will have been made when a token next wakes or is due; 0 if a step has work now."""
        if not self._may_sleep or run.leaving or run.edits:
            return 0
        for place in run.awake:
            if place.ready or (place.gate >= 0 and run.gates[place.gate].status == ACTIVE):
                return 0
        tick = run.sleepers.first
        if tick > run.next_admission:
            tick = run.next_admission if run.next_admission > 0.0 else 0.0
        ended = floor(tick)
        return ended if ended < self.clear_until else self.clear_until

    def times(self, run: Run, plan: Plan) -> bool:
        """Decide when a step ends in which no token moves on. Return False if it shows rest."""
        if run.leaving or run.unfinished or (plan.needs and plan.unions):
            return True
        if run.clock.exact:
            return self._move_clock(run, plan)
        if run.state._volatile is not None:
            return True
        if run.sleepers.due and not (plan.passages or plan.refused or plan.gates):
            self._skip(run, plan, min(run.sleepers.first, run.next_admission))  # nobody was even tried
            return True
        resumes = self.calm.lasts_until(run, plan, self.seeks_rest)
        if self.calm.rests:
            self.rest = plan
            return False
        if min(resumes, self.clear_until) > plan.then and self.calm.would_repeat(
            run, plan, min(resumes, self.clear_until) - plan.then
        ):
            self._skip(run, plan, resumes)
        self.calm.goes_on(run, plan)
        return True

    def _skip(self, run: Run, plan: Plan, resumes: float) -> None:
        """Let a quiet step stand for all those up to that tick."""
        if resumes <= plan.then or run.edits or self.clear_until <= plan.ended:
            return
        ended = self.clear_until if resumes >= self.clear_until else int(resumes)
        if self.until is None or (
            self._may_skip and self.calm.would_agree(run, plan, [self.until], ended - plan.then)
        ):
            plan.ended, plan.then = ended, float(ended)

    def _move_clock(self, run: Run, plan: Plan) -> bool:
        """In exact time, let a step after which nothing more can happen now go to the next time that is due."""
        calm = self.calm
        resumes = calm.lasts_until(run, plan, self.seeks_rest)
        if calm.rests or resumes > plan.now:
            calm.require_no_chance(run)
            if calm.rests:
                self.rest = plan
                return False
            if plan.now < run.clock.end <= resumes and run.clock.end < NEVER:
                resumes, self.clear_until = run.clock.end, 0
            if resumes < NEVER:
                plan.then = resumes
            calm.instant_began = plan.ended
        calm.goes_on(run, plan)
        return True
