"""What functions see of a run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from gnsim.engine.clock import Clock
from gnsim.engine.tokens import LiveToken
from gnsim.errors import UnknownNameError, did_you_mean
from gnsim.net.functions import Function, arity

if TYPE_CHECKING:
    from gnsim.engine.places import LivePlace


class Tokens(Sequence[LiveToken]):
    """The tokens of a place, read-only, in the order in which they would be tried. It equals a list of them."""

    __slots__ = ("_held",)

    def __init__(self, held: "LivePlace | tuple[LiveToken, ...]") -> None:
        self._held = held

    def __len__(self) -> int:
        return len(self._held)

    def __iter__(self) -> Iterator[LiveToken]:
        return iter(self._held)

    @overload
    def __getitem__(self, index: int) -> LiveToken: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[LiveToken]: ...
    def __getitem__(self, index: int | slice) -> LiveToken | Sequence[LiveToken]:
        if isinstance(index, slice):
            return Tokens(tuple(self)[index])
        try:
            return self._held[index]
        except IndexError:
            raise IndexError(f"there is no token [{index}]: the place holds {len(self)}") from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


class State:
    """The marking, the clock and the random generator of a run, as its functions see them.

    `state["L4"]` is the tokens in that place. Within a step it shows them as they were when the step began.
    """

    __slots__ = ("_abandoned", "_clock", "_places", "_rng", "_steps", "_volatile")

    def __init__(self, clock: Clock, seed: int) -> None:
        self._clock = clock
        self._rng = np.random.default_rng(seed)
        self._places: Mapping[str, LivePlace] = {}
        self._steps = 0
        self._abandoned = 0  # added to _steps, it gives each attempt at a step a number of its own
        self._volatile = False  # something was read that may differ next step, so the net is not at rest

    def __getitem__(self, place: str) -> Tokens:
        try:
            return Tokens(self._places[place])
        except KeyError:
            raise UnknownNameError(
                f"The net has no place {place!r}.{did_you_mean(place, self._places)}"
            ) from None

    @property
    def time(self) -> float:
        """The model time."""
        self._volatile = True
        return self._clock.time(self._steps)

    @property
    def rng(self) -> np.random.Generator:
        """The run's own seeded random generator."""
        self._volatile = True
        return self._rng


def bind(function: Function, state: State) -> Callable[[Any], Any]:
    """Return the function as one of a single argument, passing it `state` if it has a second required one."""
    return function if arity(function)[0] < 2 else lambda subject: function(subject, state)
