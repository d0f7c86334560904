"""Characteristics that nothing can change in place, so that tokens and records may share them."""

from collections import deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from functools import partial
from typing import Any, Final, cast, final

import numpy as np
from mypy_extensions import mypyc_attr

from gnsim.errors import GNError, UnknownNameError, did_you_mean
from gnsim.net import frozen
from gnsim.net.context import CURRENT
from gnsim.net.frozen import (
    Freezer,
    FrozenDict,
    FrozenList,
    NestedList,
    own_copy,
    own_lists,
    refuse_change,
)
from gnsim.net.things import fingerprint

Stored = dict[Any, Any]  # characteristics as `freeze` returns them
_ATOMS: Final[frozenset[type]] = frozen.ATOMS


@final
class Sealed:
    """A value that a reader does not simply get: it is copied by `copy`, or holds things or objects with methods."""

    def __init__(
        self,
        value: Any,
        copy: Callable[[Any], Any] | None,
        things: tuple[object, ...],
        kinds: frozenset[type],
    ) -> None:
        self.value = value
        self.copy = copy
        self.things = things
        self.kinds = kinds

    def __reduce__(self) -> tuple[Any, ...]:
        return stored_form, ("", self.value)

    def read(self, name: object) -> Any:
        """Return the value for one reader."""
        context = CURRENT.get() if self.things or self.kinds else None
        if context is not None and self.things:
            context._lend(self.things, name)
        if context is not None and self.kinds:
            context._show(self.kinds)
        copy = self.copy
        return self.value if copy is None else copy(self.value)


def is_atom(value: object) -> bool:
    """Whether the value is a number or text, which needs no freezing."""
    return type(value) is int or type(value) in _ATOMS


def stored_form(name: object, value: Any) -> Any:
    """Return a value as tokens store it."""
    if is_atom(value) or isinstance(value, Sealed):
        return value
    freezer = Freezer()
    copy: Callable[[Any], Any] | None = None
    try:
        value = freezer.frozen(value)
        things = tuple(freezer.things.values())
        if freezer.needs_copies:
            copy = partial(own_copy, things)
            value = own_copy(things, value)
        elif freezer.lists:
            copy = (
                own_lists
                if type(value) is not FrozenList
                else FrozenList
                if freezer.lists == 1
                else NestedList
            )
    except GNError:
        raise
    except RecursionError:
        raise GNError(
            f"The characteristic {name!r} contains itself, or is nested too deep. Flatten it."
        ) from None
    except Exception as error:
        raise GNError(
            f"The characteristic {name!r} is a {type(value).__name__}, which cannot be copied ({error}). "
            "Put plain data on tokens: numbers, text, lists, dicts, arrays or frozen dataclasses."
        ) from None
    is_plain = copy is None and not things and not freezer.kinds
    return value if is_plain else Sealed(value, copy, things, frozenset(freezer.kinds))


def freeze(chars: Any) -> Stored:
    """Return a mapping of characteristics in the form in which tokens store them."""
    stored: Stored = chars.copy() if type(chars) is dict else dict(chars)
    for name, value in stored.items():
        if not is_atom(value):
            stored[name] = stored_form(name, value)
    return stored


def opened(stored: Any, name: object = "") -> Any:
    """Return a stored value as its readers see it."""
    return stored.read(name) if isinstance(stored, Sealed) else stored


def same(one: Any, other: Any) -> bool:
    """Whether two stored values are equal, also if they hold arrays or NaN."""
    if one is other:
        return True
    if is_atom(one) and is_atom(other):
        return bool(one == other or (one != one and other != other))
    if isinstance(one, Sealed) or isinstance(other, Sealed):
        return same(
            one.value if isinstance(one, Sealed) else one, other.value if isinstance(other, Sealed) else other
        )
    if isinstance(one, np.ndarray) and isinstance(other, np.ndarray):
        return bool(np.array_equal(one, other, equal_nan=one.dtype.kind == other.dtype.kind == "f"))
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and type(one) is type(other):
        return len(one) == len(other) and all(map(same, one, other))
    try:
        return bool(one == other)
    except Exception:  # its == compares item by item, as that of a DataFrame does
        return type(one) is type(other) and fingerprint(one) == fingerprint(other)


