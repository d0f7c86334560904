"""Prefetching, for nets too large for the processor's cache. It has no effect but speed.

A move follows a chain of some nine pointers, and would wait for memory at each. Each loop here follows one link for
all the places of a step, and is so short that their waits overlap.
"""

from typing import Final

from gnsim.engine.calls import Call
from gnsim.engine.places import LivePlace
from gnsim.engine.program import Site

MANY_PLACES: Final = 2000


def prefetch(awake: list[LivePlace], places: list[LivePlace], sites: list[Site]) -> int:
    """Read what a move along each place's first arc will. The sum only keeps a compiler from dropping the reads."""
    read = 0
    for place in awake:
        row = place.row  # naming an object touches its head, and a late field its tail
        read += row.frees_room
    for place in awake:
        read += len(place.row.arcs)
    arcs = [place.row.arcs[0] for place in awake if place.row.arcs]
    for arc in arcs:
        origin, site, target = arc.origin, sites[arc.target], places[arc.target]
        read += origin.fresh + (site.keep is None) + (target.join is None) + target.in_turn
    for arc in arcs:
        test = arc.predicate
        read += isinstance(test, Call) and test.takes_state
    for arc in arcs:
        call = sites[arc.target].on_arrival
        read += len(places[arc.target].front) + (call is not None and call.takes_state)
    return read
