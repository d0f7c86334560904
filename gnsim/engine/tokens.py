"""Tokens as functions and records see them."""

from typing import Any, Final, final

import numpy as np
from mypy_extensions import mypyc_attr

from gnsim.engine.clock import NEVER
from gnsim.net.context import current_scope
from gnsim.net.values import (
    Characteristics,
    Stored,
    as_characteristics,
    content,
    freeze,
    is_atom,
    opened,
    stored_form,
)

# For each characteristic a chain (length, newest value, rest of the chain), shared with the token's earlier versions.
Past = dict[Any, Any]
UNPLACED: Final = -1
AT_ONCE: Final = -NEVER


@final
@mypyc_attr(acyclic=True)
class Identity:
    """What a token keeps from move to move. `depth` is its `history`, with 0 for all."""

    __slots__ = ("depth", "id", "initial", "name", "priority")

    def __init__(self, id: int, name: str, priority: Any, initial: Stored, depth: int) -> None:
        self.id = id
        self.name = name
        self.priority = priority
        self.initial = initial
        self.depth = depth

    def but(self, id: int, name: str) -> "Identity":
        """Return this identity with another id or name."""
        return Identity(id, name, self.priority, self.initial, self.depth)


@final
@mypyc_attr(acyclic=True)
class Origin:
    """Where a token is, by name and by the place's number in the program, and where it came from."""

    __slots__ = ("came_from", "fresh", "index", "place")

    def __init__(self, place: str, index: int, came_from: frozenset[str], fresh: bool) -> None:
        self.place = place
        self.index = index
        self.came_from = came_from
        self.fresh = fresh

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.place, self.index, self.came_from, self.fresh)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class LiveToken(Characteristics):
    """A token in a run: a read-only mapping of its characteristics, `token["total"]`.

    It is a snapshot. A move makes a new one with the same `id`, so one that you keep never changes.
    """

    __slots__ = ("_identity", "_key", "_origin", "_past", "_ready", "_timeouts", "_turn")

    _identity: Identity
    _origin: Origin
    _past: Past | None  # None for history=1
    # Its place fills these in. From then on nothing changes, so runs and records may share it.
    _ready: float  # the tick from which it may move
    _timeouts: tuple[float, ...]  # and those from which each `after` of its row holds
    _key: Any  # from `order_by`
    _turn: int  # counts arrivals

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return self._identity.id

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<Token {self.name} #{self.id} in {self.place}: {dict(self)}>"

    def __copy__(self) -> "LiveToken":
        return self

    def __deepcopy__(self, _: object) -> "LiveToken":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        who = self._identity
        histories = None if self._past is None else {name: self._values(name) for name in self._chars}
        identity = (who.id, who.name, who.priority, who.initial, who.depth)
        position = (self._ready, self._timeouts, self._key, self._turn)
        return _unpickled, (self._chars, identity, self._origin, histories, position)

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        """Be one item to NumPy, which would otherwise take a token for the list of its names."""
        cell = np.empty((), object)
        cell.fill(self)
        return cell

    @property
    def id(self) -> int:
        """A number that no other token of the run has."""
        return self._identity.id

    @property
    def name(self) -> str:
        """The name that it entered with, or the last `token_name` that it met."""
        return self._identity.name

    @property
    def priority(self) -> Any:
        """Higher is tried first."""
        return self._identity.priority

    @property
    def initial(self) -> Characteristics:
        """The characteristics that it entered the net with."""
        return as_characteristics(self._identity.initial)

    @property
    def place(self) -> str:
        """The place that it is in, or is arriving in."""
        scope = current_scope()
        return self._origin.place if scope is None else scope.own(self._origin.place)

    @property
    def came_from(self) -> frozenset[str]:
        """The places that it, or a token just merged into it, left on its latest move."""
        scope = current_scope()
        return self._origin.came_from if scope is None else scope.own_set(self._origin.came_from)

    @property
    def fresh(self) -> bool:
        """Whether its latest move brought it, or a part of it, from another place."""
        return self._origin.fresh

    @property
    def turn(self) -> tuple[Any, ...]:
        """A key that sorts the tokens of one place as they are tried."""
        return position(self)

    def history(self, name: object) -> list[Any]:
        """Return the last values of a characteristic, oldest first: as many as its `Token`'s `history` keeps."""
        newest = self[name]
        return [newest] if self._past is None else [opened(value, name) for value in self._values(name)]

    def _values(self, name: object) -> list[Any]:
        return _unchained(self._past[name], self._identity.depth) if self._past else []

    def _twin(self) -> "LiveToken":
        """Return an equal token that no place holds yet."""
        return new_token(self._chars, self._identity, self._origin, self._past)

    def _kept(self) -> Any:
        return self._twin() if self._turn == UNPLACED else self

    def _change(self, changes: dict[Any, Any]) -> None:
        """Set characteristics of a token that is still on its way."""
        chars = self._chars.copy()
        for name, value in changes.items():
            chars[name] = value if is_atom(value) else stored_form(name, value)
        self._chars = chars
        if self._past is not None:
            past = self._past = self._past.copy()
            for name in changes:
                past[name] = _extended(past.get(name), chars[name], self._identity.depth)

    def _keep(self, names: frozenset[Any]) -> None:
        """Drop the other characteristics of a token that is still on its way, with their histories."""
        self._chars = {name: value for name, value in self._chars.items() if name in names}
        if self._past is not None:
            self._past = {name: chain for name, chain in self._past.items() if name in names}


