"""Where everything stands in the picture of a net, in GN notation.

Each transition is a block: its bar, its outputs on the right and the places that nothing feeds on the left.
`columns` puts the blocks into columns, `crossings` orders them from top to bottom, `heights` gives every place
and arc its height, and `routing` draws the arcs through the channels between the columns.
"""

from weakref import WeakKeyDictionary

from gnsim.errors import GNError
from gnsim.net import Net
from gnsim.view.layout.crossings import arrange
from gnsim.view.layout.geometry import Bar, Layout, Point
from gnsim.view.layout.heights import assign_heights
from gnsim.view.layout.routing import route

__all__ = ["Bar", "Layout", "Point", "lay_out"]

MOST_PLACES = 2_000

_layouts: WeakKeyDictionary[Net, Layout] = WeakKeyDictionary()


def lay_out(net: Net) -> Layout:
    """Return the net's layout. It is made once, and is the same each time."""
    if len(net.places) > MOST_PLACES:
        raise GNError(
            f"The net {net.name!r} has {len(net.places):,} places, and at most {MOST_PLACES:,} can be drawn. "
            "Draw a smaller instance of it."
        )
    if net not in _layouts:
        plan = arrange(net)
        _layouts[net] = route(plan, assign_heights(plan))
    return _layouts[net]
