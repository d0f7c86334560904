"""Phase 4: the plan takes effect. It calls no user's function, so it cannot fail."""

from gnsim.engine.plan import NOTHING, Plan
from gnsim.engine.program import MERGE
from gnsim.engine.run import BY_NUMBER, Run


def commit(run: Run, plan: Plan) -> None:
    """Move the tokens and the clock."""
    run.last = plan
    run.steps = plan.ended
    run.state._now = now = plan.then
    if run.edits:
        plan.edits, run.edits = run.edits, NOTHING
    if run.gates:
        for gate in plan.gates:
            run.gates[gate.index] = gate
    if run.leaving:
        _leave(run, plan)
    if plan.passages:
        _move(run, plan)
    if run.sleepers.first <= now:
        run.wake()


def _move(run: Run, plan: Plan) -> None:
    previous = None
    for passage in plan.passages:
        if passage.token is not previous:  # the parts of a split follow each other
            previous = passage.token
            run.remove(previous)
    if plan.needs >= MERGE:
        run.next_id += plan.new_ids
        for union in plan.unions:
            for token in union.stayed:
                run.remove(token)
    for landing in plan.landings:
        part = landing.part
        part._turn = run.turns = run.turns + 1
        run.add(part)


def _leave(run: Run, plan: Plan) -> None:
    if len(run.leaving) > 1:
        run.leaving.sort(key=BY_NUMBER)
    left = plan.left = []
    for place in run.leaving:
        for chunk in place.chunks:
            left.extend(chunk)
        if place.join is not None:
            place.join.clear()
        place.left += place.ready
        place.chunks, place.ready, place.listed = [[]], 0, False
    run.leaving = []
