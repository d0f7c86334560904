"""Why a token stayed, in words."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from gnsim.engine.clock import NEVER
from gnsim.engine.plan import ACTIVE, CONDITION, Plan
from gnsim.engine.program import USED_UP, Arc, Program, Site
from gnsim.engine.tokens import AT_ONCE, LiveToken, position
from gnsim.engine.wiring import program_of
from gnsim.net import Net, W


class Why(NamedTuple):
    """A reason for staying, and a sentence that says it with the particulars."""

    reason: str
    explanation: str


def closed_by(arc: Arc, answers: int) -> str | None:
    """Return what closed a column to a token, if anything did."""
    return "place full" if answers & arc.full else "arc used up" if answers & arc.yes * USED_UP else None


def value_of(arc: Arc, answers: int) -> bool | None:
    """Return what a column's predicate gave for a token; None if it was not asked."""
    return True if answers & arc.yes else False if answers & arc.no else None


def delay_of(token: LiveToken, net: Net) -> tuple[float, Why | None]:
    """Return the time from which a step may move the token and, if its place has a delay, the reason until then."""
    clock, tick = program_of(net).clock, token._ready
    if tick == AT_ONCE:
        return tick, None
    if tick == NEVER:
        return tick, Why("delay", "its delay never ends")
    end = f"time {tick:.6g}" if clock.exact else f"step {int(tick) + 1}"
    return clock.time(tick), Why("delay", f"its delay lasts until {end}")


def reasons_in(
    plan: Plan, program: Program, before: Callable[[], Iterable[LiveToken]]
) -> dict[LiveToken | str, Why]:
    """Return why ready tokens stayed: by token for those tried or overtaken, and by place for its others.

    before: returns the tokens as the step found them. It is rarely needed.
    """
    reasons: dict[LiveToken | str, Why] = {}
    known: dict[tuple[int, int], Why] = {}
    last: dict[int, int] = {}
    for token, answers in plan.refusals():
        index, _ = key = token._origin.index, answers
        if key not in known:
            known[key] = _why_refused(program.sites[index], answers, behind=False)
        reasons[token], last[index] = known[key], answers
    for index, answers in last.items():
        reasons[program.sites[index].name] = _why_refused(program.sites[index], answers, behind=True)
    moved = {passage.token for passage in plan.passages}
    counts = Counter(token._origin.index for token in moved)
    at_limit = [
        program.sites[i] for i, count in sorted(counts.items()) if count == program.sites[i].row.allowance
    ]
    if skipping := {site.index for site in at_limit if site.row.only_times_out and site.index in last}:
        for token in _overtaken(before(), moved, skipping, plan.now):
            reasons.setdefault(token, reasons[token._origin.place])
    for site in at_limit:
        count = site.row.allowance
        tokens = "one token" if count == 1 else f"{count} tokens"
        rule = f"{site.transition.name} takes {tokens} a step from {site.name}"
        reasons[site.name] = Why("another token went first", f"another token went first, and {rule}")
    for gate in plan.gates:
        if gate.status != ACTIVE:
            z = program.rules[gate.index].transition
            why = ("condition", f"its condition {z.type} does not hold")
            reason, text = why if gate.status == CONDITION else ("not its time", "it is not its time")
            reasons.update(dict.fromkeys(z.inputs, Why(reason, f"{z.name} is not active, as {text}")))
    return reasons


def _overtaken(
    tokens: Iterable[LiveToken], moved: set[LiveToken], places: set[int], now: float
) -> Iterator[LiveToken]:
    """Yield the ready tokens that stayed in these places, though one behind them moved when its time was up."""
    hindmost: dict[int, tuple[Any, ...]] = {}
    for token in moved:
        index, key = token._origin.index, position(token)
        hindmost[index] = max(key, hindmost.get(index, key))
    for token in tokens:
        index = token._origin.index
        if (
            index in places
            and token._ready <= now
            and token not in moved
            and position(token) < hindmost[index]
        ):
            yield token


def _why_refused(site: Site, answers: int, behind: bool) -> Why:
    """Word the reason of a token that was tried or, with `behind`, of those that the same columns shut in."""
    obstacles = {
        arc.origin.place: why
        for arc in site.row.arcs
        if (why := closed_by(arc, answers)) and (behind or value_of(arc, answers) is not False)
    }
    words = [
        f"{to} is full" if why == "place full" else f"the arc to {to} is used up"
        for to, why in obstacles.items()
    ]
    if not (obstacles and (behind or site.row.asks_closed)):
        row = site.transition.row(site.name)
        false = (row[arc.origin.place] for arc in site.row.arcs if value_of(arc, answers) is False)
        words += dict.fromkeys(map(_denied, false))
    return Why(
        next(iter(obstacles.values()), "predicate false"), "; ".join(words) or "its whole row is False"
    )


def _denied(w: W) -> str:
    if w.length is not None:
        return "its time is not up yet" if callable(w.length) else f"it has not waited for {w.length} yet"
    return f"“{w.operands[0].text}” is true" if w.operator == "not" else f"“{w.text}” is false"
