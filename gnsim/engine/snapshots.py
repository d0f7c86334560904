"""A run as plain data that never changes: what forks, pickles and searches are made from."""

from collections import deque
from typing import Any, NamedTuple

from gnsim.engine.clock import NEVER
from gnsim.engine.plan import ACTIVE, Gate
from gnsim.engine.program import Program
from gnsim.engine.run import Inflow, Run
from gnsim.engine.tokens import LiveToken
from gnsim.net.things import fingerprint
from gnsim.net.values import Sealed


class Snapshot(NamedTuple):
    """All that decides how a run goes on, but for its random generator."""

    steps: int
    now: float
    next_id: int
    arrivals: int
    tokens: list[LiveToken]  # place by place, as they would be tried
    outside: list[LiveToken]
    gates: list[Gate]
    inflows: list[Any]  # the number of each source that has a turn to come, and how far it has got
    left: list[int]  # by exit
    unfinished: bool
    other_priorities: bool  # than the net's have been put in


def tokens_of(run: Run) -> list[LiveToken]:
    """Return the tokens that are in the net."""
    tokens: list[LiveToken] = []
    for place in run.places:
        if place.ready or place.asleep:
            tokens.extend(place.tokens())
    return tokens


def outside_of(run: Run) -> list[LiveToken]:
    """Return the tokens that wait outside."""
    tokens: list[LiveToken] = []
    for waiting in run.outside.values():
        tokens.extend(waiting)
    return tokens


def holder_of(generator: object, tokens: list[LiveToken]) -> LiveToken | None:
    """Return a token that has the generator anywhere in its characteristics."""
    for token in tokens:
        for value in token._chars.values():
            if (
                isinstance(value, Sealed)
                and value.things
                and id(generator) in fingerprint(value.things).generators
            ):
                return token
    return None


def snapshot(run: Run) -> Snapshot:
    """Return the run as it is between two steps."""
    return Snapshot(
        run.steps,
        run.state._now,
        run.next_id,
        run.arrivals,
        tokens_of(run),
        outside_of(run),
        run.gates.copy(),
        [_fields(inflow) for inflow in run.all_inflows()],
        [run.places[index].left for index in run.program.exits],
        run.unfinished,
        run.other_priorities,
    )


def _fields(flow: Inflow) -> Any:
    declined = flow.last_turn, flow.declined
    return (
        flow.feed.index,
        flow.due,
        flow.time,
        flow.turns,
        flow.remaining,
        flow.owed,
        flow.standing,
        declined,
    )


def restore(program: Program, saved: Snapshot, rng: Any, ask: Any) -> Run:
    """Return a run that goes on from a snapshot."""
    run = Run(program, rng, ask)
    run.steps, run.state._now = saved.steps, saved.now
    run.next_id, run.arrivals, run.unfinished = saved.next_id, saved.arrivals, saved.unfinished
    if saved.other_priorities:
        run.allow_other_priorities()
    for token in saved.tokens:
        run.add(token)
    for token in saved.outside:
        run.outside.setdefault(token._origin.index, deque()).append(token)
    for gate in saved.gates:
        run.gates[gate.index] = gate
        for index in program.rules[gate.index].inputs:
            if gate.status == ACTIVE and not run.places[index].listed:
                run.enlist(run.places[index])
    for index, due, time, turns, remaining, owed, standing, declined in sorted(saved.inflows):
        inflow = Inflow(program.feeds[index], due)
        inflow.time, inflow.turns, inflow.remaining, inflow.owed = time, turns, remaining, owed
        inflow.last_turn, inflow.declined = declined
        inflow.standing = standing
        if standing or due <= saved.now:
            run.inflows.append(inflow)
        else:
            run.calendar.add(due, inflow)
    if not run.unfinished:
        run.next_admission = -NEVER if run.inflows else run.calendar.first
    for number, index in enumerate(program.exits):
        run.places[index].left = saved.left[number]
    run.count_room()
    return run
