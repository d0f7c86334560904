"""A hashable key for the state of a run: equal for two runs just if they would go on alike."""

from array import array
from typing import Any, final

from gnsim.engine.clock import NEVER
from gnsim.engine.plan import ACTIVE, Gate
from gnsim.engine.program import Program
from gnsim.engine.rest import Calm
from gnsim.engine.run import Inflow, Run
from gnsim.engine.snapshots import Snapshot
from gnsim.engine.tokens import AT_ONCE, LiveToken
from gnsim.net.values import content

# What a key leaves out unless a function reads it, by the name of the attribute.
DETAILS = frozenset({"time", "id", "came_from", "fresh", "initial", "history"})


@final
class Keys:
    """Makes the keys of one net's runs. A key is the number of all but the tokens, and then one for each token."""

    def __init__(self, program: Program, details: frozenset[str]) -> None:
        self.program = program
        self.details = details
        self.samples: list[LiveToken] = []  # for each number, a token of that kind
        self.waits: Any = array("d")  # how long until it is ready
        self.bases: Any = array("i")  # and its `kind_of`
        self.times: list[float] = []  # for each number of the rest, the tick at which it was first seen
        self._kinds: dict[Any, int] = {}
        self._rests: dict[Any, int] = {}
        self._names: dict[Any, Any] = {}
        self._has_details = bool(details - {"time"})

    def of(self, run: Run, saved: Snapshot, calm: Calm | None) -> tuple[int, ...]:
        """Return the key of a run, given its snapshot and what it knows of a series of quiet steps."""
        now = saved.now
        rest = (
            now if "time" in self.details else 0,
            saved.next_id if "id" in self.details else 0,
            tuple([self._gate(gate, now) for gate in run.gates]),
            tuple(sorted([self._inflow(inflow, run) for inflow in run.all_inflows()])),
            tuple([self._described(token) for token in saved.outside]),
            None if calm is None else calm.rotations(),
        )
        key: list[Any] = [self._rests.setdefault(rest, len(self._rests))]
        if len(self.times) < len(self._rests):
            self.times.append(now)
        for token in saved.tokens:
            wait = _until(token._ready, now)
            kind = self.kind_of(token)
            if wait or token._timeouts or token._key is not None:
                timeouts = tuple([_until(tick, now) for tick in token._timeouts])
                kind = self._number((kind, wait, timeouts, token._key), token, wait, kind)
            key.append(kind)
        return tuple(key)

    def kind_of(self, token: LiveToken) -> int:
        """Return the number that a token has, were it ready and in no particular order."""
        return self._number(self._described(token), token, 0.0, len(self.samples))

    def _number(self, kind: Any, token: LiveToken, wait: float, base: int) -> int:
        number = self._kinds.setdefault(kind, len(self.samples))
        if number == len(self.samples):
            self.samples.append(token)
            self.waits.append(wait or AT_ONCE)
            self.bases.append(base)
        return number

    def _described(self, token: LiveToken) -> Any:
        chars, who = token._chars, token._identity
        given: Any = tuple(chars)
        if given not in self._names:
            self._names[given] = tuple(sorted(given, key=repr))
        names = self._names[given]
        parts: list[Any] = [token._origin.index, who.name, who.priority, who.depth, names]
        for name in names:
            parts.append(self._hashable(chars[name]))
        if self.program.clock.exact:  # the clock waits for a token's first loop
            parts.append(not token._origin.fresh and bool(token._origin.came_from))
        if self._has_details:
            details = self.details
            parts += [
                "id" in details and who.id,
                "came_from" in details and token._origin.came_from,
                "fresh" in details and token._origin.fresh,
                "initial" in details and self._hashable(who.initial),
                "history" in details and self._hashable([token._values(name) for name in names]),
            ]
        return tuple(parts)

    def _hashable(self, value: Any) -> Any:
        return value if type(value) is int else content(value, self._described)

    def _gate(self, gate: Gate, now: float) -> Any:
        if gate.status == ACTIVE and now < gate.closes:
            return _until(gate.closes, now), frozenset(gate.used.items()) if gate.used else None
        is_to_be_asked = gate.status == ACTIVE and self.program.rules[gate.index].next_start is not None
        return None if is_to_be_asked else _until(gate.opens, now)

    def _inflow(self, inflow: Inflow, run: Run) -> Any:
        now = run.state._now
        has_declined = run.clock.exact and inflow.last_turn == run.steps and inflow.declined == run.next_id
        gap = 0.0 if inflow.standing else _until(inflow.time, run.clock.time(now))
        return inflow.feed.index, max(-1, inflow.remaining), inflow.standing, has_declined, gap


def _until(tick: float, now: float) -> float:
    wait = tick - now
    return 0.0 if wait <= 0.0 else wait if wait == NEVER or int(wait) == wait else float(f"{wait:.9g}")
