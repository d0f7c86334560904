"""A breadth-first search of a net's states, by the engine's own step."""

import copy
import math
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from gnsim.analysis.exploring.chances import Chances
from gnsim.analysis.exploring.periods import ClockReadError, relative
from gnsim.engine import failures
from gnsim.engine.calls import Call
from gnsim.engine.driver import Audience, advance, begin
from gnsim.engine.keys import DETAILS, Keys
from gnsim.engine.pace import Pace
from gnsim.engine.plan import Plan
from gnsim.engine.program import Program
from gnsim.engine.proofs import verdict_on
from gnsim.engine.quiet import is_idle_loop
from gnsim.engine.rest import Calm
from gnsim.engine.run import Run
from gnsim.engine.snapshots import Snapshot, restore, snapshot
from gnsim.engine.steadiness import examine
from gnsim.engine.wiring import wire
from gnsim.errors import GNError
from gnsim.net import Net
from gnsim.net.things import fingerprint

MOST_BRANCHES = 100_000  # of one step
MOST_NEW_TOKENS = 10_000  # in one state, beyond those of the first
MOST_TOKENS = 30_000_000  # in all states together
_STATES_BETWEEN_REPORTS = 1000

Node = tuple[Snapshot, Calm | None, tuple[int, ...]]


class _TooLargeError(Exception):
    pass


def _examined(program: Program) -> tuple[frozenset[str], list[tuple[Call, list[object]]]]:
    """Return the details of tokens that the net's functions can see, and the containers that some might change.

    Any other doubt about a function refuses the search.
    """
    attributes: set[str] = set()
    watched = []
    for call in {(id(call.source), call.steady): call for call in reversed(program.calls)}.values():
        verdict = examine(call.source)
        attributes |= verdict.attributes
        if call.steady is False or (verdict.doubt and not verdict.containers and not call.steady):
            raise _unsteady(call, verdict.doubt or "it has steady=False")
        if verdict.containers and not call.steady:
            watched.append((call, verdict.containers))
    return DETAILS.intersection(attributes) - {"time"}, watched  # whether that is read shows in the search


def _unsteady(call: Call, why: str) -> GNError:
    vouch = " If it always answers alike, say so with W(…, steady=True)." if call.is_predicate else ""
    return GNError(
        f"A search cannot follow {call.where}, because {why}. Draw from state.rng, and keep all that changes in "
        f"plain characteristics.{vouch}{failures.quoted_function(call.source)}"
    )


