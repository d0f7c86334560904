"""Characteristics that nothing can change in place, so that tokens and records may share them.

A value is frozen once, when it is put on a token. What cannot be frozen is sealed, and copied for each reader.
"""

import copy
import dataclasses
import datetime
import decimal
import enum
import fractions
import pathlib
import pickle
import random
import types
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, NoReturn

import numpy as np

from gnsim.errors import GNError, ReadOnlyError, UnknownNameError, did_you_mean

HOW_TO_CHANGE = (
    "Build a new value and return it from on_arrival, on_loop or merge, "
    'as in: return {"log": [*token["log"], entry]} or return {"w": token["w"] - step}'
)


def refuse_change(*_: object, **__: object) -> NoReturn:
    """Stand in for every method that would change a token or a value in place."""
    raise ReadOnlyError(f"A token and its values cannot be changed in place. {HOW_TO_CHANGE}")


class FrozenList(list[Any]):
    """A list that refuses change. Its copies are ordinary lists."""

    __slots__ = ()
    append = extend = insert = remove = pop = clear = sort = reverse = refuse_change
    __setitem__ = __delitem__ = __iadd__ = __imul__ = refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


class FrozenDict(dict[Any, Any]):
    """A dict that refuses change. Its copies are ordinary dicts."""

    __slots__ = ()
    update = setdefault = pop = popitem = clear = __setitem__ = __delitem__ = __ior__ = refuse_change

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class FrozenSet(frozenset[Any]):
    """A frozenset that explains itself to code which expects a set."""

    __slots__ = ()
    add = discard = remove = pop = clear = update = refuse_change
    difference_update = intersection_update = symmetric_difference_update = refuse_change

    def copy(self) -> set[Any]:  # type: ignore[override]
        """Return an ordinary set."""
        return set(self)


@dataclasses.dataclass(slots=True, eq=False)
class Sealed:
    """A value of which readers only ever get copies."""

    value: Any
    copy: Callable[[Any], Any]


# Exact types that need no second look: the step tests for these itself.
ATOMS = frozenset({int, float, str, bool, type(None), complex, bytes, np.float64, np.int64, np.bool_})
_IMMUTABLE = (
    FrozenSet,
    frozenset,
    np.number,
    np.character,
    np.datetime64,
    range,
    type,
    enum.Enum,
    decimal.Decimal,
    fractions.Fraction,
    pathlib.PurePath,
    datetime.date,
    datetime.time,
    datetime.timedelta,
    types.FunctionType,
    types.BuiltinFunctionType,
    np.ufunc,
)


_SMALL_ARRAY = 1 << 16  # bytes


class _CannotFreezeError(Exception):
    pass


def _frozen(value: Any) -> Any:
    kind = type(value)
    if kind in ATOMS or kind is object or isinstance(value, _IMMUTABLE):
        return value
    if kind is np.ndarray and not value.dtype.hasobject:
        if value.flags.writeable or not value.flags.owndata:
            value = value.copy(order="K")
            value.flags.writeable = False
        return value
    if kind is list or kind is FrozenList:
        return FrozenList(value if ATOMS.issuperset(map(type, value)) else map(_frozen, value))
    if kind is FrozenDict and _stays_the_same(value.values()):
        return value
    if kind is dict or isinstance(value, FrozenDict | Characteristics):
        return FrozenDict({key: _frozen(item) for key, item in value.items()})
    if kind is set:
        return FrozenSet(value)
    if isinstance(value, tuple) and _stays_the_same(value):
        return value
    if kind is tuple:
        return tuple(map(_frozen, value))
    is_frozen_dataclass = dataclasses.is_dataclass(kind) and kind.__dataclass_params__.frozen  # type: ignore[attr-defined]
    if is_frozen_dataclass and _stays_the_same([getattr(value, name) for name in kind.__dataclass_fields__]):
        return value
    raise _CannotFreezeError


def _stays_the_same(items: Collection[Any]) -> bool:
    return all(_frozen(item) is item for item in items if type(item) not in ATOMS)


