"""What is due later."""

import heapq
from typing import Any, Final, final

from gnsim.engine.clock import NEVER

_push: Final = heapq.heappush
_pop: Final = heapq.heappop


@final
class Agenda:
    """Items by the tick at which they are due. `first` is the earliest tick."""

    def __init__(self) -> None:
        self.first = NEVER
        self.due: dict[Any, list[Any]] = {}
        self._ticks: list[Any] = [NEVER]  # a heap of the keys of `due`, and of some that have gone
        # By tick, the ids of cancelled items. They stay listed until they are the most, to spare a search for each.
        self._cancelled: dict[Any, set[int]] = {}
        self._has_cancelled = False

    def add(self, tick: float, item: object) -> None:
        """Add an item, unless it is never due."""
        key: Any = tick
        if key in self.due:
            self.due[key].append(item)
        elif tick < NEVER:
            self.due[key] = [item]
            _push(self._ticks, key)
            if tick < self.first:
                self.first = tick

    def pop(self) -> list[Any]:
        """Remove and return the items of the first tick."""
        key = _pop(self._ticks)
        items = self.due.pop(key)
        if self._has_cancelled:
            items = self._sifted(key, items)
            while self._ticks[0] not in self.due and len(self._ticks) > 1:
                _pop(self._ticks)
        self.first = self._ticks[0]
        return items

    def cancel(self, tick: float, item: object) -> None:
        """Remove an item before it is due."""
        if tick == NEVER:
            return
        self._has_cancelled = True
        items, cancelled = self.due[tick], self._cancelled.setdefault(tick, set())
        cancelled.add(id(item))
        if len(cancelled) < len(items):
            if 2 * len(cancelled) > len(items):
                self.due[tick] = self._sifted(tick, items)
        elif tick == self.first:
            self.pop()
        else:
            del self.due[tick], self._cancelled[tick]
            if len(self._ticks) > 2 * len(self.due):
                self._ticks = [*sorted(self.due), NEVER]

    def _sifted(self, tick: float, items: list[Any]) -> list[Any]:
        cancelled = self._cancelled.pop(tick, None)
        return items if cancelled is None else [item for item in items if id(item) not in cancelled]
