"""Phase 1: which transitions are active. Tokens that leave the net take no room, and go with the commit."""

from gnsim.engine import failures
from gnsim.engine.clock import NEVER
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import ACTIVE, CONDITION, NOT_ITS_TIME, Gate, Plan
from gnsim.engine.prefetch import prefetch
from gnsim.engine.program import Rule, Type
from gnsim.engine.run import Run


def activate(run: Run, plan: Plan) -> None:
    """Find the inputs of the active transitions, and update the gates that matter."""
    if run.stirred:
        run.tidy_awake()
        if run.is_large:
            prefetch(run.awake, run.places, run.program.sites)
    if not run.gates:
        return
    plan.gates, run.active = [], []
    last = -1
    for place in run.awake:  # the inputs of a transition follow each other
        index = place.gate
        if index != last and index >= 0 and (place.ready or run.gates[index].status == ACTIVE):
            last = index
            gate = run.planned_gates[index] = _next_gate(run, run.program.rules[index], run.gates[index])
            plan.gates.append(gate)
        if index < 0 or not place.ready or run.planned_gates[index].status == ACTIVE:
            run.active.append(place)
    run.state._volatile = None  # these only say when to activate, so their reading the clock prevents no rest


def _next_gate(run: Run, rule: Rule, gate: Gate) -> Gate:
    """End an activation that is over, and begin one that is due."""
    state, clock = run.state, run.clock
    now, opens = state._now, gate.opens
    if gate.status == ACTIVE and now < gate.closes:
        return Gate(
            gate.index, ACTIVE, opens, gate.closes, gate.lasts, gate.used.copy() if gate.used else None
        )
    ask = rule.next_start if gate.status == ACTIVE else None
    if ask is not None:
        state._forget_draws()
        time = ask.on(state, state)
        opens = NEVER if time is None else clock.start_at(failures.as_time(time))
    status = NOT_ITS_TIME if now < opens else ACTIVE if holds(rule.condition, run.places) else CONDITION
    closes = now + clock.tick
    if status == ACTIVE and rule.active_for is not None:
        length = rule.active_for.of(state, state)
        if length == 0:
            raise failures.no_length()
        closes = max(closes, clock.after(now, length))
    gate = Gate(gate.index, status, opens, closes, closes > now + clock.tick, None)
    gate.asked = ask is not None
    gate.drew = gate.asked and state._forget_draws()
    return gate


def holds(condition: Type, places: list[LivePlace]) -> bool:
    """Whether the ready tokens meet a transition's type."""
    decisive = condition.decisive
    for index in condition.places:
        if (places[index].ready > 0) == decisive:
            return decisive
    for nested in condition.nested:
        if holds(nested, places) == decisive:
            return decisive
    return not decisive
