"""The measures of the notation, in points, and the finished layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gnsim.text import pretty, text_width

GRID = 12  # all heights are multiples of it, so horizontal lines either coincide or keep clear
RADIUS = 14
TRIANGLE_WIDTH, TRIANGLE_HEIGHT = 18, 15
PLACE_FONT, TRANSITION_FONT = 13, 17
PLACE_LABEL_RISE = 24  # from a place's centre to its label's
TRANSITION_LABEL_RISE = 27  # from the top of a bar to its label's centre
_LONGEST_LABEL = 48


class Point(NamedTuple):
    """A position. y grows downward."""

    x: float
    y: float


class Bar(NamedTuple):
    """A transition's vertical line. Its triangle stands on `top`."""

    x: float
    top: float
    bottom: float


@dataclass(frozen=True)
class Layout:
    """The picture of a net, in points from its top left corner.

    inputs: for each place that feeds a transition, the corners of its arc, from its rim to the bar.
    outputs: for each place that a transition feeds, its arc, from the bar to its rim.
    """

    width: float
    height: float
    places: Mapping[str, Point]
    bars: Mapping[str, Bar]
    inputs: Mapping[str, tuple[Point, ...]]
    outputs: Mapping[str, tuple[Point, ...]]


def label(name: str) -> str:
    """Return what the picture prints for a name. A very long one loses its middle."""
    text, half = pretty(name), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"


def label_width(name: str, size: float) -> float:
    """Return the room that a name needs."""
    return text_width(label(name), size)
