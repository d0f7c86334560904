"""Tokens as functions and records see them."""

from collections.abc import Collection
from typing import Any, NamedTuple

from gnsim.net.values import Characteristics, characteristics, opened


class Identity(NamedTuple):
    """What a token keeps from move to move."""

    id: int
    name: str
    priority: float
    initial: dict[str, Any]


class Origin(NamedTuple):
    """Where a token is, and where it came from."""

    place: str
    came_from: frozenset[str]
    fresh: bool


class Remembering(dict[str, Any]):
    """Characteristics with their earlier values. Tokens with `history=1` get by with a plain dict."""

    __slots__ = ("depth", "past")

    def __init__(self, chars: dict[str, Any], depth: int | None, past: dict[str, Any]) -> None:
        super().__init__(chars)
        self.depth = depth
        # For each name a chain (length, newest value, rest of the chain), shared with earlier versions.
        self.past = past

    def __or__(self, changes: dict[str, Any]) -> "Remembering":  # type: ignore[override]
        past = dict(self.past)
        for name, value in changes.items():
            chain = past.get(name)
            if chain and self.depth and chain[0] >= 2 * self.depth:  # trimmed rarely, to stay cheap
                chain = None
                for length, kept in enumerate(self.values_of(name), 1):
                    chain = (length, kept, chain)
            past[name] = (chain[0] + 1 if chain else 1, value, chain)
        return Remembering({**self, **changes}, self.depth, past)

    def values_of(self, name: str) -> list[Any]:
        """Return the stored values of one characteristic, oldest first."""
        values: list[Any] = []
        chain = self.past[name]
        while chain and len(values) != self.depth:
            _, value, chain = chain
            values.append(value)
        return values[::-1]


def only(chars: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Return the characteristics, and their histories, without those that `names` does not list."""
    kept = {name: value for name, value in chars.items() if name in names}
    if isinstance(chars, Remembering):
        return Remembering(kept, chars.depth, {name: chars.past[name] for name in kept})
    return kept


class LiveToken(Characteristics):
    """A token in a run: a read-only mapping of its characteristics, `token["total"]`.

    It is a snapshot. A move makes a new one with the same `id`, so one that you keep never changes.
    """

    # The engine fills these in, and calls no __init__, because that would double the cost of a move.
    __slots__ = ("_identity", "_origin", "_ready", "_turn")
    _identity: Identity
    _origin: Origin
    _ready: int  # the first step in which it may move; only in places with a delay
    _turn: tuple[float, int]  # its position; only in places that are not simply first in, first out

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    def __bool__(self) -> bool:
        return True

    def __deepcopy__(self, _: object) -> "LiveToken":
        return self

    def __repr__(self) -> str:
        return f"<Token {self.name} #{self.id} in {self.place}: {dict(self)}>"

    @property
    def id(self) -> int:
        """A number that no other token of the run has."""
        return self._identity.id

    @property
    def name(self) -> str:
        """The name that it entered with, or the last `token_name` that it met."""
        return self._identity.name

    @property
    def priority(self) -> float:
        """Higher is tried first."""
        return self._identity.priority

    @property
    def initial(self) -> Characteristics:
        """The characteristics that it entered the net with."""
        return characteristics(self._identity.initial)

    @property
    def place(self) -> str:
        """The place that it is in, or is arriving in."""
        return self._origin.place

    @property
    def came_from(self) -> frozenset[str]:
        """The places that it, or a token just merged into it, left on its latest move."""
        return self._origin.came_from

    @property
    def fresh(self) -> bool:
        """Whether its latest move brought it, or a part of it, from another place."""
        return self._origin.fresh

    def history(self, name: str) -> list[Any]:
        """Return the last values of a characteristic, oldest first: as many as its `Token`'s `history` keeps."""
        newest = self[name]
        if isinstance(self._chars, Remembering):
            return [opened(value) for value in self._chars.values_of(name)]
        return [newest]


def new_token(identity: Identity, origin: Origin, chars: dict[str, Any]) -> LiveToken:
    """Make a token from values that are already frozen."""
    token = LiveToken()
    token._identity, token._origin, token._chars = identity, origin, chars
    return token
