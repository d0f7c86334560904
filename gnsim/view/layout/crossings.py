"""Ordering blocks and lanes from top to bottom so that few arcs cross.

Seen as chords of a circle around their channel, two links cross just when their ends interleave, and that
flips whenever two of their ends on one side swap places. So the search can lift out one item, slide it past
all that it meets, and put it back where fewest arcs cross ("sifting"). The fewest possible is NP-hard to find:
the search stops at none, or when its fixed allowance of work is spent.
"""

import random
from collections import defaultdict
from itertools import combinations, product

from gnsim.net import Net
from gnsim.view.layout.columns import LEFT, RIGHT, Block, End, Lane, Plan, candidate_plans

_WORK = 3_000_000  # flips for each net; counting these, not seconds, makes the picture the same everywhere
_MOST_PAIRS = 400_000
_FRUITLESS_SHAKES = 120

_Chord = tuple[tuple[int, int], tuple[int, int], int]  # two (side, item) and the number of arcs


def arrange(net: Net) -> Plan:
    """Return the plan with the fewest crossings found, with each block's inputs and outputs in order."""
    candidates = candidate_plans(net)
    if len(net.transitions) > 60:
        del candidates[1:]
    best, fewest = candidates[0], None
    for plan in candidates:
        count = _untangle(plan, _WORK // len(candidates))
        if fewest is None or count < fewest:
            best, fewest = plan, count
        if fewest == 0:
            break
    _order_ports(best)
    return best


class _Order:
    """The heights of the items, and which pairs of chords cross."""

    def __init__(self, count: int, pairs: list[tuple[_Chord, _Chord]]) -> None:
        self.height = [float(item) for item in range(count)]
        self.flips: list[dict[int, list[int]]] = [defaultdict(list) for _ in range(count)]
        self.gain: list[int] = []  # for each pair, what flipping it adds to `crossings`
        self.crossings = self.work = 0
        for pair, (one, other) in enumerate(pairs):
            crossed = False
            for (side, a), (other_side, b) in product(one[:2], other[:2]):
                if side != other_side:
                    crossed ^= side == LEFT
                else:
                    crossed ^= (a < b) == (side == LEFT)  # the circle runs down the left and up the right
                    self.flips[a][b].append(pair)
                    self.flips[b][a].append(pair)
            weight = one[2] * other[2]
            self.gain.append(-weight if crossed else weight)
            self.crossings += weight * crossed

    def move(self, item: int, to: float) -> None:
        """Give an item another height."""
        low, high = sorted((self.height[item], to))
        for other, pairs in self.flips[item].items():
            if low < self.height[other] < high:
                self._flip(pairs)
        self.height[item] = to

    def sift(self, item: int, rng: random.Random | None) -> None:
        """Move an item to its best height. Among equals it stays or, given `rng`, wanders."""
        flips, height = self.flips[item], self.height
        others = sorted(flips, key=height.__getitem__)
        if not others:
            return
        home = height[item]
        edges = [height[others[0]] - 1, *(height[other] for other in others), height[others[-1]] + 1]
        self.move(item, edges[0])
        counts = [self.crossings]
        for other in others:
            self._flip(flips[other])
            counts.append(self.crossings)
        height[item] = edges[-1]
        fewest = min(counts)
        gaps = [gap for gap, count in enumerate(counts) if count == fewest]
        present = sum(height[other] < home for other in others)
        gap = rng.choice(gaps) if rng else min(gaps, key=lambda gap: abs(gap - present))
        # An irregular fraction, so that no two items come to share a height.
        self.move(
            item, home if gap == present else edges[gap] + (edges[gap + 1] - edges[gap]) * _fraction(item)
        )

    def settle(self, rng: random.Random | None, allowance: int) -> None:
        """Sift all items until that no longer helps."""
        while self.crossings and self.work < allowance:
            before = self.crossings
            for item in range(len(self.height)):
                self.sift(item, rng)
            for position, item in enumerate(self.from_top()):
                self.height[item] = position
            if self.crossings == before:
                break

    def from_top(self) -> list[int]:
        """Return the items in order."""
        return sorted(range(len(self.height)), key=self.height.__getitem__)

    def _flip(self, pairs: list[int]) -> None:
        gain = self.gain
        for pair in pairs:
            self.crossings += gain[pair]
            gain[pair] = -gain[pair]
        self.work += len(pairs) + 2


def _fraction(item: int) -> float:
    return 0.4 + 0.2 * ((item + 1) * 0.6180339887498949 % 1)


def _untangle(plan: Plan, allowance: int) -> int:
    """Reorder the plan's items, and return how many crossings are left."""
    plan.items = _by_descent(plan)
    order = _Order(len(plan.items), _pairs(plan))
    order.settle(None, allowance)
    fewest, best = order.crossings, order.from_top()
    rng = random.Random(0)
    fruitless = 0
    while fewest and order.work < allowance and fruitless < _FRUITLESS_SHAKES:
        # Shake a few items, and now and then all, out of the local optimum.
        count = len(best)
        for item in rng.sample(range(count), count if fruitless % 10 == 9 else min(count, 1 + fruitless % 4)):
            order.move(item, rng.uniform(-1, count))
        order.settle(rng, allowance)
        fruitless += 1
        if order.crossings < fewest:
            fewest, best, fruitless = order.crossings, order.from_top(), 0
    plan.items = [plan.items[item] for item in best]
    return fewest


def _by_descent(plan: Plan) -> list[Block | Lane]:
    """Return the items with the blocks in depth-first order, which keeps each branch of the net together."""
    neighbours = defaultdict(list)
    for link in plan.links:
        if link.start.side != link.end.side:
            neighbours[link.start.item].append(link.end.item)
            neighbours[link.end.item].append(link.start.item)
    seen: dict[Block | Lane, None] = {}
    stack: list[Block | Lane] = [item for item in reversed(plan.items) if isinstance(item, Block)]
    while stack:
        if (item := stack.pop()) not in seen:
            seen[item] = None
            stack += reversed(neighbours[item])
    blocks = (item for item in seen if isinstance(item, Block))
    return [next(blocks) if isinstance(item, Block) else item for item in plan.items]


def _pairs(plan: Plan) -> list[tuple[_Chord, _Chord]]:
    """Return the pairs of chords that could cross, or none if they are too many to search."""
    number = {item: index for index, item in enumerate(plan.items)}
    links: dict[int, list[_Chord]] = defaultdict(list)
    passing: dict[int, list[_Chord]] = defaultdict(list)
    for channel, start, end, places in plan.links:
        links[channel].append(((start.side, number[start.item]), (end.side, number[end.item]), len(places)))
    for lane in plan.items:
        if isinstance(lane, Lane):
            for channel in range(lane.first, lane.last):
                passing[channel].append(((LEFT, number[lane]), (RIGHT, number[lane]), len(lane.places)))
    if sum(len(chords) * (len(chords) / 2 + len(passing[c])) for c, chords in links.items()) > _MOST_PAIRS:
        return []
    return [
        (one, other)
        for channel, chords in links.items()
        for one, other in (*combinations(chords, 2), *product(chords, passing[channel]))
        if one[0] not in other[:2] and one[1] not in other[:2]  # the order of a block's ports untangles these
    ]


def _order_ports(plan: Plan) -> None:
    """Sort each block's inputs and outputs so that its own arcs do not cross."""
    height = {item: index for index, item in enumerate(plan.items)}
    keys: dict[End, dict[str, tuple[int, int, int]]] = defaultdict(dict)
    for link in plan.links:
        for near, far in ((link.start, link.end), (link.end, link.start)):
            for index, place in enumerate(far.item.places if isinstance(far.item, Lane) else link.places):
                if far.side != near.side:
                    keys[near][place] = (1, height[far.item], index)
                else:  # U-turns upward come first and those downward last, each nested
                    keys[near][place] = (
                        2 * (height[far.item] > height[near.item]),
                        -height[far.item],
                        -index,
                    )
    for block in plan.items:
        if isinstance(block, Block):
            block.inputs = _sorted_ports(block.inputs, keys[End(RIGHT, block)])
            block.outputs = _sorted_ports(block.outputs, keys[End(LEFT, block)])


def _sorted_ports(written: list[str], keys: dict[str, tuple[int, int, int]]) -> list[str]:
    """Sort the places that have links. The others keep their positions as written."""
    linked = iter(sorted(keys, key=keys.__getitem__))
    return [next(linked) if place in keys else place for place in written]
