"""The state space of a net, and what can be asked of it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gnsim.analysis.exploring.chances import Chances
from gnsim.analysis.exploring.endings import KINDS, Deadlock, Ending, endings_of
from gnsim.analysis.exploring.periods import ClockReadError
from gnsim.analysis.exploring.search import Search
from gnsim.collector import rare_collections
from gnsim.engine import State
from gnsim.engine.failures import explain
from gnsim.engine.keys import DETAILS
from gnsim.engine.run import Run
from gnsim.engine.snapshots import tokens_of
from gnsim.engine.steadiness import examine
from gnsim.errors import GNError
from gnsim.files import PathLike
from gnsim.net import Net
from gnsim.records.marking import Marking, as_marking
from gnsim.simulation import Simulation, require_count
from gnsim.text import counted

if TYPE_CHECKING:
    import networkx

    from gnsim.analysis.exploring.markov import Chain

MOST_STATES = 1_000_000
Test = Callable[[State], object]


def explore(
    net: Net,
    *,
    most: int = MOST_STATES,
    also: Iterable[str] = (),
    progress: Callable[[int], object] | None = None,
) -> "StateSpace":
    """Search every run of a net, branching wherever a function draws or a predicate is only described.

    most: the states at which the search stops, incomplete. Ctrl-C stops it too.
    also: what states must tell apart though the net never reads it, such as "time" or "came_from".
    progress: called now and then with the number of states.
    """
    if not isinstance(net, Net):
        raise GNError(f"explore takes a Net, not {net!r}. Get one from gnsim.load(name).")
    if unknown := set(also := frozenset([also] if isinstance(also, str) else also)) - DETAILS:
        raise GNError(f"also may name {sorted(DETAILS)}, not {sorted(unknown)}.")
    most = max(1, require_count("most", most))
    # The steps of exact time differ in length, so only the clock can tell when the duration is over.
    search = Search(net, also | {"time"} if net.time_step == 0 and net.duration is not None else also)
    with rare_collections():
        try:
            search.run(most, progress)
        except ClockReadError:
            search = Search(net, also | {"time"})
            search.run(most, progress)
    return StateSpace(search)


class StateSpace:
    """What `explore` found. `len(space)` is the number of states, and `str(space)` a report.

    complete: whether every state was searched. If not, `stopped` says why, and `growing` what keeps growing.
    """

    def __init__(self, search: Search) -> None:
        self.net: Net = search.program.net
        self.complete, self.stopped = not search.stopped, search.stopped
        self.edges = len(search.targets)
        self._search, self._keys = search, list(search.numbers)
        search.numbers = {}

    def __len__(self) -> int:
        return len(self._keys)

    def __repr__(self) -> str:
        states = counted(len(self), "state")
        return f"<StateSpace of {self.net.name!r}: {states}{'' if self.complete else ', incomplete'}>"

    def __str__(self) -> str:
        from gnsim.analysis.exploring.report import report

        return "\n".join(report(self))

    @property
    def any_length(self) -> bool:
        """Whether these are all the states of runs of any length, so that the net's duration hides none."""
        return self.complete and not self._search.past_duration

    @cached_property
    def deadlocks(self) -> list[Deadlock]:
        """The deadlocks that were found, the nearest first. Those that lead into each other count as one."""
        return [Deadlock(self, number, kinds) for number, kinds in self._classes[1].items()]

    @cached_property
    def endings(self) -> list[Ending]:
        """The kinds of ending that occur. In an incomplete space their probabilities are lower bounds."""
        return endings_of(self._classes[0], self._chain)

    def probability(self, test: Test) -> float:
        """Return the probability that a run ever reaches a state for which `test(state)` holds."""
        low, high = self.bounds(test)
        if math.isnan(low):
            raise GNError(
                "There is no probability, since predicates that are only described have none. Ask for a witness."
            )
        if high - low > 1e-12:
            raise GNError(
                f"The search is incomplete, so it only shows that the probability is from {low:.6g} to {high:.6g}."
            )
        return low

    def bounds(self, test: Test) -> tuple[float, float]:
        """Return the least and the most that this probability can be, given what was searched."""
        from gnsim.analysis.exploring.markov import arrivals

        goals = np.fromiter(self._answers(test), bool, len(self))
        chances, _ = arrivals(self._chain, goals | (np.arange(len(self)) >= self._search.expanded))
        unseen = 1 - self._chain.first.sum() if self._search.expanded == 0 else 0
        return float(np.clip(chances[goals].sum(), 0, 1)), float(np.clip(chances.sum() + unseen, 0, 1))

    def witness(self, test: Test) -> Simulation | None:
        """Return a recorded run of a shortest way to a state for which `test(state)` holds; None if there is none."""
        number = next((number for number, holds in enumerate(self._answers(test)) if holds), None)
        if number is None and not self.complete:
            raise GNError(
                "No state found is such, but the search is incomplete. Let it go on, with explore(most=…)."
            )
        return None if number is None else self._replay(number)

    @cached_property
    def peaks(self) -> dict[str, int]:
        """The most tokens that each place holds."""
        return self._peaks(self._keys)

    @property
    def untaken(self) -> list[tuple[str, str]]:
        """The (input, output) of each cell that is not False, but that no token takes."""
        numbers, taken = self._search.program.numbers, self._search.cells
        cells = ((row, column) for z in self.net.transitions for row, column, _ in z.arcs())
        return [(row, column) for row, column in cells if (numbers[row], numbers[column]) not in taken]

    @cached_property
    def growing(self) -> list[str]:
        """In words, what was still growing in the last steps of an incomplete search."""
        if self.complete or not self._keys:
            return []
        search, keys = self._search, self._search.keys
        early = self._keys[: max(1, int(np.searchsorted(search.depths, 0.75 * search.depths[-1])))]
        peaks, known = self._peaks(early), 1 + max((max(key[1:], default=-1) for key in early), default=-1)
        found = [f"the tokens in {place}" for place, peak in self.peaks.items() if peak > peaks[place]]
        old, new = (
            {(n, str(v)) for t in part for n, v in t.items()}
            for part in (keys.samples[:known], keys.samples[known:])
        )
        found += [f"the values of {name}" for name in sorted({str(name) for name, _ in new - old})]
        found += [f"the tokens outside {place}" for place in sorted(search.crowded_outside)]
        return found + ["the clock, which the net reads"] * ("time" in keys.details)

    def to_networkx(self) -> "networkx.DiGraph[int]":
        """Return the graph of the states, numbered as they were found.

        Nodes have `marking`, `steps` (the fewest to get there), `ending` (a kind, or None) and `first` (the probability
        that a run begins there). Edges have `probability`, which is None if a described predicate decides.
        """
        import networkx

        graph: networkx.DiGraph[int] = networkx.DiGraph(name=self.net.name)
        search, steps = self._search, self._chain.steps.tocoo()
        for number, kind in enumerate(self._classes[0]):
            ending, first = None if kind < 0 else KINDS[kind], search.first.get(number, 0.0)
            graph.add_node(
                number, marking=self._marking(number), steps=search.depths[number], ending=ending, first=first
            )
        for source, target, chance in zip(
            steps.row.tolist(), steps.col.tolist(), steps.data.tolist(), strict=True
        ):
            graph.add_edge(source, target, probability=None if math.isnan(chance) else chance)
        return graph

    def draw(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Draw a space of up to 200 states as svg, png, pdf or dot."""
        from gnsim.view.pictures.states import draw_states

        return draw_states(self, path, overwrite)

    @cached_property
    def _chain(self) -> "Chain":
        from scipy import sparse

        from gnsim.analysis.exploring.markov import Chain

        search, size = self._search, len(self)
        ends = np.pad(search.row_ends, (0, size - search.expanded), "edge")
        steps = sparse.csr_array(
            (np.array(search.probabilities), np.array(search.targets), ends), (size, size)
        )
        first = np.zeros(size)
        first[list(search.first)] = list(search.first.values())
        end = search.program.clock.end
        return Chain(steps, first, None if end == math.inf or "time" in search.keys.details else int(end))

    @cached_property
    def _classes(self) -> tuple[Any, dict[int, frozenset[int]]]:
        """Each state's kind of ending or -1, and by its nearest state the kinds of token that wait in each deadlock."""
        from gnsim.analysis.exploring.markov import closed_classes

        search, classes = self._search, closed_classes(self._chain.steps)
        kinds = np.full(len(self), -1)
        kinds[search.past_duration] = KINDS.index("duration")
        kinds[search.expanded :] = KINDS.index("unknown")
        members: dict[int, list[int]] = {}
        for number in np.flatnonzero((classes >= 0) & (kinds < 0)).tolist():
            members.setdefault(classes[number], []).append(number)
        deadlocks = {}
        for numbers in members.values():
            waiting, lively = zip(*{search.activity[number] for number in numbers}, strict=True)
            stuck = frozenset.intersection(*waiting)
            kinds[numbers] = KINDS.index("deadlock" if stuck else "endless" if any(lively) else "rest")
            if stuck:
                deadlocks[numbers[0]] = stuck
        return kinds, deadlocks

    def _peaks(self, keys: list[tuple[int, ...]]) -> dict[str, int]:
        place_of = [token._origin.place for token in self._search.keys.samples]
        peaks = dict.fromkeys((place.name for place in self.net.places), 0)
        for places in {tuple([place_of[kind] for kind in key[1:]]) for key in keys}:
            for place, count in Counter(places).items():
                peaks[place] = max(peaks[place], count)
        return peaks

    def _run_at(self, number: int) -> Run:
        """Return a run with the tokens and the clock of a state."""
        keys, (rest, *kinds) = self._search.keys, self._keys[number]
        run = Run(self._search.program, None, None)
        run.state._now = keys.times[rest]
        for turn, kind in enumerate(kinds):
            sample = keys.samples[kind]
            token = sample._twin()
            token._turn, token._key, token._ready = turn, sample._key, run.state._now + keys.waits[kind]
            token._timeouts = sample._timeouts
            if "id" not in keys.details:
                token._identity = sample._identity.but(turn + 1, sample.name)
            run.add(token)
        return run

    def _marking(self, number: int) -> Marking:
        return as_marking(self.net, tokens_of(self._run_at(number)))

    def _answers(self, test: Test) -> Iterator[bool]:
        if not callable(test):
            raise GNError(
                f'A test is a function of the state, such as lambda state: state["L4"], not {test!r}.'
            )
        details = self._search.keys.details
        for name in sorted(DETAILS.intersection(examine(test).attributes) - details):
            if name != "fresh" or "came_from" not in details:
                raise GNError(
                    f"The test reads {name}, which the net does not, so its states do not tell it apart. "
                    f"Search with explore(net, also=[{name!r}])."
                )
        try:
            for number in range(len(self)):
                yield bool(test(self._run_at(number).state))
        except Exception as error:
            raise GNError(f"The test failed:\n  {explain(error)}") from error

    def _replay(self, number: int) -> Simulation:
        scripts, is_ending = [], self._classes[0][number] in (KINDS.index("rest"), KINDS.index("deadlock"))
        while number >= 0:
            scripts.append(self._search.scripts[number])
            number = self._search.parents[number]
        is_described = any(call.source is None for call in self._search.program.calls)
        chances, sim = Chances(), Simulation.__new__(Simulation)
        chances.follow(scripts.pop())
        sim._start(self.net, chances, True, chances.ask if is_described else None)
        while scripts:
            chances.follow(scripts.pop())
            sim.step()
        # From here on it is a run like any other.
        sim.state._rng, sim.state._ask = np.random.default_rng(0), sim.state._ask and _no
        if is_ending and sim.fork().run(at_most=1).reason == "rest":
            sim.run(at_most=1)  # makes no step, and lets the outcome tell why tokens wait
        return sim


def _no(w: object, token: object) -> bool:
    return False
