"""Joins: the tokens of a `merge_by` place by key, so that finding a partner does not search the place."""

from typing import Any, final

from gnsim.engine import failures
from gnsim.engine.calls import Call
from gnsim.engine.places import LivePlace
from gnsim.engine.plan import Plan
from gnsim.engine.program import Site
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken, position
from gnsim.net.values import as_characteristics, is_atom


@final
class Join:
    """The index of one place. Its tokens are known by their turns."""

    def __init__(self, site: Site, merge_by: Call) -> None:
        self._site = site
        self._merge_by = merge_by
        self._one: dict[Any, LiveToken] = {}  # for each key, a token that has it
        self._others: dict[Any, dict[int, LiveToken]] = {}  # only tokens that enter the net here share a key
        self._keys: dict[int, Any] = {}
        self._unkeyed: dict[int, LiveToken] = {}  # keys are asked for within a step, which can be undone
        # For each place whose queue it has turned away whole: the last turn then, and the keys of all up to it.
        self._refused: dict[int, tuple[int, set[Any]]] = {}
        # What this plan has chosen so far.
        self._plan: Plan | None = None
        self._moving_keys: dict[int, Any] = {}
        self._gone: dict[Any, int] = {}
        self._uniting: set[Any] = set()
        self._room = 0

    def add(self, token: LiveToken) -> None:
        """Note that a token is in the place."""
        if token._turn not in self._keys:  # or else it has only become ready
            self._unkeyed[token._turn] = token

    def remove(self, token: LiveToken) -> None:
        """Note that it has gone."""
        if self._unkeyed.pop(token._turn, None) is not None:
            return
        key = self._keys.pop(token._turn)
        others = self._others.get(key)
        if others is None:
            del self._one[key]
            return
        if others.pop(token._turn, None) is None:
            self._one[key] = others.popitem()[1]
        if not others:
            del self._others[key]

    def clear(self) -> None:
        """Note that all tokens have left the net, which never had keys."""
        self._unkeyed = {}

    def forget_queues(self) -> None:
        """Forget what is known of the tokens of other places, as one has been edited."""
        self._refused = {}

    def key(self, token: LiveToken, state: State, plan: Plan) -> Any:
        """Return the key of a token as it was when the step began."""
        if self._plan is not plan:
            self._begin(state, plan)
        turn = token._turn
        if turn in self._keys:
            return self._keys[turn]
        if turn not in self._moving_keys:
            self._moving_keys[turn] = self._ask(token, state)
        return self._moving_keys[turn]

    def group(self, key: object) -> list[LiveToken]:
        """Return the tokens that had this key when the step began, as they would be tried."""
        if key in self._others:
            return sorted([self._one[key], *self._others[key].values()], key=position)
        one = self._one.get(key)
        return [] if one is None else [one]

    def has_room(self, key: object) -> bool:
        """Whether the place is within its capacity after this arrival and the merge that it causes."""
        return self._count(key) + self._room >= 1

    def book_arrival(self, key: object) -> None:
        """Count an arrival or a loop, which leaves one token of its key."""
        self._room += self._count(key) - 1
        self._uniting.add(key)

    def book_departure(self, key: object) -> None:
        """Count a token that moves on."""
        self._gone[key] = self._gone.get(key, 0) + 1
        self._room += 0 if key in self._uniting else 1

    def refuses_all(self, token: LiveToken, source: LivePlace, state: State, plan: Plan) -> bool:
        """Whether the full place, having refused this token, is known to hold no partner for any in its queue."""
        newest = source.chunks[-1][-1]
        in_turn = source.in_turn and not source.site.settles
        if not in_turn or (source.site.index not in self._refused and token is not newest):
            return False  # learn the keys only when the whole queue has been tried anyway
        last, keys = self._refused.pop(source.site.index, (-1, set()))
        for chunk in reversed(source.chunks):
            for at in range(len(chunk) - 1, -1, -1):
                if chunk[at]._turn <= last:
                    break
                keys.add(self.key(chunk[at], state, plan))
            if chunk[0]._turn <= last:
                break
        if not keys.isdisjoint(self._one) or not keys.isdisjoint(self._uniting):
            return False
        if len(keys) <= 2 * source.ready:  # or else most are of tokens that have gone
            self._refused[source.site.index] = (newest._turn, keys)
        return True

    def _count(self, key: object) -> int:
        if key in self._uniting:
            return 1
        held = 1 + len(self._others[key]) if key in self._others else int(key in self._one)
        return held - self._gone.get(key, 0)

    def _begin(self, state: State, plan: Plan) -> None:
        if not self._site.leave:  # tokens that are leaving take no room and merge with nothing
            for turn, token in list(self._unkeyed.items()):
                key = self._keys[turn] = self._ask(token, state)
                if self._one.setdefault(key, token) is not token:
                    self._others.setdefault(key, {})[turn] = token
                del self._unkeyed[turn]
            self._unkeyed = {}
        self._room = self._site.capacity - len(self._keys)
        self._moving_keys, self._gone, self._uniting = {}, {}, set()
        self._plan = plan

    def _ask(self, token: LiveToken, state: State) -> Any:
        key = self._merge_by.on(as_characteristics(token._chars), state)
        return key if is_atom(key) else failures.as_key(key)
