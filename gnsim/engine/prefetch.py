"""Prefetching, for nets too large for the processor's cache. It has no effect but speed.

A move follows a chain of some nine pointers, and would wait for memory at each. Reading them beforehand from flat
tuples, for all of a step's places, lets those waits overlap.
"""

from typing import Final

from gnsim.engine.places import LivePlace

MANY_PLACES: Final = 2000
Footprint = tuple[object, ...]


def footprints(places: list[LivePlace]) -> list[Footprint]:
    """Return for each place what a move along its first arc reads; nothing for a net that the cache can hold."""
    return [_footprint(place, places) for place in places] if len(places) > MANY_PLACES else []


def _footprint(place: LivePlace, places: list[LivePlace]) -> Footprint:
    arcs = place.row.arcs
    if not arcs:
        return ()
    arc, target = arcs[0], places[arcs[0].target]
    queue = target.front if target.is_input else None  # an exit hands its list on, with the tokens in it
    return place.row, arcs, arc, arc.predicate, arc.origin, target.site, target.site.on_arrival, target, queue


def prefetch(awake: list[LivePlace], by_place: list[Footprint]) -> None:
    """Touch the footprints of these places."""
    for place in awake:
        for _ in by_place[place.index]:
            pass
