"""Where everything stands in the picture of a net, in GN notation.

Each transition is a block: its bar, its outputs on the right and the places that nothing feeds on the left.
`columns` puts the blocks into columns and `plans` joins them, `crossings` orders them from top to bottom,
`blocks` measures them, `heights` gives every place and arc its height, and `routing` draws the arcs through the
channels between the columns.

An open sub-net is laid out by itself, and is then one rigid block of the net round it (`scopes`). So nothing
foreign can get into its frame.
"""

import math
from collections import defaultdict
from functools import cache
from weakref import WeakKeyDictionary

from gnsim.collector import rare_collections
from gnsim.errors import GNError
from gnsim.net import Net
from gnsim.text import natural_order
from gnsim.view.layout.blocks import Setting, Shape
from gnsim.view.layout.columns import Columns, candidate_columns
from gnsim.view.layout.crossings import WORK, arrange
from gnsim.view.layout.geometry import GRID, Bar, Frame, Layout, Point, Text
from gnsim.view.layout.heights import assign_heights
from gnsim.view.layout.look import PLAIN, SCREEN, Look, Style
from gnsim.view.layout.plans import Plan, Ports, make_plan
from gnsim.view.layout.routing import route
from gnsim.view.layout.scopes import Scope, nest
from gnsim.view.layout.slots import Slot, empty_slots

__all__ = ["PLAIN", "SCREEN", "Bar", "Frame", "Layout", "Look", "Point", "Slot", "Style", "Text"]
__all__ += ["MOST_PLACES", "TooLargeError", "check_look", "lay_out"]

MOST_PLACES = 2_000
_WORTH_WRAPPING = 1.3  # how much larger wrapping must let a picture be, unless it makes it fit
_FEW_UNITS = 200  # with more, the first guess at wrapping is close enough
_BESIDE_A_FRAME = 240  # room for the places on its two sides

_layouts: WeakKeyDictionary[Net, dict[tuple[Look, Style], Layout]] = WeakKeyDictionary()


class TooLargeError(GNError):
    """A net has more places than can be drawn."""


def lay_out(net: Net, look: Look = PLAIN, style: Style = SCREEN) -> Layout:
    """Return the net's layout. It is made once, and is the same each time."""
    known = _layouts.setdefault(net, {})
    if (look, style) not in known:
        with rare_collections():
            known[look, style] = _Maker(net, look, style).whole(net)
    return known[look, style]


def check_look(net: Net, look: Look) -> None:
    """Refuse the names in a look that the net lacks, without the work of a layout."""
    nest(net, look)
    empty_slots(net, look, SCREEN)


class _Maker:
    def __init__(self, net: Net, look: Look, style: Style) -> None:
        self.scopes, self.style = nest(net, look), style
        if (count := sum(len(scope.places) for scope in self.scopes.values())) > MOST_PLACES:
            way_out = "Fold its sub-nets, or draw" if len(self.scopes) > 1 else "Draw"
            raise TooLargeError(
                f"The net {net.name!r} has {count:,} places, and at most {MOST_PLACES:,} can be drawn. "
                f"{way_out} a smaller instance of it."
            )
        self.slots = empty_slots(net, look, style)
        self.captions = style.captions if look.captions is None else look.captions
        self.units = sum(len(scope.units) for scope in self.scopes.values())
        self.layout = cache(self._scope)

    def whole(self, net: Net) -> Layout:
        layout = self.layout(self.scopes[""], Ports())
        told: dict[str, str] = defaultdict(str)
        for text in layout.texts:
            told[text.owner] += " " + text.text if text.kind in ("caption", "title") else ""
        units = [unit for scope in self.scopes.values() for unit in scope.units.values()]
        untold = [
            (u.name, u.description) for u in units if " ".join(u.description.split()) not in told[u.name]
        ]
        places = [
            (p.name, p.description) for p in net.places if p.description.strip() and p.name in layout.places
        ]
        layout.legend = untold + sorted(places, key=lambda entry: natural_order(entry[0]))
        return layout

    def _scope(self, scope: Scope, ports: Ports) -> Layout:
        plan = self._arranged(
            scope, [make_plan(scope, c, ports, len(c) + 1) for c in candidate_columns(scope)]
        )
        straight = self._drawn(scope, plan)
        if scope.columns and not self.style.wraps_given_columns:
            return straight
        columns = {block.unit.name: block.first for block in plan.blocks if block.unit}
        return self._wrapped_if_long(scope, ports, columns, straight)

    def _arranged(self, scope: Scope, plans: list[Plan]) -> Plan:
        allowance = WORK * len(scope.units) // max(1, self.units)
        return arrange(plans, allowance, lambda plan: self._drawn(scope, plan).untidiness())

    def _wrapped_if_long(self, scope: Scope, ports: Ports, columns: Columns, straight: Layout) -> Layout:
        depth = bool(scope.name) + scope.name.count("/")
        width, height = max(self.style.room[0] - depth * _BESIDE_A_FRAME, 400), self.style.room[1]

        def fit(across: float, down: float) -> float:
            return min(1, width / (across or 1), height / (down or 1))

        if fit(straight.width, straight.height) >= self.style.least_fit:
            return straight
        count = max(columns.values(), default=0) + 1
        guesses = {
            per_row: fit(straight.width * per_row / count, straight.height * math.ceil(count / per_row))
            for per_row in (math.ceil(count / rows) for rows in range(2, count + 1))
        }
        best, to_beat = straight, min(0.999, fit(straight.width, straight.height) * _WORTH_WRAPPING)
        for per_row in sorted(guesses, key=lambda per_row: -guesses[per_row])[
            : 3 if len(columns) <= _FEW_UNITS else 1
        ]:
            if guesses[per_row] > to_beat:
                layout = self._drawn(
                    scope, self._arranged(scope, [make_plan(scope, columns, ports, per_row)])
                )
                if fit(layout.width, layout.height) > to_beat:
                    best, to_beat = layout, fit(layout.width, layout.height)
        return best

    def _drawn(self, scope: Scope, plan: Plan) -> Layout:
        onward = {place for unit in scope.units.values() for place in unit.inputs}
        setting = Setting(scope.name, set(scope.places), onward, self.slots, self.style, self.captions)
        shapes = {}
        for block in plan.blocks:
            inner = block.unit.inner if block.unit else None
            inside = self.layout(inner, Ports(tuple(block.inputs), tuple(block.outputs))) if inner else None
            shapes[block] = Shape(block, setting, inside)
        margin, header = (GRID, 2 * GRID) if scope.name else (self.style.margin, 0)
        heights = assign_heights(plan, shapes, self.style.room[1])
        return route(plan, shapes, heights, self.style.gap, margin, header)
