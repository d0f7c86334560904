"""Phase 4: the plan takes effect. It calls no user's function, so it cannot fail."""

from gnsim.engine.plan import NOTHING, Plan
from gnsim.engine.program import MERGE
from gnsim.engine.run import BY_NUMBER, Run
from gnsim.engine.tokens import LiveToken


def commit(run: Run, plan: Plan) -> None:
    """Move the clock and the tokens."""
    run.last = plan
    run.steps = plan.ended
    run.state._now = plan.then
    if run.edits:
        plan.edits, run.edits = run.edits, NOTHING
    if run.gates:
        for gate in plan.gates:
            run.gates[gate.index] = gate
    if run.leaving:
        _leave(run, plan)
    if plan.passages:
        previous = None
        for passage in plan.passages:
            if passage.token is not previous:  # the parts of a split follow each other
                previous = passage.token
                run.remove(previous)
        if plan.needs >= MERGE:
            _regroup(run, plan)
        for landing in plan.landings:
            landing.part._turn = run.arrivals = run.arrivals + 1
            run.add(landing.part)
    if run.sleepers.first <= plan.then:
        run.wake()


def _regroup(run: Run, plan: Plan) -> None:
    """Count the ids that splits have given out, and remove the tokens that were united where they stood."""
    run.next_id += plan.new_ids
    for union in plan.unions:
        for token in union.stayed:
            run.remove(token)


def _leave(run: Run, plan: Plan) -> None:
    if len(run.leaving) > 1:
        run.leaving.sort(key=BY_NUMBER)
    left: list[LiveToken] = []
    for place in run.leaving:
        for chunk in place.chunks:
            left += chunk
        if place.join is not None:
            place.join.clear()
        place.left += place.ready
        place.front = []
        place.chunks, place.ready, place.listed = [place.front], 0, False
    plan.left, run.leaving = left, []
