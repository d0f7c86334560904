"""What the checks share: where tokens could get, and the form of a finding."""

from collections import Counter
from functools import cached_property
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
        self.supply: Counter[str] = Counter()  # how many tokens enter each place: 0, 1, or 2 for more
        for token in net.tokens:
            made = 1 if not isinstance(token, Source) else 2 if token.limit is None else token.limit
            self.supply[token.place] += made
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
        import networkx

        graph = self.graph.subgraph(self.reached)
        condensed = networkx.condensation(networkx.DiGraph(graph))
        counts: dict[int, int] = {}
        for node in networkx.topological_sort(condensed):
            members = condensed.nodes[node]["members"]
            splitting = any(self._splits_in(place, members) for place in members)
            arriving = sum(self.supply[place] for place in members) + sum(
                counts[n] for n in condensed.pred[node]
            )
            counts[node] = 2 if splitting else min(2, arriving)
        return {
            place for node, count in counts.items() if count > 1 for place in condensed.nodes[node]["members"]
        }

    def _splits_in(self, place: str, cycle: set[str]) -> bool:
        """Whether a token can split here with a part going round again, and so make any number of tokens."""
        z = self.net.consumer(place)
        targets = self.graph[place]
        return z is not None and bool(z.split) and len(targets) > 1 and any(t in cycle for t in targets)

    def holds_for_ever(self, place: str) -> bool:
        """Whether a token in this place always loops, whatever else it does."""
        z, row = self.net.consumer(place), self.graph[place]
        if z is None or place not in row or row[place]["predicate"] is not True:
            return False
        return bool(z.split) or len(row) == 1
