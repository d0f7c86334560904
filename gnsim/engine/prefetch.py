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
    arcs = [place.row.arcs[0] for place in awake if place.row.arcs]
    for arc in arcs:
        site, target = sites[arc.target], places[arc.target]  # naming an object touches its head
        read += (site.keep is None) + (target.join is None) + target.in_turn
    for arc in arcs:
        origin, test, target = arc.origin, arc.predicate, places[arc.target]
        row = target.row  # for the next step
        read += origin.fresh + (isinstance(test, Call) and test.takes_state) + row.frees_room
    for arc in arcs:
        call, target = sites[arc.target].on_arrival, places[arc.target]
        read += len(target.front) + len(target.row.arcs) + (call is not None and call.takes_state)
    return read
