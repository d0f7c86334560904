"""What one quiet step shows: its loops, its queues, its gates, and the functions that it asked."""

from typing import Any

from gnsim.engine.activate import holds
from gnsim.engine.calls import Call, Length
from gnsim.engine.clock import NEVER
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import ACTIVE, Gate, Passage, Plan
from gnsim.engine.program import Site
from gnsim.engine.run import Run
from gnsim.engine.tokens import LiveToken, same_values


def is_idle_loop(passage: Passage, whence: bool) -> bool:
    """Whether it is a loop that leaves the token as it was; with `whence`, its `came_from` too."""
    before, after = passage.token, passage.part
    if after._origin.fresh or (whence and before._origin.came_from != after._origin.came_from):
        return False
    return same_values(before, after)


def has_no_effect(run: Run, plan: Plan, passage: Passage) -> bool:
    """Whether it is an idle loop that uses up no arc for later steps, and starts no wait that matters."""
    before, part = passage.token, passage.part
    place = run.places[part._origin.index]
    if part._timeouts or before._key != part._key:
        return False
    if part._ready > plan.then and (place.count() > 1 or run.clock.exact or run.state._read_readiness):
        return False
    if place.gate >= 0:
        gate, length = run.planned_gates[place.gate], run.program.rules[place.gate].active_for
        is_limited = any(arc.capacity >= 0 and not arc.origin.fresh for arc in place.site.row.arcs)
        if is_limited and (gate.lasts or (length is not None and length.call is not None)):
            return False
    return is_idle_loop(passage, True)


def repeats(run: Run, plan: Plan, rotating: list[LivePlace]) -> bool:
    """Whether the next step would try the same tokens."""
    for passage in plan.passages:
        if run.program.sites[passage.part._origin.index].delay is not None:
            return False
    return not rotating


def next_timeout(run: Run, plan: Plan) -> float:
    """Return the first tick at which an `after` of a waiting token comes to hold."""
    first, refused = NEVER, plan.refused
    while refused is not None:
        token, _, refused = refused
        for tick in token._timeouts:
            if plan.now < tick < first:
                first = tick
        waiters = run.places[token._origin.index].waiters
        if waiters is not None:  # which knows of the tokens that were not tried
            waiters.note_time(plan.now)
            first = min(first, waiters.patient.first)
    return first


def asked_in(run: Run, plan: Plan) -> list[Call]:
    """Return the functions that phases 2 and 3 of a quiet step have called."""
    answers: dict[int, int] = {}
    refused = plan.refused
    while refused is not None:
        token, bits, refused = refused
        answers[token._origin.index] = answers.get(token._origin.index, 0) | bits
    calls: list[Call | None] = []
    index = -1
    for passage in plan.passages:
        if index != passage.token._origin.index:
            index = passage.token._origin.index
            calls += _functions_of_loop(run.program.sites[index])
        answers[index] = answers.get(index, 0) | passage.answers
    for index, bits in answers.items():
        site = run.program.sites[index]
        calls += [call for call in site.row.predicates if bits & call.asked]
        if site.row.feeds_full_join:
            calls += [run.program.sites[arc.origin.index].merge_by for arc in site.row.arcs]
    return [call for call in calls if call is not None]


def _functions_of_loop(site: Site) -> list[Call | None]:
    delay: Length | None = site.delay
    return [site.on_loop, site.merge_by, site.order_by, None if delay is None else delay.call]


def rotating_places(run: Run, plan: Plan) -> list[LivePlace]:
    """Return the places in which a loop takes a token behind one that stays."""
    looping: dict[int, set[int]] = {}
    for passage in plan.passages:
        if run.places[passage.token._origin.index].count() > 1:
            looping.setdefault(passage.token._origin.index, set()).add(passage.token._turn)
    return [run.places[index] for index, turns in looping.items() if _overtakes(run.places[index], turns)]


def _overtakes(place: LivePlace, turns: set[int]) -> bool:
    ahead: LiveToken | None = None
    for chunk in place.chunks:
        for token in chunk:
            if token._turn in turns:
                turns.remove(token._turn)
                ahead = token
            elif ahead is not None and ahead.priority == token.priority and ahead._key == token._key:
                return True
            elif not turns:
                return False
            else:
                ahead = None
    return False


def tried_in_full(run: Run, gate: Gate, untried: list[LivePlace]) -> bool:
    """Whether the gate is active, and neither a refill nor another order of tokens could bring anything new."""
    if gate.status != ACTIVE or any(place.gate == gate.index for place in untried):
        return False
    used: Any = gate.used
    if not gate.lasts or not used:
        return True
    places = [run.places[index] for index in run.program.rules[gate.index].inputs]
    return not any(
        0 < arc.capacity <= used.get(arc.index, 0) for p in places if p.ready for arc in p.site.row.arcs
    )


def ends_by_chance(run: Run, gate: Gate) -> bool:
    """Whether a `next_start` that has just said never might not, were this step dropped and made again."""
    ask = run.program.rules[gate.index].next_start
    return gate.drew or (run.proofs is not None and bool(run.proofs.doubt(ask, run.steps)))


def will_activate(run: Run, gate: Gate) -> bool:
    """Whether the gate is active with tokens still to try, or has an activation to come."""
    if gate.status == ACTIVE:
        return gate.closes < NEVER
    return gate.opens < NEVER and holds(run.program.rules[gate.index].condition, run.places)


def next_event(run: Run, gate: Gate, now: float) -> float:
    """Return the next tick at which the gate may do otherwise than now."""
    if gate.status != ACTIVE:
        return gate.opens if gate.opens > now else NEVER
    rule = run.program.rules[gate.index]
    return (
        NEVER if gate.closes <= now or (rule.next_start is None and rule.active_for is None) else gate.closes
    )
