"""The step rule: activate, choose, arrive, commit, admit.

Phases 1 to 3 only fill in a plan. They make new tokens and leave the places alone, so functions see the marking as it
was when the step began, and a step that fails leaves no trace.
"""

from gnsim.engine.activate import activate
from gnsim.engine.admit import admit
from gnsim.engine.arrive import arrive
from gnsim.engine.calls import take_back_things
from gnsim.engine.choose import choose
from gnsim.engine.commit import commit
from gnsim.engine.pace import Pace
from gnsim.engine.plan import new_plan
from gnsim.engine.program import ONWARD
from gnsim.engine.run import Run


def step(run: Run, pace: Pace) -> bool:
    """Make a step, or a series of quiet ones. Return False, and make none, if it shows the net to be at rest."""
    state = run.state
    state._volatile = None
    plan = new_plan(run.steps, state._now, state._now + run.clock.tick)
    if run.stirred or run.gates:
        activate(run, plan)
    choose(run, plan)
    if plan.needs > ONWARD:
        arrive(run, plan)
    if state._loans:
        take_back_things(state, plan.ended)
    if (
        not plan.needs & pace.eventful
        and (plan.then < run.next_admission or pace.judges_all)
        and not pace.times(run, plan)
    ):
        return False
    commit(run, plan)
    if plan.then >= run.next_admission or run.outside:
        admit(run, plan)
    return True


def sleep(run: Run, pace: Pace) -> bool:
    """Move the clock over the steps in which no token is ready, as they need no plan. Return whether there were any."""
    ended = pace.sleeps_until(run)
    if ended <= run.steps:
        return False
    run.steps = ended
    run.state._now = now = float(ended)
    run.wake()
    if now >= run.next_admission:
        admit(run, run.latest())
    return True