def content(value: Any, of_token: Callable[[Any], Any]) -> Any:
    """Return all that a function could see of a stored value, hashable. It is stricter than the value's own ==."""
    if is_atom(value):
        if isinstance(value, float):  # 1, 1.0 and True are equal, but a function can tell them apart
            return float, value if value == value else None
        return (bool, value) if isinstance(value, bool | np.bool_) else value
    if isinstance(value, Sealed):
        return content(value.value, of_token)
    if isinstance(value, Characteristics):
        return Characteristics, of_token(value)
    if isinstance(value, dict):
        return type(value), tuple([(key, content(item, of_token)) for key, item in value.items()])
    if isinstance(value, list | tuple | deque):
        return type(value), tuple([content(item, of_token) for item in value])
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value.dtype, value.shape, value.tobytes()
    if hasattr(type(value), "__dataclass_fields__") and value.__dataclass_params__.eq:
        return type(value), content(
            [getattr(value, name, None) for name in value.__dataclass_fields__], of_token
        )
    return fingerprint(value) if value.__hash__ is None else value


# It is registered as a Mapping below, because a compiled class cannot inherit from one.
@mypyc_attr(acyclic=True)
class Characteristics:
    """A read-only mapping from the names of characteristics to their values."""

    __slots__ = ("_chars",)

    _chars: Stored

    def __getitem__(self, name: object) -> Any:
        try:
            value = self._chars[name]
        except KeyError:
            raise self._missing(name) from None
        return value.read(name) if type(value) is Sealed else value

    def __contains__(self, name: object) -> bool:
        return name in self._chars

    def __iter__(self) -> Iterator[str]:
        return iter(self._chars)

    def __len__(self) -> int:
        return len(self._chars)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mapping) and dict(self) == dict(other)

    def __or__(self, other: Any) -> dict[str, Any]:
        return {**self, **other}

    def __ror__(self, other: Any) -> dict[str, Any]:
        return {**other, **self}

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen_characteristics, (self._chars,)  # pickle thaws arrays and dicts

    def __setitem__(self, name: object, value: object) -> None:
        refuse_change()

    def __delitem__(self, name: object) -> None:
        refuse_change()

    def update(self, *_: object, **__: object) -> None:
        """Refuse, and show how to change a token."""
        refuse_change()

    def get(self, name: object, default: Any = None) -> Any:
        """Return the characteristic, or `default` if there is none of that name."""
        return opened(self._chars.get(name, default), name)

    def keys(self) -> KeysView[str]:
        """Return the names of the characteristics."""
        return self._chars.keys()

    def values(self) -> ValuesView[Any]:
        """Return their values."""
        return ValuesView(cast(Any, self))

    def items(self) -> ItemsView[str, Any]:
        """Return their names and values."""
        return ItemsView(cast(Any, self))

    def _kept(self) -> Any:
        """Return what a token keeps if this is put on it."""
        return FrozenDict(self.items())

    def _missing(self, name: object) -> UnknownNameError:
        held = ", ".join(map(repr, self._chars)) or "none"
        hint = did_you_mean(name, self._chars)
        return UnknownNameError(f"The token has no characteristic {name!r}. It has: {held}.{hint}")


cast(Any, Mapping).register(Characteristics)


def frozen_characteristics(chars: Any) -> Characteristics:
    """Freeze a mapping's values and wrap them."""
    return as_characteristics(freeze(chars))


def as_characteristics(stored: Stored) -> Characteristics:
    """Wrap characteristics that are already frozen."""
    chars = Characteristics()
    chars._chars = stored
    return chars