class Search:
    """The states in the order found, and the edges of the first `expanded` of them, as a sparse matrix's rows."""

    def __init__(self, net: Net, also: frozenset[str]) -> None:
        program = wire(net)
        for rule in program.rules if "time" not in also else ():
            if rule.next_start:
                rule.next_start.function = relative(rule.next_start.function)
        details, watched = _examined(program)
        self._watched = [(call, containers, fingerprint(containers)) for call, containers in watched]
        self.program = program
        self.keys = Keys(program, details | also)
        self.numbers: dict[tuple[int, ...], int] = {}
        self.depths = array("i")
        self.parents = array("i")  # -1 for a first state
        self.scripts: list[tuple[int, ...]] = []  # the outcomes that lead there from the parent
        self.first: dict[int, float] = {}
        self.row_ends, self.targets, self.probabilities = array("q", [0]), array("i"), array("d")
        # The kinds of token that wait, and whether it is lively.
        self.activity: list[tuple[frozenset[int], bool]] = []
        self.past_duration: list[int] = []
        self.cells: set[tuple[int, int]] = set()  # that a token has taken, by its two places
        self.crowded_outside: set[str] = set()  # places before which over ten more tokens wait than at first
        self.has_excluded = False  # a branch in which described predicates gave a token two ways
        self.stopped = ""  # why it is incomplete
        self._frontier: deque[Node] = deque()
        self._chances, self._audience = Chances(), Audience()
        self._kinds_examined: set[object] = set()
        # A token whose row is all False may be there only as the key to a condition.
        self._can_wait = [
            bool(s.transition and (s.row.arcs or not s.transition.condition)) for s in program.sites
        ]
        self._shared: dict[Any, Any] = {}
        self._tokens = self._first_tokens = self._first_outside = 0

    @property
    def expanded(self) -> int:
        """How many states have had all their steps tried."""
        return len(self.row_ends) - 1

    def run(self, most: int, progress: Callable[[int], object] | None) -> None:
        """Search until nothing is new, a limit is reached, or Ctrl-C is pressed."""
        try:
            for run, calm, _ in self._branches(None):
                number = self._number(run, calm, -1, most)
                self.first[number] = self.first.get(number, 0) + self._chances.probability
            while self._frontier:
                self._expand(self._frontier.popleft(), most)
                if progress and self.expanded % _STATES_BETWEEN_REPORTS == 0:
                    progress(len(self.numbers))
        except _TooLargeError as error:
            self.stopped = str(error)
        except KeyboardInterrupt:
            self.stopped = "it was interrupted"
        self._frontier.clear()
        # Ctrl-C may have come between two appends.
        del (
            self.targets[self.row_ends[-1] :],
            self.probabilities[self.row_ends[-1] :],
            self.activity[self.expanded :],
        )
        del self.depths[len(self.numbers) :]

    def _expand(self, node: Node, most: int) -> None:
        state, activity = self.expanded, _Activity()
        edges: dict[int, float] = {}
        if node[0].now >= self.program.clock.end:
            self.past_duration.append(state)
        else:
            for run, calm, rest in self._branches(node):
                activity.add(rest or run.last, self.cells)
                target = state if rest else self._number(run, calm, state, most)
                edges[target] = edges.get(target, 0) + self._chances.probability
        self.targets.extend(edges)
        self.probabilities.extend(edges.values())
        kinds: tuple[set[int], set[int]] = (set(), set())  # those that stay, and those that move
        for token, kind in zip(node[0].tokens, node[2][1:], strict=True):
            if self._can_wait[token._origin.index]:
                kinds[token._turn in activity.moved].add(self.keys.bases[kind])
        found = (frozenset(kinds[0] - kinds[1]), activity.is_lively)
        self.activity.append(self._shared.setdefault(found, found))
        self.row_ends.append(len(self.targets))

    def _branches(self, node: Node | None) -> Iterator[tuple[Run, Calm, Plan | None]]:
        """Yield the run after each way in which the step can go, or the first admission, with the step if it rests."""
        script: list[int] | None = []
        errors: list[Exception] = []
        for count in range(1, MOST_BRANCHES + 1):
            self._chances.follow(script or ())
            try:
                yield self._step(node)
            except failures.TwoWaysError as error:
                if not math.isnan(self._chances.probability):
                    raise
                # With split=None, the author says that the predicates exclude each other.
                errors.append(error)
                self.has_excluded = True
            if (script := self._chances.next_script()) is None:
                if len(errors) == count:
                    raise errors[0]
                return
        raise _TooLargeError(f"one step can go in over {MOST_BRANCHES:,} ways")

    def _step(self, node: Node | None) -> tuple[Run, Calm, Plan | None]:
        chances = self._chances
        calm = Calm() if node is None or node[1] is None else copy.deepcopy(node[1])
        pace = Pace(calm, 0 if node is None else node[0].steps + 1)
        if node is None:
            begin(run := Run(self.program, chances, chances.ask))
        else:
            run, pace.seeks_rest = restore(self.program, node[0], chances, chances.ask), True
            run.state._read_readiness = True  # for all that a fresh run knows
            advance(run, pace, self._audience)
        self._require_steady(run)
        return run, calm if calm.has_followed(run) else Calm(), pace.rest

    def _require_steady(self, run: Run) -> None:
        if run.state._handled:
            raise _unsteady(self.program.calls[min(run.state._handled)], "it reads an object on a token")
        for index, kinds in run.state._kinds.items():
            call = self.program.calls[index]
            if (index, kinds) not in self._kinds_examined and not call.steady:
                self._kinds_examined.add((index, kinds))
                if (verdict := verdict_on(call, run.state)).doubt and not verdict.containers:
                    raise _unsteady(call, verdict.doubt)
        for call, containers, before in self._watched:
            if fingerprint(containers) != before:
                raise _unsteady(call, examine(call.source).doubt.replace("may change", "changes"))
        if run.state._read_clock and "time" not in self.keys.details:
            raise ClockReadError

    def _number(self, run: Run, calm: Calm, parent: int, most: int) -> int:
        saved = snapshot(run)
        # Only a clock needs to know when rotating queues are done. Without one, they come round to a known state.
        memory = calm if calm.rotations() and (run.clock.exact or "time" in self.keys.details) else None
        self._first_tokens = len(saved.tokens) if parent < 0 else self._first_tokens
        if len(saved.tokens) > self._first_tokens + MOST_NEW_TOKENS:
            raise _TooLargeError(f"a state holds over {MOST_NEW_TOKENS:,} tokens more than the first")
        key = self.keys.of(run, saved, memory)
        number = self.numbers.get(key)
        if number is None:
            number, self._tokens = len(self.numbers), self._tokens + len(key) + len(saved.outside)
            if number == most:
                raise _TooLargeError(f"it reached its limit of {most:,} states")
            if self._tokens > max(MOST_TOKENS, 30 * most):
                raise _TooLargeError(f"its states hold over {self._tokens - len(key):,} tokens in all")
            if parent < 0:
                self._first_outside = len(saved.outside)
            elif len(saved.outside) > self._first_outside + 10:
                self.crowded_outside.add(saved.outside[-1].place)
            script = tuple(self._chances.taken)
            self.depths.append(run.steps)
            self.parents.append(parent)
            self.scripts.append(self._shared.setdefault(script, script))
            self._frontier.append((saved, memory, key))
            self.numbers[key] = number
        return number


class _Activity:
    """What the steps from one state do."""

    def __init__(self) -> None:
        self.moved: set[int] = set()  # the turns of the tokens that move or merge in one of them
        self.is_lively = False  # more happens than waiting and idle loops

    def add(self, plan: Plan, cells: set[tuple[int, int]]) -> None:
        for passage in plan.passages:
            cells.add((passage.token._origin.index, passage.part._origin.index))
            self.moved.add(passage.token._turn)
            self.is_lively = self.is_lively or not is_idle_loop(passage, False)
        for union in plan.unions:
            self.moved.update(token._turn for token in union.stayed)
        self.is_lively = self.is_lively or bool(plan.unions or plan.left or plan.entered)