def _array_for_reader(array: Any) -> Any:
    """Setting `shape` and ufuncs' `at` ignore the read-only flag. A view stops the first; a copy, both."""
    if array.nbytes > _SMALL_ARRAY:
        return array.view()
    array = array.copy(order="K")
    array.flags.writeable = False
    return array


def freeze(chars: Mapping[str, Any]) -> dict[str, Any]:
    """Return the characteristics in the form in which tokens store them."""
    stored = dict(chars)
    for name, value in stored.items():
        if type(value) in ATOMS or type(value) is Sealed:
            continue
        try:
            value = _frozen(value)
        except _CannotFreezeError:
            stored[name] = _sealed(name, value)
        except RecursionError:
            raise GNError(
                f"The characteristic {name!r} contains itself, or is nested too deep. Flatten it."
            ) from None
        else:
            # heapq writes to a list without calling its methods, so readers get their own of whatever holds one.
            if type(value) is np.ndarray:
                value = Sealed(value, _array_for_reader)
            elif isinstance(value, list | tuple | dict) and _frozen(value) is not value:
                value = Sealed(value, _frozen)
            stored[name] = value
    return stored


def _sealed(name: str, value: object) -> Sealed:
    if isinstance(value, np.random.Generator | np.random.RandomState | random.Random):
        raise GNError(f"The characteristic {name!r} is a random generator. Draw from state.rng instead.")
    try:
        return Sealed(copy.deepcopy(value), copy.deepcopy)
    except Exception as error:
        raise GNError(
            f"The characteristic {name!r} is a {type(value).__name__}, which cannot be copied ({error}). "
            "Put plain data on tokens: numbers, text, lists, dicts, arrays or frozen dataclasses."
        ) from None


def opened(stored: Any) -> Any:
    """Return a stored value as its readers see it."""
    return stored.copy(stored.value) if type(stored) is Sealed else stored


def same(one: Any, other: Any) -> bool:
    """Whether two stored values are equal, also if they hold arrays or NaN."""
    if one is other:
        return True
    one, other = (value.value if type(value) is Sealed else value for value in (one, other))
    if type(one) in ATOMS and type(other) in ATOMS:
        return bool(one == other or (one != one and other != other))
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f")
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and type(one) is type(other):
        return len(one) == len(other) and all(map(same, one, other))
    try:
        # Copies of an object that defines no equality still pickle alike.
        return (one == other) is True or pickle.dumps(one) == pickle.dumps(other)
    except Exception:
        return False


class Characteristics(Mapping[str, Any]):
    """A read-only mapping from the names of characteristics to their values."""

    __slots__ = ("_chars",)
    _chars: dict[str, Any]
    __setitem__ = __delitem__ = update = pop = setdefault = clear = refuse_change

    def __getitem__(self, name: str) -> Any:
        try:
            value = self._chars[name]
        except KeyError:
            raise self._missing(name) from None
        if type(value) is Sealed:
            return value.copy(value.value)
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._chars

    def __iter__(self) -> Iterator[str]:
        return iter(self._chars)

    def __len__(self) -> int:
        return len(self._chars)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen_characteristics, (dict(self),)  # pickle thaws arrays and dicts

    def get(self, name: str, default: Any = None) -> Any:
        """Return the characteristic, or `default` if there is none of that name."""
        return opened(self._chars.get(name, default))

    def _missing(self, name: object) -> UnknownNameError:
        held = ", ".join(map(repr, self._chars)) or "none"
        hint = did_you_mean(name, self._chars)
        return UnknownNameError(f"The token has no characteristic {name!r}. It has: {held}.{hint}")


def characteristics(stored: dict[str, Any]) -> Characteristics:
    """Wrap values that `freeze` has returned."""
    view = Characteristics()
    view._chars = stored
    return view


def frozen_characteristics(chars: Mapping[str, Any]) -> Characteristics:
    """Freeze values and wrap them."""
    return characteristics(freeze(chars))
