"""From heights to the finished picture: the columns' positions, and each arc's way through the channels."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from gnsim.view.layout.columns import LEFT, Block, Plan
from gnsim.view.layout.geometry import (
    GRID,
    PLACE_FONT,
    RADIUS,
    TRANSITION_FONT,
    TRANSITION_LABEL_RISE,
    Bar,
    Layout,
    Point,
    label_width,
)
from gnsim.view.layout.heights import Level, level_of

_MARGIN = 20
_BAR_OVERHANG = 24
_REACH = 52  # the least distance from a bar to its places
_FIRST_LOOP = 24  # from a bar to the innermost loop on its left


@dataclass
class _Bend:
    """A vertical stretch of one arc in a channel, from the height `start` to the height `end`."""

    place: str
    start: float
    end: float
    track: int = 0


class _Widths:
    """How far a block's parts stand from its bar."""

    def __init__(self, block: Block) -> None:
        def half(places: list[str] | set[str]) -> float:
            return max([RADIUS, *(label_width(place, PLACE_FONT) / 2 for place in places)])

        name = label_width(block.transition or "", TRANSITION_FONT) / 2
        unfed, outputs = half(block.unfed), half(block.outputs + block.loops)
        self.unfed = round(max(_REACH, unfed + GRID))
        self.outputs = round(max(_REACH, outputs + GRID))
        self.loops = round(self.outputs + outputs + GRID)
        nest = GRID * len(block.loops)
        self.left = round(
            max(name, _FIRST_LOOP + nest - GRID, self.unfed + unfed if block.unfed else _FIRST_LOOP - GRID)
        )
        self.right = round(max(name, self.loops + nest - GRID))


def route(plan: Plan, heights: dict[Level, int]) -> Layout:
    """Return the layout of a plan."""
    blocks = [item for item in plan.items if isinstance(item, Block)]
    widths = {block: _Widths(block) for block in blocks}
    by_column = defaultdict(list)
    for block in blocks:
        by_column[block.first].append(widths[block])
    bends, track_counts = _bends(plan, heights)

    bar_x, channel_x = {}, {}
    x = 0.0
    for column in range(-1, max(by_column, default=0) + 1):
        bar_x[column] = x + max((width.left for width in by_column[column]), default=0)
        channel_x[column] = (
            bar_x[column] + max((width.right for width in by_column[column]), default=0) + GRID + 4
        )
        x = channel_x[column] + GRID * track_counts[column]

    corners: dict[str, list[Point]] = defaultdict(list)
    for channel, bend in bends:
        x = channel_x[channel] + GRID * bend.track
        corners[bend.place] += [Point(x, bend.start), Point(x, bend.end)]

    places, bars, inputs, outputs = {}, {}, {}, {}
    for block in blocks:
        x, width = bar_x[block.first], widths[block]
        bottom = heights["bottom", block] + _BAR_OVERHANG
        if block.transition:
            bars[block.transition] = Bar(x, heights["top", block] - _BAR_OVERHANG, bottom)
        for place in block.outputs + block.loops:
            places[place] = centre = Point(x + width.outputs, heights["out", place])
            outputs[place] = [Point(x, centre.y), Point(centre.x - RADIUS, centre.y)]
        for place in block.inputs:
            if place in block.unfed:
                places[place] = Point(x - width.unfed, heights["in", place])
            if block.transition:
                inputs[place] = [*corners[place], Point(x, heights["in", place])]
        for depth, place in enumerate(reversed(block.loops)):
            nest, y = GRID * depth, places[place].y
            right, under, left = x + width.loops + nest, bottom + GRID + nest, x - _FIRST_LOOP - nest
            inputs[place] = [
                Point(right, y),
                Point(right, under),
                Point(left, under),
                Point(left, y),
                Point(x, y),
            ]
    for place, arc in inputs.items():
        arc.insert(0, Point(places[place].x + RADIUS, places[place].y))

    xs = [point.x for arc in inputs.values() for point in arc]
    xs += [
        bar_x[block.first] + reach for block in blocks for reach in (-widths[block].left, widths[block].right)
    ]
    ys = [point.y for arc in inputs.values() for point in arc]
    ys += [y for bar in bars.values() for y in (bar.top - TRANSITION_LABEL_RISE - GRID, bar.bottom)]
    ys += [centre.y + reach for centre in places.values() for reach in (-3 * GRID, RADIUS)]
    dx, dy = _MARGIN - min(xs, default=0), _MARGIN - min(ys, default=0)

    def shifted(points: list[Point]) -> tuple[Point, ...]:
        return tuple(Point(x + dx, y + dy) for x, y in points)

    return Layout(
        width=max(xs, default=0) + dx + _MARGIN,
        height=max(ys, default=0) + dy + _MARGIN,
        places={name: Point(x + dx, y + dy) for name, (x, y) in places.items()},
        bars={name: Bar(x + dx, top + dy, bottom + dy) for name, (x, top, bottom) in bars.items()},
        inputs={name: shifted(arc) for name, arc in inputs.items()},
        outputs={name: shifted(arc) for name, arc in outputs.items()},
    )


