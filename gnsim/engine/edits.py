"""Changing a run between two steps."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal, NamedTuple

from gnsim.engine.admit import enter
from gnsim.engine.failures import as_order, called
from gnsim.engine.plan import new_plan
from gnsim.engine.run import Run
from gnsim.engine.tokens import UNPLACED, LiveToken
from gnsim.engine.wiring import feed_of
from gnsim.errors import GNError, UnknownNameError
from gnsim.net import Token
from gnsim.net.validation import require_sound
from gnsim.net.values import same


class Edit(NamedTuple):
    """A token that was put in, taken out or changed: as it was `before`, and as it was `after`, or None."""

    kind: Literal["put", "take", "change"]
    before: LiveToken | None
    after: LiveToken | None

    @property
    def token(self) -> LiveToken:
        """The token after the edit or, if it was taken, before."""
        token = self.before if self.after is None else self.after
        assert token is not None
        return token

    @property
    def outside(self) -> bool:
        """Whether it was waiting outside its full place."""
        return self.token._turn == UNPLACED

    @property
    def news(self) -> dict[str, Any]:
        """The characteristics that the token has after the edit, and did not have or had otherwise before."""
        old: Any = self.before or {}
        items = self.after.items() if self.after else ()
        return {name: value for name, value in items if name not in old or not same(old[name], value)}


def put(run: Run, token: Token) -> LiveToken:
    """Admit a token now."""
    if not isinstance(token, Token):
        raise GNError(f'put takes a Token, such as Token("α", "L1", {{"n": 1}}), not {token!r}.')
    require_sound(token)
    site = run.program.sites[run.program.numbers[run.program.net.place(token.place).name]]
    if token.enters is not None and run.clock.tick_at(token.enters) > run.state._now:
        raise GNError(f"put admits a token now, but this one enters at {token.enters}. Leave out enters.")
    if token.priority != run.program.priority:
        run.allow_other_priorities()
    feed = feed_of(token, run.program)
    plan = new_plan(run.steps, run.state._now, run.state._now)
    try:
        enter(run, plan, feed, feed.chars, site.index in run.outside)
    except BaseException:
        _remove(run, plan.kept_outside[0])
        run.next_id -= 1
        raise
    return _note(run, Edit("put", None, (plan.entered or plan.kept_outside)[0]))


def take(run: Run, token: LiveToken) -> LiveToken:
    """Remove a token, and return it as it was."""
    present = _find(run, token)
    _remove(run, present)
    return _note(run, Edit("take", present, None))


def change(run: Run, token: LiveToken, changes: Mapping[str, Any]) -> LiveToken:
    """Set characteristics of a token. It keeps its turn and its delay; `order_by` is asked again."""
    if not isinstance(changes, Mapping):
        raise GNError(f'change takes a dict such as {{"total": 250}}, not {changes!r}.')
    old = _find(run, token)
    new = old._twin()
    new._change(dict(changes))
    index = old._origin.index
    if old._turn == UNPLACED:
        run.outside[index][run.outside[index].index(old)] = new
    else:
        order_by = run.program.sites[index].order_by
        new._key = order_by and as_order(order_by.on(new, run.state))
        new._ready, new._timeouts, new._turn = old._ready, old._timeouts, old._turn
        _replace(run, old, new)
    return _note(run, Edit("change", old, new))


def _find(run: Run, token: LiveToken) -> LiveToken:
    """Return the token that has this one's id now."""
    if not isinstance(token, LiveToken):
        raise GNError(f'Name a token of the run, such as sim["L4"][0], not {token!r}.')
    likeliest = run.places[run.program.numbers.get(token.place, 0)]
    is_comparable = (likeliest.site.order_by is None) == (token._key is None)
    found = filter(None, [likeliest.version_of(token) if is_comparable else None])
    for present in chain(
        found, chain.from_iterable(p.lazy_tokens() for p in run.places), *run.outside.values()
    ):
        if present.id == token.id:
            return present
    raise UnknownNameError(f"The {called(token)} is not in the net: it has left, merged or been taken.")


def _replace(run: Run, old: LiveToken, new: LiveToken) -> None:
    place = run.places[old._origin.index]
    if old._turn not in place.asleep:
        run.remove(old)
        run.add(new)
        return
    place.asleep[old._turn] = new  # so that they stay in order
    run.sleepers.cancel(old._ready, old)
    run.sleepers.add(new._ready, new)
    if place.join:
        place.join.remove(old)
        place.join.add(new)


def _remove(run: Run, token: LiveToken) -> None:
    if token._turn != UNPLACED:
        run.remove(token)
        return
    run.outside[token._origin.index].remove(token)
    if not run.outside[token._origin.index]:
        del run.outside[token._origin.index]


def _note(run: Run, edit: Edit) -> LiveToken:
    if run.edits:
        run.edits.append(edit)
    else:
        run.edits = [edit]
    run.places[edit.token._origin.index].count_room()
    if run.outside:
        run.admit_again()
    for index in run.program.joins:
        if join := run.places[index].join:
            join.forget_queues()
    return edit.token
