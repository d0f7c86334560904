"""The rules that a definition must keep. Each breach is worded with its rule and its fix."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from gnsim.errors import DefinitionError, did_you_mean
from gnsim.net.charts import Chart, Plot
from gnsim.net.conditions import Condition
from gnsim.net.functions import arity
from gnsim.net.parts import Place, Source, Token, Transition
from gnsim.net.predicates import W, after
from gnsim.net.sketches import Sketch
from gnsim.net.subnets import Subnet

if TYPE_CHECKING:
    from gnsim.net.net import Net

MOST_MISTAKES = 50
DEEPEST_NESTING = 100
NOT_WHOLE = (
    "which is not a whole number of time steps. Give the net time_step=0 for exact time, "
    "or time_step=1 to round such lengths up."
)
_INTEGRAL = int | np.integer
_REAL = _INTEGRAL | float | np.floating

Rule = tuple[Callable[[Any], bool], str]  # a test, and what passes it in words


def is_number(value: object) -> bool:
    """Whether the value is a real number, not a bool and not NaN."""
    return isinstance(value, _REAL) and type(value) is not bool and bool(value == value)


def is_whole(length: Any) -> bool:
    """Whether a length of time is a whole number, forgiving binary rounding. An endless one counts."""
    return bool(length == math.inf or abs(length - round(length)) <= 1e-9)


def _whole(least: int) -> Rule:
    def test(value: Any) -> bool:
        return isinstance(value, _INTEGRAL) and type(value) is not bool and bool(value >= least)

    return test, f"a whole number from {least} up"


def _function(arguments: str, most: int, least: int = 1) -> Rule:
    def test(value: Any) -> bool:
        if not callable(value):
            return False
        required, accepted = arity(value)
        return required <= most and accepted >= least

    return test, f"a function of {arguments}"


def _either(one: Rule, other: Rule) -> Rule:
    return lambda value: one[0](value) or other[0](value), f"{one[1]} or {other[1]}"


_FULL_NAME: Rule = (lambda value: isinstance(value, str) and value.strip() != "", "text that is not empty")
_NAME: Rule = (
    lambda value: _FULL_NAME[0](value) and "/" not in value,
    "text that is not empty and has no '/' (which is kept for sub-nets)",
)
_TEXT: Rule = (lambda value: isinstance(value, str), "text")
_FLAG: Rule = (lambda value: isinstance(value, bool), "True, False")
_NUMBER: Rule = (lambda value: is_number(value) and math.isfinite(value), "a number")
_PERIOD: Rule = (lambda value: _NUMBER[0](value) and value > 0, "a number above 0")
_LENGTH: Rule = (lambda value: is_number(value) and value >= 0, "a number from 0 up")
_MAPPING: Rule = (lambda value: isinstance(value, Mapping), 'a dict such as {"total": 250}')
_NAMES: Rule = (lambda value: isinstance(value, tuple), 'a list of names, such as ["total"]')
_COUNT = _whole(0)
_OF_TOKEN = _function("(token) or (token, state)", 2)
_OF_STATE = _function("(state)", 1)

_DELAY = _either(_LENGTH, _OF_TOKEN)
_SPLIT: Rule = (lambda value: isinstance(value, bool) or value == "open", 'None, False, True or "open"')
_BY_NAME: Rule = (
    lambda value: isinstance(value, Mapping) and all(map(callable, value.values())),
    'a dict of functions such as {"q": sum}',
)

_PART = {"name": _FULL_NAME, "priority": _NUMBER, "description": _TEXT}
_TOKEN = {**_PART, "name": _NAME, "place": _TEXT, "chars": _MAPPING, "enters": _NUMBER, "history": _whole(1)}
_NET = {
    "name": _NAME,
    "start": _NUMBER,
    "time_step": (lambda value: _NUMBER[0](value) and value >= 0, "a number above 0, or 0 for exact time"),
    "split": _SPLIT,
    "duration": _LENGTH,
    "description": _TEXT,
    "status": _OF_STATE,
    "report": _OF_STATE,
    "result": _OF_STATE,
}
_RULES: dict[type, dict[str, Rule]] = {
    Transition: {
        **_PART,
        "condition": (lambda value: isinstance(value, Condition), "And(…) or Or(…) of input places"),
        "split": _SPLIT,
        "tokens_per_step": _whole(1),
        "start": _NUMBER,
        "active_for": _either((lambda value: is_number(value) and value > 0, "a number above 0"), _OF_STATE),
        "next_start": _OF_STATE,
    },
    Place: {
        **_PART,
        "on_arrival": _OF_TOKEN,
        "on_loop": _OF_TOKEN,
        "on_split": _function("(token, columns) or (token, columns, state)", 3, 2),
        "order_by": _OF_TOKEN,
        "capacity": _COUNT,
        "delay": _DELAY,
        "merge": _either(_either(_FLAG, _BY_NAME), _function("(tokens) or (tokens, state)", 2)),
        "merge_by": _function('the characteristics alone, such as lambda chars: chars["order"]', 1),
        "keep": _NAMES,
        "show": _NAMES,
        "token_name": _NAME,
        "leave": (_FLAG[0], "True or False"),
    },
    Chart: {"title": _TEXT, "at": _TEXT},
    Plot: {
        "title": _TEXT,
        "at": _either(_TEXT, _NAMES),
        "draw": _function("(tokens)", 1),
        "x_label": _TEXT,
        "y_label": _TEXT,
    },
    Sketch: {"title": _TEXT, "draw": _function("(marking)", 1), "width": _PERIOD, "height": _PERIOD},
    Token: _TOKEN,
    Source: {
        **_TOKEN,
        "chars": _either(_MAPPING, _OF_STATE),
        "every": _either(_PERIOD, _OF_STATE),
        "count": _either(_COUNT, _OF_STATE),
        "when": _OF_STATE,
        "limit": _COUNT,
    },
}
_NEVER_NONE = {"name", "place", "priority", "description", "merge", "leave", "count", "title", "draw"}
_LISTS = {
    "transitions": (Transition, Subnet),
    "places": (Place,),
    "tokens": (Token, Source),
    "charts": (Chart, Plot, Sketch),
}


def misplaced_slashes(given: Iterable[Any], full_names: Collection[str]) -> list[str]:
    """Return a mistake for each name with a "/" in the parts that a user gave, other than those full names."""
    mistakes = []
    for part in given:
        places = (*part.inputs, *part.outputs) if isinstance(part, Transition) else ()
        for name in (
            getattr(part, "name", ""),
            *(part.ports.values() if isinstance(part, Subnet) else places),
        ):
            if isinstance(name, str) and "/" in name and name not in full_names:
                subject = "name" if name == part.name else "a place's name"
                mistakes.append(f"{_called(part)}: {subject} must be {_NAME[1]}, not {name!r}.")
    return mistakes


def find_mistakes(net: "Net", subnets: Sequence[Subnet], found: Iterable[str]) -> list[str]:
    """Return the mistakes `found`, and those of a flat net whose `places` are still only those that were given."""
    mistakes: dict[str, None] = {}
    for mistake in chain(found, _mistakes(net, subnets)):
        if len(mistakes) == MOST_MISTAKES:
            *first, last = mistakes
            return [*first, f"{last} (More follow once these are mended.)"]
        mistakes[mistake] = None
    return list(mistakes)


def _mistakes(net: "Net", subnets: Sequence[Subnet]) -> Iterator[str]:
    yield from _broken_rules(net, _NET)
    if net.start is None:
        yield f"{_called(net)}: start must be a number, not None."
    for name, measure in net.measures.items():
        if not _OF_STATE[0](measure):
            yield f"The measure {name!r} must be {_OF_STATE[1]}, not {measure!r}."
    sound: dict[str, list[Any]] = {}
    for field, kinds in _LISTS.items():
        sound[field] = []
        for part in getattr(net, field):
            for kind in kinds:
                if isinstance(part, kind):
                    sound[field].append(part)
                    yield from _broken_rules(part, _RULES[kind])
                    break
            else:
                wanted = " or ".join(f"{kind.__name__}(…)" for kind in kinds)
                yield f"{field} holds {part!r}, but may only hold {wanted}."
    for transition in sound["transitions"]:
        yield from _in_transition(transition)
    for subnet in subnets:
        yield from _broken_rules(subnet, {"name": _FULL_NAME, "description": _TEXT})
    yield from _named_twice("transitions", [*sound["transitions"], *subnets])
    yield from _named_twice("places", sound["places"])
    yield from _in_wiring(**sound)
    yield from _in_times(net, subnets, sound["transitions"], sound["places"], sound["tokens"])
    if net.columns is not None:
        yield from _in_columns(net.columns, [z.name for z in (*sound["transitions"], *subnets)])


def _in_columns(columns: Any, transitions: list[str]) -> Iterator[str]:
    if not isinstance(columns, tuple) or not all(isinstance(column, tuple) for column in columns):
        yield f'columns must be a list of lists of transitions, such as [["Z1", "Z2"], ["Z3"]], not {columns!r}.'
        return
    known = set(map(str, transitions))
    for name, count in Counter(str(name) for column in columns for name in column).items():
        if name not in known:
            yield f"columns names {name!r}, which is no transition.{did_you_mean(name, known)}"
        elif count > 1:
            yield f"columns names {name!r} {count} times. A transition stands in one column."


def require_sound(token: Token) -> None:
    """Raise the mistakes of a token that is in no net."""
    if mistakes := list(_broken_rules(token, _RULES[Token])):
        raise DefinitionError(mistakes)


def _called(part: Any) -> str:
    return f"{type(part).__name__} {getattr(part, 'name', None) or getattr(part, 'title', '')!r}"


def _broken_rules(part: Any, rules: Mapping[str, Rule]) -> Iterator[str]:
    for field, (test, wanted) in rules.items():
        value = getattr(part, field)
        if (value is not None or field in _NEVER_NONE) and not test(value):
            yield f"{_called(part)}: {field} must be {wanted}, not {_shown(value)}."


def _shown(value: object) -> str:
    return f"a function of {arity(value)[0]} arguments" if callable(value) else repr(value)


def _in_transition(z: Transition) -> Iterator[str]:
    inputs, outputs = z.predicates.rows, z.outputs
    if not inputs or not outputs:
        yield f"{_called(z)} needs at least one input place (a row) and one output place (a column)."
    for name in (*inputs, *outputs):
        if not _FULL_NAME[0](name):
            yield f"{_called(z)}: a place's name must be {_NAME[1]}, not {name!r}."
    for row, column, cell in z.arcs():
        if cell is not True and (problem := _in_predicate(cell)):
            yield f"{_called(z)}, cell {row} → {column}: {problem}"
    if isinstance(z.condition, Condition):
        yield from _in_condition(z, z.condition, 1)
    for row, column, limit in z.capacities.cells() if z.capacities else ():
        for role, name, known in (("input", row, inputs), ("output", column, outputs)):
            if name not in known:
                hint = did_you_mean(name, known)
                yield f"{_called(z)}: capacities names {name!r}, which is not one of its {role}s.{hint}"
        if limit is not None and not _COUNT[0](limit):
            yield f"{_called(z)}: the capacity of {row} → {column} must be {_COUNT[1]} or None, not {limit!r}."


def _in_predicate(cell: object, depth: int = 1) -> str | None:
    if not isinstance(cell, W):
        return f'a predicate must be True, False, W("…", function) or a function, not {cell!r}.'
    if depth > DEEPEST_NESTING:
        return f"the predicate is nested more than {DEEPEST_NESTING} deep. Write it as one function."
    if not isinstance(cell.text, str) or not isinstance(cell.description, str):
        return 'a W takes its words first and its function second: W("…", function).'
    if cell.function is after:
        return "after needs a length of time, as in after(5)."
    if cell.length is not None and not _DELAY[0](cell.length):
        return f"after needs {_DELAY[1]}, not {_shown(cell.length)}."
    if cell.steady not in (None, False, True):
        return f"steady of W({cell.text!r}) must be True or False, not {cell.steady!r}."
    if cell.symbol is not None and not isinstance(cell.symbol, str):
        return f'the symbol of W({cell.text!r}) must be text, such as "U_{{3}}", not {cell.symbol!r}.'
    if cell.function is not None and not _OF_TOKEN[0](cell.function):
        return f"W({cell.text!r}) needs {_OF_TOKEN[1]}, not {_shown(cell.function)}."
    return next(filter(None, (_in_predicate(operand, depth + 1) for operand in cell.operands)), None)


def _in_condition(z: Transition, condition: Condition, depth: int) -> Iterator[str]:
    if depth > DEEPEST_NESTING:
        yield f"{_called(z)}: the condition is nested more than {DEEPEST_NESTING} deep. Flatten it."
        return
    if not condition.terms:
        yield f"{_called(z)}: the condition has an empty {condition!r}. Name input places in it."
    for term in condition.terms:
        if isinstance(term, Condition):
            yield from _in_condition(z, term, depth + 1)
        elif not isinstance(term, str):
            yield f'{_called(z)}: a condition takes place names one by one, as in And("a", "b"), not {term!r}.'
        elif term not in z.predicates.rows:
            hint = did_you_mean(term, z.inputs) or f" Its inputs are {list(z.inputs)}."
            yield f"{_called(z)}: the condition names {term!r}, which is not one of its inputs.{hint}"


def _named_twice(kind: str, parts: list[Any]) -> Iterator[str]:
    for name, count in Counter(str(part.name) for part in parts).items():
        if count > 1:
            yield f"{count} {kind} are named {name!r}. Each needs a name of its own."


def _in_times(
    net: "Net",
    subnets: Sequence[Subnet],
    transitions: list[Transition],
    places: list[Place],
    tokens: list[Any],
) -> Iterator[str]:
    for subnet in subnets:
        if subnet.net.rounds and subnet.net.time_step != net.time_step:
            yield (
                f"{_called(subnet)} has time_step={subnet.net.time_step}, but the outer net's clock counts, whose "
                f"step is {net.time_step}. Give both the same."
            )
    for source in tokens if is_number(net.time_step) and net.time_step == 0 else ():
        if (
            isinstance(source, Source)
            and source.every is None
            and source.when is None
            and source.limit is None
        ):
            yield f"{_called(source)} would make tokens without end at one instant. Give it every, limit or when."
    if net.rounds:
        return
    lengths: list[tuple[Any, str, Any]] = [(place, "delay", place.delay) for place in places]
    for z in transitions:
        lengths.append((z, "active_for", z.active_for))
        for _, _, cell in z.arcs():
            if isinstance(cell, W) and not (cell.operands and _in_predicate(cell)):  # it may nest too deep
                lengths += [(z, "after", w.length) for w in cell.atoms()]
    for part, role, length in lengths:
        if length is not None and _LENGTH[0](length) and not is_whole(length):
            yield f"{_called(part)}: its {role} is {length}, {NOT_WHOLE}"


def _in_wiring(
    transitions: list[Transition],
    places: list[Place],
    tokens: list[Token | Source],
    charts: list[Chart | Plot | Sketch],
) -> Iterator[str]:
    users: dict[str, dict[str, str]] = {"input": {}, "output": {}}
    for z in transitions:
        for role, names in (("input", z.inputs), ("output", z.outputs)):
            for name in map(str, names):
                if name in users[role]:
                    waits = " A token with nowhere to go waits without a loop." * (
                        role == "output" and name in z.inputs
                    )
                    yield (
                        f"Place {name!r} is an {role} of both {users[role][name]!r} and {z.name!r}. A place is "
                        f"an {role} of at most one transition: give each its own place, or make them one.{waits}"
                    )
                users[role][name] = z.name
    wired = users["input"].keys() | users["output"].keys()
    hosts = {str(token.place) for token in tokens}
    for place in places:
        if str(place.name) not in wired and str(place.name) not in hosts:
            hint = did_you_mean(place.name, wired) or " Use it or remove it."
            yield f"{_called(place)} is named by no matrix and no token.{hint}"
        if place.leave is True and (consumer := users["input"].get(str(place.name))):
            yield f"{_called(place)} has leave=True, so it cannot be an input of {consumer!r}. Drop one of them."
        if place.leave is True and place.delay is not None:
            yield f"{_called(place)} has leave=True, so it cannot have a delay. Delay tokens in the place before."
    known = wired | {str(place.name) for place in places}
    for token in tokens:
        if str(token.place) not in known:
            swapped = " A token takes its name first, and its place second." * (str(token.name) in known)
            yield _unknown_place(_called(token), token.place, known) + swapped
    for chart in charts:
        at = getattr(chart, "at", None)
        for named in (*(at if isinstance(at, tuple) else [at]), *getattr(chart, "places", ())):
            if named is not None and named not in known:
                yield _unknown_place(f"The chart {chart.title!r}", named, known)


def _unknown_place(subject: str, place: str, known: Collection[str]) -> str:
    return f"{subject} names the place {place!r}, which is in no matrix.{did_you_mean(place, known)}"
