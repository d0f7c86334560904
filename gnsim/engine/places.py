"""A place in a run."""

from itertools import chain
from typing import TYPE_CHECKING, Any, Final, final

from gnsim.engine.tokens import LiveToken, position
from gnsim.engine.waiters import Waiters

if TYPE_CHECKING:
    from gnsim.engine.joins import Join
    from gnsim.engine.program import Site

LONGEST_CHUNK: Final = 64


@final
class LivePlace:
    """The tokens of a place: the queue of those that are ready, and those whose delay still lasts.

    The queue is a sorted list in short chunks, so that a token comes or goes cheaply at either end or in the middle.
    """

    def __init__(self, site: "Site", one_priority: bool) -> None:
        # What every move touches comes first, and so lies together in memory.
        self.front: list[LiveToken] = []  # the first chunk, which alone may be empty
        self.ready = 0
        self.row = site.row
        self.allowance = site.row.allowance
        self.outlet: LivePlace | None = None  # that of its row
        self.join: Join | None = None
        self.waiters = Waiters() if site.row.only_times_out else None
        self.index = site.index
        self.gate = site.gate
        self.listed = False  # among the run's awake or leaving places
        self.is_input = site.transition_index >= 0
        self.in_turn = one_priority and site.order_by is None  # first come, first tried
        self.site = site
        self.chunks = [self.front]
        self.asleep: dict[int, LiveToken] = {}  # by turn
        self.room = site.capacity  # if it has one: what is free after the moves chosen so far
        self.left = 0  # how many tokens have left the net from here

    def count(self) -> int:
        """Return how many tokens it holds."""
        return self.ready + len(self.asleep)

    def count_room(self) -> None:
        """Count its free room afresh. Tokens that leave the net with the next step take none."""
        self.room = self.site.capacity - (0 if self.site.leave else self.count())

    def insert(self, token: LiveToken) -> None:
        """Put a token into a queue that is not empty."""
        last = self.chunks[-1]
        if self.is_ahead(last[-1], token):
            if len(last) < LONGEST_CHUNK:
                last.append(token)
            else:
                self.chunks.append([token])
            return
        at, index = self._find(token)
        chunk = self.chunks[at]
        chunk.insert(index, token)
        if len(chunk) > LONGEST_CHUNK:
            self.chunks.insert(at + 1, chunk[LONGEST_CHUNK // 2 :])
            del chunk[LONGEST_CHUNK // 2 :]

    def delete(self, token: LiveToken) -> None:
        """Take a token out of the queue, from behind its first."""
        at, index = self._find(token)
        self.chunks[at].pop(index)
        if not self.chunks[at] and len(self.chunks) > 1:
            self.drop_chunk(at)

    def drop_chunk(self, at: int) -> None:
        """Remove a chunk that has become empty, and is not the only one."""
        del self.chunks[at]
        self.front = self.chunks[0]

    def _find(self, token: LiveToken) -> tuple[int, int]:
        """Return the chunk and the index of the first token that is not ahead of this one, by halving."""
        at, end = 0, len(self.chunks) - 1
        while at < end:
            middle = (at + end) >> 1
            at, end = (middle + 1, end) if self.is_ahead(self.chunks[middle][-1], token) else (at, middle)
        chunk = self.chunks[at]
        index, end = 0, len(chunk)
        while index < end:
            middle = (index + end) >> 1
            index, end = (middle + 1, end) if self.is_ahead(chunk[middle], token) else (index, middle)
        return at, index

    def version_of(self, token: LiveToken) -> LiveToken | None:
        """Return the token that has this one's turn here, unless its key has changed."""
        if token._turn in self.asleep or not self.ready:
            return self.asleep.get(token._turn)
        at, index = self._find(token)
        return self.chunks[at][min(index, len(self.chunks[at]) - 1)]

    def is_ahead(self, one: LiveToken, other: LiveToken) -> bool:
        """Whether the one token is tried before the other."""
        return one._turn < other._turn if self.in_turn else bool(position(one) < position(other))

    def ready_tokens(self) -> list[LiveToken]:
        """Return those that are ready, in a new list."""
        tokens: list[LiveToken] = []
        for chunk in self.chunks:
            tokens.extend(chunk)
        return tokens

    def tokens(self) -> list[LiveToken]:
        """Return all its tokens, as they would be tried."""
        tokens = self.ready_tokens()
        if self.asleep:
            tokens.extend(self.asleep.values())
            tokens.sort(key=position)
        return tokens

    def lazy_tokens(self) -> Any:
        """Iterate over them, in the usual case without copying."""
        return iter(self.tokens()) if self.asleep else chain.from_iterable(self.chunks)

    def token(self, index: int) -> LiveToken:
        """Return one by its index, which must exist."""
        if self.asleep:
            if index or not self.in_turn:
                return self.tokens()[index]
            first = next(iter(self.asleep.values()))
            return self.front[0] if self.ready and self.is_ahead(self.front[0], first) else first
        if index >= self.ready - len(self.chunks[-1]):
            return self.chunks[-1][index - self.ready]
        at = 0
        while index >= len(self.chunks[at]):
            index -= len(self.chunks[at])
            at += 1
        return self.chunks[at][index]
