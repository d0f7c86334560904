"""What the checks share: where tokens could get, and the form of a finding."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from gnsim.net import Net, Source


class Finding(NamedTuple):
    """Something that `check` found. An "error" is surely wrong; a "warning" may be meant."""

    severity: Literal["error", "warning"]
    part: str
    reason: str
    fix: str

    def __str__(self) -> str:
        return f"{self.severity}: {self.part}: {self.reason} {self.fix}"


class Flow:
    """Where tokens could get if every predicate were sometimes true."""

    def __init__(self, net: Net) -> None:
        self.net = net
        self.graph = net.to_networkx()
        self.graph.remove_edges_from(
            [
                (source, target)
                for source, target, arc in self.graph.edges(data=True)
                if arc["capacity"] == 0 or (net.place(target).capacity == 0 and source != target)
            ]
        )
        for transition in net.transitions:
            for place in transition.inputs if transition.split is False else ():
                self._drop_columns_never_asked(place)
        self.supply: Counter[str] = Counter()  # how many tokens enter each place; 2 for no limit
        for token in net.tokens:
            made = 1 if not isinstance(token, Source) else 2 if token.limit is None else token.limit
            self.supply[token.place] += made
        # The places into which one source puts token after token.
        self.streams = {token.place for token in net.tokens if isinstance(token, Source) and token.limit != 1}
        self.reached: set[str] = set()
        self.able: set[str] = set()  # the transitions whose condition can hold
        waiting = [place for place, made in self.supply.items() if made]
        while waiting:  # not a plain search of the graph, because a condition may need two ways to meet
            place = waiting.pop()
            if place in self.reached:
                continue
            self.reached.add(place)
            if (z := net.consumer(place)) is None:
                continue
            if z.name in self.able:
                waiting += self.graph[place]
            elif z.condition is None or z.condition.holds(self.reached.__contains__):
                self.able.add(z.name)
                waiting += (after for row in z.inputs if row in self.reached for after in self.graph[row])

    @cached_property
    def cycles(self) -> dict[str, int]:
        """A number for each place, the same for those that lie on a cycle together."""
        import networkx

        groups = networkx.strongly_connected_components(self.graph)
        return {place: number for number, group in enumerate(groups) for place in group}

    @cached_property
    def crowded(self) -> set[str]:
        """The places that more than one token can reach."""
        return {place for place, tokens in self.visitors.items() if len(tokens) > 1}

    @cached_property
    def visitors(self) -> dict[str, set[object]]:
        """For each place, labels for up to two different tokens that can reach it."""
        entering = {place: {(place, n) for n in range(min(2, made))} for place, made in self.supply.items()}
        return self.spread(entering, by_splitting=True)

    def spread(self, entering: Mapping[str, Iterable[object]], by_splitting: bool) -> dict[str, set[object]]:
        """Return for each place up to two of the labels that flow to it. Splits may make new ones."""
        import networkx

        graph = networkx.DiGraph(self.graph.subgraph(self.reached))
        cycles = networkx.condensation(graph)
        labels: dict[str, set[object]] = {}
        for node in networkx.topological_sort(cycles):
            members = cycles.nodes[node]["members"]
            found = {label for place in members for label in entering.get(place, ())}
            for before, place in graph.in_edges(members):
                if by_splitting and self._splits(before):  # within a cycle it does so again and again
                    found.update((before, place, n) for n in range(len(labels.get(before, (0, 1)))))
                else:
                    found.update(labels.get(before, ()))
            labels.update((place, set(islice(found, 2))) for place in members)
        return labels

    def _splits(self, place: str) -> bool:
        z = self.net.consumer(place)
        return z is not None and bool(z.split) and len(self.graph[place]) > 1

    def _drop_columns_never_asked(self, place: str) -> None:
        """With split=False, no token gets past a True column that cannot close."""
        row = self.graph[place]
        columns = sorted(row, key=lambda column: -self.net.place(column).priority)
        for index, column in enumerate(columns):
            has_room = column == place or self.net.place(column).capacity is None
            if row[column]["predicate"] is True and row[column]["capacity"] is None and has_room:
                self.graph.remove_edges_from([(place, later) for later in columns[index + 1 :]])
                return

    def holds_for_ever(self, place: str) -> bool:
        """Whether a token in this place always loops, whatever else it does."""
        z, row = self.net.consumer(place), self.graph[place]
        if z is None or place not in row or row[place]["predicate"] is not True:
            return False
        return bool(z.split) or len(row) == 1
