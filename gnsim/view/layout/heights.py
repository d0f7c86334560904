"""The height of every place, port and lane: as straight and as tight as their order allows.

It is a linear program whose constraints are differences, so its solution falls on the grid by itself.
"""

from collections import defaultdict
from collections.abc import Hashable
from itertools import pairwise
from typing import Any

from gnsim.view.layout.columns import LEFT, Block, End, Lane, Plan
from gnsim.view.layout.geometry import GRID

# The unknowns are ("out", place) for a place beside the bar that feeds it, ("in", place) for where its arc meets
# the next bar, ("lane", place), and ("top", block) and ("bottom", block) for a block's first and last port.
Level = tuple[str, Hashable]

# In units of the grid.
_PLACE_PITCH = 4
_UNDER_ARC = 3  # from an arc down to a place, whose label stands between
_ARC_PITCH = 2
_HEAD = 6  # above a block's first port: the triangle and the name


def level_of(end: End, place: str) -> Level:
    """Return the unknown for the height at which a place's arc meets one side of a channel."""
    return ("lane" if isinstance(end.item, Lane) else "out" if end.side == LEFT else "in", place)


class _Program:
    def __init__(self) -> None:
        self.index: dict[Level, int] = defaultdict(lambda: len(self.index))
        self.gaps: dict[tuple[int, int], int] = {}
        self.costs: dict[int, float] = defaultdict(float)

    def keep_apart(self, upper: Level, lower: Level, gap: int) -> None:
        pair = self.index[upper], self.index[lower]
        self.gaps[pair] = max(gap, self.gaps.get(pair, 0))

    def shrink(self, upper: Level, lower: Level, weight: float) -> None:
        self.costs[self.index[lower]] += weight
        self.costs[self.index[upper]] -= weight

    def align(self, one: Level, other: Level, weight: float) -> None:
        # |a − b| is the least of (a − c) + (b − c) for c above both.
        above = ("above", (one, other))
        for level in (one, other):
            self.keep_apart(above, level, 0)
            self.shrink(above, level, weight)

    def solve(self) -> dict[Level, int]:
        from scipy.optimize import linprog
        from scipy.sparse import coo_array

        rows = [row for row in range(len(self.gaps)) for _ in range(2)]
        columns = [column for pair in self.gaps for column in pair]
        matrix: Any = coo_array(
            ([1.0, -1.0] * len(self.gaps), (rows, columns)), shape=(len(self.gaps), len(self.index))
        )
        costs = [self.costs[column] + 1e-4 for column in range(len(self.index))]  # what is free floats up
        result = linprog(costs, A_ub=matrix, b_ub=[-gap for gap in self.gaps.values()], method="highs-ds")
        assert result.x is not None, result.message
        return {level: GRID * round(result.x[column]) for level, column in self.index.items()}


def assign_heights(plan: Plan) -> dict[Level, int]:
    """Return the height of each level, in points."""
    program = _Program()
    ceiling, floor = ("ceiling", None), ("floor", None)
    program.keep_apart(ceiling, floor, 0)
    program.shrink(ceiling, floor, 1.5)
    lowest: dict[
        int, tuple[Level, int]
    ] = {}  # in each column so far, and how far its drawing reaches below it
    for item in plan.items:
        if isinstance(item, Lane):
            levels: list[Level] = [("lane", place) for place in item.places]
            for upper, lower in pairwise(levels):
                program.keep_apart(upper, lower, 1)
                program.shrink(upper, lower, 1)
            top, bottom, head, foot = levels[0], levels[-1], 1, 1
        else:
            _add_block(program, item)
            top, bottom = ("top", item), ("bottom", item)
            head, foot = _HEAD if item.transition else _UNDER_ARC, 3 + len(item.loops)
        for upper, reach in dict.fromkeys(
            lowest.get(c, (ceiling, 0)) for c in range(item.first, item.last + 1)
        ):
            program.keep_apart(upper, top, reach + head)
        lowest.update(dict.fromkeys(range(item.first, item.last + 1), (bottom, foot)))
        program.keep_apart(bottom, floor, foot)
    for link in plan.links:
        weight = 1.1 if link.start.side != link.end.side else 0.05
        for place in link.places:
            program.align(level_of(link.start, place), level_of(link.end, place), weight)
    return program.solve()


def _add_block(program: _Program, block: Block) -> None:
    top, bottom = ("top", block), ("bottom", block)
    loops: list[Level] = [("out", place) for place in block.loops]
    right: list[Level] = [*(("out", place) for place in block.outputs), *loops]
    left: list[Level] = [*(("in", place) for place in block.inputs), *loops[:1]]
    for upper, lower in pairwise(right):
        program.keep_apart(upper, lower, _PLACE_PITCH)
    for upper, lower in pairwise(left):
        under_place = _PLACE_PITCH if upper[1] in block.unfed else _UNDER_ARC
        program.keep_apart(upper, lower, under_place if lower[1] in block.unfed else _ARC_PITCH)
    for side in filter(None, (left, right)):
        program.keep_apart(top, side[0], 0)
        program.keep_apart(side[-1], bottom, 0)
    program.shrink(top, bottom, 1)
    if block.inputs and block.outputs:
        program.align(left[0], right[0], 0.2)
