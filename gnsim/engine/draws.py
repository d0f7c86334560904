"""Noticing random draws that bypass `state.rng`. A net that makes them is not at rest, however still it looks."""

import contextlib
import pickle
import random
import types
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gnsim.net import Net, Source

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)


class Draws:
    """Python's and NumPy's global generators, and those that the net's functions refer to by name."""

    def __init__(self, net: Net) -> None:
        self._generators = list(
            _reachable_generators(
                [
                    *(w.function for w in net.simple_predicates()),
                    *(
                        function
                        for place in net.places
                        for function in (place.on_loop, place.delay)
                        if function
                    ),
                    *(source.when for source in net.tokens if isinstance(source, Source)),
                ]
            )
        )
        self._states = self._look()

    def happened(self) -> bool:
        """Whether anything was drawn since this was last asked."""
        before, self._states = self._states, self._look()
        return before != self._states

    def _look(self) -> list[object]:
        return [
            random.getstate(),
            pickle.dumps(np.random.get_state(legacy=False)),
            *map(_state, self._generators),
        ]


def _state(generator: Any) -> object:
    if isinstance(generator, random.SystemRandom):
        return object()  # it has no state to show, so it always counts as used
    if isinstance(generator, random.Random):
        return generator.getstate()
    is_legacy = isinstance(generator, np.random.RandomState)
    return pickle.dumps(generator.get_state(legacy=False) if is_legacy else generator.bit_generator.state)


def _reachable_generators(functions: Iterable[object]) -> Iterator[Any]:
    """Follow closures, defaults and globals, and the helper functions of the same module among them."""
    stack, seen = [(function, getattr(function, "__module__", None)) for function in functions], set()
    while stack:
        value, module = stack.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        referred: list[Any] = []
        if isinstance(value, _GENERATORS):
            yield value
        elif isinstance(value, types.FunctionType) and value.__module__ == module:
            referred += value.__defaults__ or ()
            referred += (value.__globals__.get(name) for name in value.__code__.co_names)
            for cell in value.__closure__ or ():
                with contextlib.suppress(ValueError):  # a variable that has no value yet
                    referred.append(cell.cell_contents)
        elif isinstance(value, types.MethodType | types.BuiltinMethodType):  # such as rng.random
            referred.append(value.__self__)
        stack += ((item, module) for item in referred)
