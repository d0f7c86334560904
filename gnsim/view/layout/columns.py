"""Putting the transitions into columns, and the arcs between them into channels and lanes."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from gnsim.net import Net

LEFT, RIGHT = 0, 1  # the sides of a channel. Channel c lies between the columns c and c + 1.
_FEW_TRANSITIONS = 5  # so few look best in one row, as papers draw them
_ROW_WORTH_TRYING = 12


@dataclass(eq=False)
class Block:
    """A transition with its places, or without a `transition`, a place that no matrix names."""

    transition: str | None
    first: int  # its column
    inputs: list[str]  # from top to bottom, without the loops
    outputs: list[str]
    loops: list[str]
    unfed: set[str]

    @property
    def last(self) -> int:
        """A block fills one column."""
        return self.first


@dataclass(eq=False)
class Lane:
    """Parallel arcs that pass the columns `first` to `last`, for these places from top to bottom."""

    first: int
    last: int
    places: list[str]
    backward: bool


class End(NamedTuple):
    """Where a link meets a side of its channel."""

    side: int
    item: Block | Lane


class Link(NamedTuple):
    """The stretch of some parallel arcs within one channel. Both ends on one side make a U-turn."""

    channel: int
    start: End
    end: End
    places: list[str]


@dataclass
class Plan:
    """Blocks and lanes in one order from top to bottom, which holds in every column, and their links."""

    items: list[Block | Lane] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


def candidate_plans(net: Net) -> list[Plan]:
    """Return the ways to fill the columns that are worth comparing, best-looking first."""
    import networkx

    bundles: dict[tuple[str, str], list[str]] = defaultdict(list)
    for z in net.transitions:
        for place in z.outputs:
            if (consumer := net.consumer(place)) and consumer is not z:
                bundles[z.name, consumer.name].append(place)
    written = {z.name: index for index, z in enumerate(net.transitions)}
    graph: networkx.DiGraph[str] = networkx.DiGraph()
    graph.add_nodes_from(written)
    graph.add_edges_from(bundles)

    # Arcs run backward only within a cycle. There the transitions go as written, or as tokens reach them.
    cycles = networkx.condensation(graph)
    members = {node: sorted(cycles.nodes[node]["members"], key=written.__getitem__) for node in cycles}
    groups = [
        members[n]
        for n in networkx.lexicographical_topological_sort(cycles, lambda n: written[members[n][0]])
    ]
    as_written = [z for group in groups for z in group]
    as_reached: list[str] = []
    for group in groups:
        inside = set(group)
        entry = next((z for z in group if not inside.issuperset(graph.pred[z])), group[0])
        cycle = networkx.DiGraph([(z, after) for z in group for after in graph[z] if after in inside])
        as_reached += [entry, *(z for _, z in networkx.bfs_edges(cycle, entry))] if len(group) > 1 else group

    orders = (as_written, as_reached)
    packed = [_packed(order, list(bundles)) for order in orders]
    packed.sort(key=lambda column: sum(abs(column[a] + 1 - column[b]) for a, b in bundles))
    rows = [
        {z: index for index, z in enumerate(order)} for order in orders if len(order) <= _ROW_WORTH_TRYING
    ]
    choices = (
        rows + packed if len(written) <= _FEW_TRANSITIONS and len(groups) < len(written) else packed + rows
    )
    return [
        _plan(net, column, bundles) for index, column in enumerate(choices) if column not in choices[:index]
    ]


def _packed(order: list[str], arcs: list[tuple[str, str]]) -> dict[str, int]:
    """Return each transition's column: as far left as the arcs allow, but not far from what it feeds."""
    position = {z: index for index, z in enumerate(order)}
    before, after = defaultdict(list), defaultdict(list)
    for arc in arcs:
        earlier, later = sorted(arc, key=position.__getitem__)
        before[later].append(earlier)
        after[earlier].append(later)
    column: dict[str, int] = {}
    for z in order:
        column[z] = max((column[other] + 1 for other in before[z]), default=0)
    for z in reversed(order):
        if len(after[z]) > len(before[z]):
            column[z] = min(column[other] for other in after[z]) - 1
    return column


def _plan(net: Net, column: dict[str, int], bundles: dict[tuple[str, str], list[str]]) -> Plan:
    blocks = {}
    for z in net.transitions:
        loops = [place for place in z.outputs if net.consumer(place) is z]
        inputs = [place for place in z.inputs if net.producer(place) is not z]
        outputs = [place for place in z.outputs if net.consumer(place) is not z]
        unfed = {place for place in inputs if not net.producer(place)}
        blocks[z.name] = Block(z.name, column[z.name], inputs, outputs, loops, unfed)
    lone = [p.name for p in net.places if not net.producer(p.name) and not net.consumer(p.name)]

    links, lanes = [], []
    for (producer, consumer), places in bundles.items():
        source, target = blocks[producer], blocks[consumer]
        leaving, entering = End(LEFT, source), End(RIGHT, target)
        if target.first == source.first + 1:
            links.append(Link(source.first, leaving, entering, places))
            continue
        backward = target.first <= source.first
        if backward:
            lane = Lane(target.first, source.first, places[::-1], backward)
        else:
            lane = Lane(source.first + 1, target.first - 1, places, backward)
        lanes.append(lane)
        links.append(Link(source.first, leaving, End(LEFT if backward else RIGHT, lane), places))
        links.append(Link(target.first - 1, End(RIGHT if backward else LEFT, lane), entering, places))

    # Arcs that skip ahead pass above and feedback passes below, each nested by length.
    lanes.sort(key=lambda lane: lane.last - lane.first)
    above = [lane for lane in reversed(lanes) if not lane.backward]
    below = [lane for lane in lanes if lane.backward]
    apart = [Block(None, 0, [place], [], [], {place}) for place in lone]
    return Plan([*above, *blocks.values(), *below, *apart], links)
