"""Phase 5: tokens enter the net."""

import heapq
from collections import deque
from collections.abc import Mapping
from typing import Any

from gnsim.engine.clock import NEVER
from gnsim.engine.faults import as_bool, as_changes, fault
from gnsim.engine.places import LivePlace
from gnsim.engine.state import State
from gnsim.engine.tokens import Identity, LiveToken, Origin, Remembering, new_token
from gnsim.net import Net, Source, Token


class Inflow:
    """A `Source`, or a `Token` as a source of one."""

    __slots__ = ("asked", "declined", "remaining", "spec", "when")

    def __init__(self, spec: Token | Source) -> None:
        self.spec = spec
        self.when = spec.when if isinstance(spec, Source) else None
        self.remaining = 1 if isinstance(spec, Token) else NEVER if spec.limit is None else spec.limit
        self.asked = 0
        self.declined = (-1, 0)  # the step and next id at which `when` last said no without reading the clock


class Entrance:
    """The tokens that are still to enter, and those that wait outside a full place."""

    def __init__(self, net: Net, places: Mapping[str, LivePlace], state: State) -> None:
        self._net, self._places, self._state = net, places, state
        self._origins = {spec.place: Origin(spec.place, frozenset(), False) for spec in net.tokens}
        self.next_id = 1
        self.outside: dict[LivePlace, deque[LiveToken]] = {}
        # A heap of (step, position in the net's list, inflow).
        self.calendar: list[tuple[int, int, Inflow]] = sorted(
            (state._clock.step_at(spec.enters), position, inflow)
            for position, spec in enumerate(net.tokens)
            if (inflow := Inflow(spec)).remaining
        )
        self.due = 0  # the first step before which there is something to do

    def next_step(self) -> int:
        """Return the first step before which a token or a source is due."""
        return self.calendar[0][0] if self.calendar else NEVER

    def admit(self, now: int, newcomers: list[tuple[LiveToken, bool]]) -> None:
        """Let in what is due before step `now`. Add to `newcomers` each token, and whether it got in."""
        if self.outside:
            self._admit_waiting(now, newcomers)
        calendar, state = self.calendar, self._state
        while calendar and calendar[0][0] <= now:
            _, position, inflow = calendar[0]
            spec = inflow.spec
            token = None
            state._volatile = False
            try:
                role = "when"
                if inflow.when is None or ((answer := inflow.when(state)) is not False and as_bool(answer)):
                    role = "chars"
                    token = self._make(spec)
                    inflow.remaining -= 1
                elif not state._volatile:
                    inflow.declined = (now, self.next_id)
            except Exception as error:
                raise fault(now - 1, f"{role} of source {spec.name}", error) from error
            if inflow.remaining and isinstance(spec, Source):
                inflow.asked += 1
                heapq.heapreplace(calendar, (self._next_due(spec, inflow.asked), position, inflow))
            else:
                heapq.heappop(calendar)
            if token is not None:
                self._offer(token, self._places[spec.place], now, newcomers)
        self.due = 0 if self.outside else calendar[0][0] if calendar else NEVER

    def _next_due(self, source: Source, asked: int) -> int:
        net = self._net
        if source.every is None and source.enters is None:
            return asked
        first = net.start if source.enters is None else source.enters
        return self._state._clock.step_at(first + asked * (source.every or net.time_step))

    def _make(self, spec: Token | Source) -> LiveToken:
        given: Any = spec.chars
        initial = chars = as_changes(given(self._state)) if callable(given) else given._chars
        if spec.history != 1:
            chars = Remembering({}, spec.history, {}) | initial
        self.next_id += 1
        identity = Identity(self.next_id - 1, spec.name, spec.priority, initial)
        return new_token(identity, self._origins[spec.place], chars)

    def _offer(
        self, token: LiveToken, place: LivePlace, now: int, newcomers: list[tuple[LiveToken, bool]]
    ) -> None:
        entered = False
        try:
            if place.spec.capacity is None or len(place) < place.spec.capacity:
                self._enter(token, place, now)
                entered = True
        finally:  # also if its delay raised, so that the token is not lost
            newcomers.append((token, entered))
            if not entered:
                self.outside.setdefault(place, deque()).append(token)

    def _admit_waiting(self, now: int, newcomers: list[tuple[LiveToken, bool]]) -> None:
        fitting = []
        for place, waiting in self.outside.items():
            room = len(waiting) if place.spec.capacity is None else place.spec.capacity - len(place)
            fitting += [(token.id, token, place) for _, token in zip(range(room), waiting, strict=False)]
        for _, token, place in sorted(fitting):
            self._enter(token, place, now)
            newcomers.append((token, True))
            self.outside[place].popleft()
            if not self.outside[place]:
                del self.outside[place]

    def _enter(self, token: LiveToken, place: LivePlace, now: int) -> None:
        if place.delay is not None:
            place.set_delay(token, now)
        place.add(token)
        if place.bounded:
            place.room -= 1
