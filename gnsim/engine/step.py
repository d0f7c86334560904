"""The step rule: activate, choose, arrive, commit, admit.

Phases 1 to 3 only plan. They make new tokens and leave the places alone, so functions see the marking as it
was when the step began, and a step that fails has next to nothing to undo. Phase 4 calls no user's function.

This is one loop, not a call for each phase, because a call costs about as much as a move. What only some
nets need is in other modules, behind a flag that is set before the run.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from gnsim.engine.activation import Gate, Gates
from gnsim.engine.admission import Entrance
from gnsim.engine.clock import Clock
from gnsim.engine.faults import as_bool, as_changes, called, explain, fault
from gnsim.engine.merging import Union, unite
from gnsim.engine.places import Arc, Closed, Delays, LivePlace, Move
from gnsim.engine.rest import Calm
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken, new_token
from gnsim.engine.wiring import Ask, wire
from gnsim.errors import RunError
from gnsim.net import Net
from gnsim.net.functions import Function

# A token that stayed or met a closed column: its place, the closed columns, and the columns whose predicates
# held though it stayed. Every other predicate that was asked and made no move was false.
Note = tuple[LiveToken, LivePlace, Closed, Sequence[Arc]]
# What a step leaves behind; `records` gives it names. Steps `began` to `ended` are one step, or idle repeats.
Trace = tuple[
    int,  # began
    int,  # ended
    dict[Gate, str],
    Sequence[LiveToken],  # left the net
    list[Move],
    list[Note],
    Sequence[Union],
    list[Move],  # the moves that landed, after merging
    Sequence[tuple[LiveToken, bool]],  # newcomers, and whether each got in
]

_NONE_CLOSED: Closed = {}
_NO_GATES: dict[Gate, str] = {}


class Engine:
    """All that changes in a run, and the rule by which it does."""

    def __init__(self, net: Net, seed: int, ask: Ask | None) -> None:
        self.state = State(Clock(net.start, net.time_step), seed)
        self.delays = Delays()
        self.places = wire(net, self.state, self.delays, ask)
        self.awake: set[int] = set()  # the ranks of the inputs that have a ready token
        self.leaving: set[int] = set()  # and of the leave=True places that have any
        for place in self.places:
            if place.transition is not None or place.spec.leave:
                place.wakes = self.leaving if place.spec.leave else self.awake
        self.gates = Gates() if any(place.gate for place in self.places) else None
        self.entrance = Entrance(net, self.state._places, self.state)
        self.calm = Calm(self.delays, self.entrance)
        self.left: Counter[str] = Counter()
        self.stop = 0  # `advance` makes no step from this one on; Ctrl-C lowers it
        self._uses = (
            any(place.on_loop for place in self.places),
            any(place.merges for place in self.places),
            any(arc.receives for place in self.places for arc in place.arcs),
            any(place.delay is not None for place in self.places),
        )
        newcomers: list[tuple[LiveToken, bool]] = []
        self.entrance.admit(0, newcomers)
        self.last: Trace = (-1, 0, _NO_GATES, (), [], [], (), [], newcomers)
        self.at_rest = self.last  # the step that showed the net to be at rest, which is not counted
        self.before_doubt = self.last  # the step before `calm.doubted`

    def advance(
        self, until: Function | None, seeks_rest: bool, observe: Callable[[Trace], None] | None
    ) -> str:
        """Make steps up to `self.stop`. Return "until", "rest" or, on getting there, "steps"."""
        state, places, awake, leaving, entrance = (
            self.state,
            self.places,
            self.awake,
            self.leaving,
            self.entrance,
        )
        ripening, gates = self.delays.due, self.gates
        uses_on_loop, uses_merging, uses_on_arrival, uses_delay = self._uses
        statuses = _NO_GATES
        unions: Sequence[Union] = ()
        may_skip = True
        now = state._steps
        while now < self.stop:
            state._volatile = False
            if until is not None:
                if self.holds(until):
                    return "until"
                may_skip, state._volatile = not state._volatile, False
            moves: list[Move] = []
            notes: list[Note] = []
            next_id = entrance.next_id
            try:
                # 1. Activate.
                if leaving:
                    for rank in leaving:
                        places[rank].room = places[rank].spec.capacity or 0
                if now in ripening:
                    for token, place in ripening.pop(now).items():
                        del place.delayed[token]
                        place.make_ready(token)
                ranks = sorted(awake)
                if gates:
                    statuses = gates.activate(now, [places[rank] for rank in ranks])
                    ranks = [
                        rank for rank in ranks if not (gate := places[rank].gate) or gate.closes is not None
                    ]

                # 2. Choose.
                for rank in ranks:
                    place = places[rank]
                    allowance = place.allowance
                    for token in place.queue:
                        columns: Sequence[Arc] = place.arcs
                        closed = place.closed_columns(token) if place.limited else _NONE_CLOSED
                        if closed and place.split is not True:
                            columns = [arc for arc in columns if arc not in closed]
                        chosen: tuple[Arc, ...] = ()
                        for arc in columns:
                            if arc.test is not None:
                                try:
                                    holds = arc.test(token)
                                    if holds is not True and (holds is False or not as_bool(holds)):
                                        continue
                                except Exception as error:
                                    raise fault(now, _cell(arc), error, token) from error
                            chosen += (arc,)
                            if place.takes_first:
                                break
                        if not chosen or (closed and not closed.keys().isdisjoint(chosen)):
                            notes.append((token, place, closed, chosen))
                            if (closed or not place.arcs) and place.blocks_all(closed):
                                break
                            continue
                        if place.limited:
                            place.book(token, chosen)
                            if closed:
                                notes.append((token, place, closed, ()))
                        if len(chosen) == 1:
                            (arc,) = chosen
                            part = LiveToken()
                            part._identity, part._origin, part._chars = (
                                token._identity,
                                arc.origin,
                                token._chars,
                            )
                            moves.append((token, arc, part))
                        else:
                            moves += self._split(token, place, chosen)
                        allowance -= 1
                        if not allowance:
                            break

                # 3. Arrive.
                if uses_on_loop:
                    for _, arc, part in moves:
                        if arc.loops and arc.target.on_loop:
                            try:
                                part._chars = part._chars | as_changes(arc.target.on_loop(part))
                            except Exception as error:
                                raise fault(now, f"on_loop of place {part.place}", error, part) from error
                landings = moves
                if uses_merging:
                    landings, unions = unite(moves, now)
                if uses_on_arrival:
                    for _, arc, part in landings:
                        if arc.receives:
                            try:
                                arc.target.receive(part)
                            except Exception as error:
                                raise fault(now, f"on_arrival of place {part.place}", error, part) from error
                if uses_delay:
                    for _, arc, part in landings:
                        if arc.target.delay is not None:
                            arc.target.set_delay(part, now + 1)

                # A step that changes nothing shows the net to be at rest, or how many steps would repeat it.
                began = now
                if (not moves or moves[0][1].loops) and not (state._volatile or leaving or unions):
                    resumes = self.calm.lasts_until(now, moves, statuses, seeks_rest)
                    if resumes is None:
                        self.at_rest = (now, now + 1, statuses, (), moves, notes, (), moves, ())
                        self._abandon(next_id)
                        return "rest"
                    self.before_doubt = self.last
                    if may_skip:
                        now = max(now, min(resumes, self.stop) - 1)
            except BaseException:
                self._abandon(next_id)
                raise

            # 4. Commit.
            state._steps = now = now + 1
            left = self._leave() if leaving else ()
            self._depart(moves, unions)
            for _, arc, part in landings:
                arc.target.add(part)

            # 5. Admit.
            newcomers: list[tuple[LiveToken, bool]] = []
            try:
                if now >= entrance.due:
                    entrance.admit(now, newcomers)
            finally:
                self.last = (began, now, statuses, left, moves, notes, unions, landings, newcomers)
                if observe is not None:
                    observe(self.last)
        return "steps"

    def holds(self, until: Function) -> bool:
        """Ask a run's `until`."""
        try:
            return bool(until(self.state))
        except Exception as error:
            raise RunError(f"After step {self.state._steps}, until:\n  {explain(error)}") from error

    def _split(self, token: LiveToken, place: LivePlace, chosen: tuple[Arc, ...]) -> list[Move]:
        if place.split is None:
            raise RunError(_ambiguity(self.state._steps, token, chosen))
        heir = next((arc for arc in chosen if arc.loops), chosen[0])
        moves = []
        for arc in chosen:
            identity = token._identity
            if arc is not heir:
                identity = identity._replace(id=self.entrance.next_id)
                self.entrance.next_id += 1
            moves.append((token, arc, new_token(identity, arc.origin, token._chars)))
        return moves

    def _leave(self) -> list[LiveToken]:
        left: list[LiveToken] = []
        for rank in sorted(self.leaving):
            place = self.places[rank]
            self.left[place.name] += len(place.queue)
            left += place.queue
            place.remove(list(place.queue))
        return left

    def _depart(self, moves: list[Move], unions: Sequence[Union]) -> None:
        gone: dict[LivePlace, dict[LiveToken, Any]] = {}
        for token, arc, _ in moves:
            gone.setdefault(arc.source, {})[token] = None
        for stayed, moved, _ in unions:
            gone.setdefault(moved[0][1].target, {}).update(dict.fromkeys(stayed))
        for place, tokens in gone.items():
            place.remove(tokens)

    def _abandon(self, next_id: int) -> None:
        """Take back the little that phases 1 to 3 change: ids, activations and the count of free room."""
        self.entrance.next_id = next_id
        self.state._abandoned += 1
        if self.gates:
            self.gates.restore(self.state._steps)
        for place in self.places:
            if place.bounded:
                place.room = (place.spec.capacity or 0) - len(place)


def _cell(arc: Arc) -> str:
    assert arc.source.transition is not None
    return f"transition {arc.source.transition.name}, predicate {arc.source.name} → {arc.target.name}"


def _ambiguity(now: int, token: LiveToken, chosen: tuple[Arc, ...]) -> str:
    z = chosen[0].source.transition
    assert z is not None
    return (
        f"Step {now + 1}, transition {z.name}: {called(token)} in {token.place} could go to "
        f"{' and to '.join(arc.target.name for arc in chosen)}. Make the predicates exclude each other, or say "
        f"what you mean with Transition({z.name!r}, …, split=…):\n"
        f"  split=False   it goes to the first of them, {chosen[0].target.name}\n"
        "  split=True    it splits and goes to all, once all have room\n"
        '  split="open"  it splits and goes to all that have room'
    )