def _bends(plan: Plan, heights: dict[Level, int]) -> tuple[list[tuple[int, _Bend]], dict[int, int]]:
    """Return each arc's bends, with their channels and in its direction, and each channel's number of tracks."""
    kinds: dict[int, dict[str, list[_Bend]]] = defaultdict(lambda: defaultdict(list))
    bends = []
    for channel, start, end, places in plan.links:
        for place in places:
            bend = _Bend(place, heights[level_of(start, place)], heights[level_of(end, place)])
            if start.side == end.side:
                kinds[channel]["left turn" if start.side == LEFT else "right turn"].append(bend)
            elif bend.start != bend.end:
                kinds[channel]["down" if bend.start < bend.end else "up"].append(bend)
            else:
                continue
            bends.append((channel, bend))

    counts: dict[int, int] = defaultdict(int)
    sequels: dict[int, _Bend] = {}
    for channel, kind in kinds.items():
        # In these orders no two arcs cross unless their ends make them.
        down = sorted(kind["down"], key=lambda bend: -bend.start)
        up = sorted(kind["up"], key=lambda bend: bend.start)
        first, second = min((down, up), (up, down), key=lambda pair: len(_colliding(*pair)))
        third = []
        for bend in _colliding(first, second):
            # It would run along an arc that has not bent yet, so it stops short and finishes behind that one.
            short = bend.end + (GRID if bend.start > bend.end else -GRID) / 2
            third.append(sequels.setdefault(id(bend), _Bend(bend.place, short, bend.end)))
            bend.end = short
        left, right = (
            sorted(kind[side], key=lambda b: abs(b.start - b.end)) for side in ("left turn", "right turn")
        )
        counts[channel] = _assign_tracks([*left, *first, *second, *third, *reversed(right)])
    return [(c, part) for c, bend in bends for part in (bend, sequels.get(id(bend))) if part], counts


def _colliding(first: list[_Bend], second: list[_Bend]) -> list[_Bend]:
    starts = {bend.start for bend in second}
    return [bend for bend in first if bend.end in starts]


def _assign_tracks(bends: list[_Bend]) -> int:
    """Put each bend to the right of all earlier ones that it would touch. Return how many tracks that takes."""
    levels = sorted({level for bend in bends for level in (bend.start, bend.end)})
    number = {level: index for index, level in enumerate(levels)}
    near = {lower for upper, lower in pairwise(levels) if lower - upper < GRID}
    taken = [0] * len(levels)
    for bend in bends:
        low, high = sorted((number[bend.start], number[bend.end]))
        low -= levels[low] in near
        high += high + 1 < len(levels) and levels[high + 1] in near
        bend.track = max(taken[low : high + 1])
        taken[low : high + 1] = [bend.track + 1] * (high + 1 - low)
    return max(taken, default=0)
