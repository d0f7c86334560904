"""Telling from a step that changed nothing how long nothing will change: for some steps, or for ever."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

from gnsim.engine.activation import Gate
from gnsim.engine.admission import Entrance
from gnsim.engine.clock import NEVER
from gnsim.engine.draws import Draws
from gnsim.engine.places import Delays, LivePlace, Move, Note
from gnsim.engine.tokens import LiveToken, Remembering
from gnsim.net import Net, Source
from gnsim.net.functions import arity
from gnsim.net.values import same

_WORTH_SKIPPING = 8  # fewer idle steps are quicker made than the random generators are checked


def is_idle_loop(move: Move, whence: bool = True) -> bool:
    """Whether the move is a loop that leaves the token as it was; with `whence`, its `came_from` too."""
    before, arc, after = move
    if not arc.loops or (whence and before._origin != after._origin):
        return False
    old, new = before._chars, after._chars
    if old is new:
        return True
    if isinstance(old, Remembering) and isinstance(new, Remembering):
        grown = (name for name in new if name not in old or old.past[name] is not new.past[name])
        return all(name in old and same(old.values_of(name), new.values_of(name)) for name in grown)
    return same(old, new)


class Calm:
    """Watches each unbroken series of quiet steps: those in which tokens only wait or loop unchanged."""

    def __init__(self, delays: Delays, entrance: Entrance, draws: Draws, net: Net) -> None:
        self._net = net
        self._delays, self._entrance = delays, entrance
        self._draws = draws
        self.doubted = -1  # the last step that would have shown rest, but for a draw that may have been older
        self._continues = (-1, 0)  # the step and next id with which the series goes on
        self._since = 0
        self._turns: Counter[LivePlace] = Counter()
        self._tried: set[Gate] = set()
        self._loopers_seen: set[tuple[int, ...]] = set()

    def lasts_until(
        self, now: int, moves: list[Move], notes: list[Note], gates: dict[Gate, str], seeks_rest: bool
    ) -> int | None:
        """Return the first step that may differ from the quiet step `now`; None, if `seeks_rest`, for rest."""
        if self._entrance.unfinished:
            return now + 1
        if not (moves or notes or gates) and (ripens := self._delays.next_step()) < NEVER:
            # All tokens are asleep: the usual case, in short.
            return min(ripens, self._entrance.next_step()) if self._entrance.calendar else ripens
        if moves and not seeks_rest and moves[0][1].target.delay is not None:
            return now + 1
        if not all(map(is_idle_loop, moves)) or any(_loop_has_effect(move, now) for move in moves):
            return now + 1
        next_id = self._entrance.next_id
        if self._continues != (now, next_id):
            self._begin(now)

        rotating = _rotating(moves)
        self._turns.update(rotating)
        untried = {place for place in rotating if self._turns[place] < len(place)}
        if rotating and self._order_can_be_seen:  # then the queues must also have lined up in every way
            loopers = tuple(token.id for token, _, _ in moves)
            if loopers not in self._loopers_seen:
                self._loopers_seen.add(loopers)
                untried = rotating
        self._tried.update(gate for gate in gates if _tried_in_full(gate, untried))
        rests = (
            seeks_rest
            and not untried
            and not self._delays.due
            and all(gate in self._tried or not _will_activate(gate) for gate in gates)
            and all(
                inflow.declined >= (self._since, 0) and inflow.declined[1] == next_id
                for *_, inflow in self._entrance.calendar
            )
        )
        if rests and self._turns and self._order_can_be_seen:
            # What is asked only now and then may yet meet the queues in an order that it has not seen.
            periodic = any(gate.transition.next_start and _will_activate(gate) for gate in gates)
            rests = not periodic and not self._entrance.calendar
        if rotating or any(arc.target.delay is not None for _, arc, _ in moves):
            until = now + 1
        else:
            until = min(
                self._delays.next_step(), self._entrance.next_step(), *(_next_event(g, now) for g in gates)
            )
        asked = moves or any(map(_asked_a_predicate, notes)) or (rests and self._entrance.calendar)
        if asked and not rests and until - now < _WORTH_SKIPPING:
            until = now + 1
        elif asked and self._draws.happened():
            # Someone drew since the last look. Only a further step can tell whether it was this one.
            self._continues = (-1, 0)
            self.doubted = now if rests and not rotating else -1
            return now + 1
        elif rests:
            return None
        # A token that becomes ready has not been tried, so it begins a new series.
        self._continues = (-1, 0) if self._delays.due else (until, next_id)
        return until

    def _begin(self, now: int) -> None:
        self._since = now
        self._turns.clear()
        self._tried.clear()
        self._loopers_seen.clear()

    @cached_property
    def _order_can_be_seen(self) -> bool:
        """Whether a function that runs in quiet steps gets the state, which shows the order of each queue."""
        net = self._net
        functions = [*(w.function for w in net.simple_predicates()), *(place.on_loop for place in net.places)]
        asks = any(isinstance(token, Source) and token.when for token in net.tokens)
        return asks or any(function and arity(function)[0] > 1 for function in functions)


def _asked_a_predicate(note: Note) -> bool:
    _, place, closed, _ = note
    return any(arc.test and (arc not in closed or place.split is True) for arc in place.arcs)


def _loop_has_effect(move: Move, now: int) -> bool:
    """Whether an idle loop uses up its arc for later steps, or steps aside for others during a delay."""
    _, arc, part = move
    place = arc.source
    if (
        arc.capacity is not None
        and place.gate
        and (place.gate.length > 1 or callable(place.gate.transition.active_for))
    ):
        return True
    return place.delay is not None and part._ready > now + 1 and len(place) > 1


def _rotating(moves: list[Move]) -> set[LivePlace]:
    """Return the places in which a loop takes a token behind one that stays."""
    looping: dict[LivePlace, set[LiveToken]] = {}
    for token, arc, _ in moves:
        if len(arc.source) > 1:
            looping.setdefault(arc.source, set()).add(token)
    rotating = set()
    for place, tokens in looping.items():
        for token, behind in pairwise(place.queue):
            if token in tokens:
                tokens.remove(token)
                if behind not in tokens and behind.priority == token.priority:
                    rotating.add(place)
                if not tokens:
                    break
    return rotating


def _tried_in_full(gate: Gate, untried: set[LivePlace]) -> bool:
    """Whether the gate is active, and neither a refill nor another order of tokens could bring anything new."""
    if gate.closes is None or any(place in untried for place in gate.inputs.values()):
        return False
    return gate.length == 1 or not any(
        arc.capacity and arc.used >= arc.capacity and arc.source.queue for arc in gate.limited_arcs
    )


def _will_activate(gate: Gate) -> bool:
    """Whether the gate is active with tokens still to try, or has an activation to come."""
    return (gate.opens if gate.closes is None else gate.closes) < NEVER and (
        gate.closes is not None or gate.condition_holds()
    )


def _next_event(gate: Gate, now: int) -> int:
    """Return the next step in which the gate may do otherwise than in this one."""
    z = gate.transition
    if gate.closes is None:
        return gate.opens if gate.opens > now else NEVER
    return NEVER if z.next_start is None and z.active_for is None else gate.closes