def new_token(stored: Stored, identity: Identity, origin: Origin, past: Past | None) -> LiveToken:
    """Return a token that no place holds yet."""
    token = LiveToken()
    token._chars = stored
    token._identity = identity
    token._origin = origin
    token._past = past
    token._ready = AT_ONCE
    token._timeouts = ()
    token._key = None
    token._turn = UNPLACED
    return token


def first_past(chars: Stored) -> Past:
    """Return the histories of a token that has just been made."""
    return {name: (1, value, None) for name, value in chars.items()}


def _extended(chain: Any, value: Any, depth: int) -> Any:
    if chain is not None and depth and chain[0] >= 2 * depth:  # trimmed rarely, to stay cheap
        chain = _chained(_unchained(chain, depth))
    return (1 if chain is None else chain[0] + 1, value, chain)


def _chained(values: list[Any]) -> Any:
    chain: Any = None
    for length, value in enumerate(values):
        chain = (length + 1, value, chain)
    return chain


def _unchained(chain: Any, depth: int) -> list[Any]:
    values: list[Any] = []
    while chain is not None and not (depth and len(values) == depth):
        values.append(chain[1])
        chain = chain[2]
    values.reverse()
    return values


def _unpickled(chars: Stored, identity: Any, origin: Origin, histories: Any, position: Any) -> LiveToken:
    id, name, priority, initial, depth = identity
    token = new_token(freeze(chars), Identity(id, name, priority, freeze(initial), depth), origin, None)
    if histories is not None:
        token._past = {
            key: _chained([stored_form(key, v) for v in values]) for key, values in histories.items()
        }
    token._ready, token._timeouts, token._key, token._turn = position
    return token


def _alike(one: Any, other: Any) -> bool:
    return one is other or bool(content(one, id) == content(other, id))


def same_values(one: LiveToken, other: LiveToken) -> bool:
    """Whether two versions of a token have equal characteristics and histories."""
    old, new = one._chars, other._chars
    if old is new:
        return True
    if len(old) != len(new):
        return False
    for name, value in new.items():
        if name not in old or not _alike(old[name], value):
            return False
    if one._past is None or other._past is None:
        return True
    depth = one._identity.depth
    for name, chain in other._past.items():
        earlier = one._past[name]
        if earlier is not chain and (
            not 0 < depth <= earlier[0] or not _alike(one._values(name), other._values(name))
        ):
            return False
    return True


def position(token: LiveToken) -> tuple[Any, ...]:
    """Return a key that sorts the tokens of a place as they are tried."""
    return (-token._identity.priority, token._key, token._turn)
