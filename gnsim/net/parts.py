"""Transitions, places, tokens and sources. The net that holds them reports their mistakes, all at once."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np

from gnsim.display import Displayed
from gnsim.errors import DefinitionError
from gnsim.net.conditions import Condition, Or
from gnsim.net.frozen import FrozenDict
from gnsim.net.functions import Function
from gnsim.net.matrix import Cells, IndexMatrix, as_matrix
from gnsim.net.predicates import W, as_w
from gnsim.net.values import frozen_characteristics

Splitting = bool | Literal["open"] | None
_FLOAT = float | np.floating


@dataclass(frozen=True, init=False)
class Transition(Displayed):
    """A transition: tokens pass from its rows (input places) to its columns (output places).

    predicates: an `IndexMatrix`, or nested dicts `{input: {output: cell}}`. A cell is `True`, `False` (the
        default), a `W` or a function. The attribute is always an `IndexMatrix` of bools and `W`s.
    condition: the `And`/`Or` of inputs that activates it. By default any input with a ready token does.
    capacities: how many tokens each arc carries in one activation, given like `predicates`; `None` is no limit.
    priority: higher goes first.
    split: where a token goes if several predicates hold. `None`: the run stops and says so. `False`: to the
        first open column. `True`: to all, once all are open. `"open"`: to all that are open.
    tokens_per_step: how many tokens may move from each input in a step; `None` is all that can.
    start: the earliest time of the first activation.
    active_for: how long an activation lasts, or a function `(state)` for it; by default one time step.
    next_start: a function `(state)`, asked after each activation for the earliest time of the next, or `None`
        for never.
    """

    name: str
    predicates: IndexMatrix
    condition: Condition | None
    capacities: IndexMatrix | None
    priority: float
    split: Splitting
    tokens_per_step: int | None
    start: float | None
    active_for: float | Function | None
    next_start: Function | None
    description: str

    def __init__(
        self,
        name: str,
        predicates: Cells,
        *,
        condition: Condition | str | None = None,
        capacities: Cells | None = None,
        priority: float = 0,
        split: Splitting = None,
        tokens_per_step: int | None = 1,
        start: float | None = None,
        active_for: float | Function | None = None,
        next_start: Function | None = None,
        description: str = "",
    ) -> None:
        vars(self).update(
            name=name,
            predicates=_with_plain_cells(_matrix(name, "predicates", predicates, False)),
            condition=Or(condition) if isinstance(condition, str) else condition,
            capacities=None
            if capacities is None
            else _with_limits(_matrix(name, "capacities", capacities, None)),
            priority=priority,
            split=split,
            tokens_per_step=_as_limit(tokens_per_step),
            start=start,
            active_for=active_for,
            next_start=next_start,
            description=description,
        )
        _make_plain(self)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The input places, in the order written."""
        return tuple(self.predicates.rows)

    @property
    def outputs(self) -> tuple[str, ...]:
        """The output places, in the order written."""
        return self.predicates.columns

    @property
    def type(self) -> Condition:
        """The condition in force: the one given, or else ∨ of all inputs."""
        return self.condition or Or(*self.inputs)

    def arcs(self) -> Iterator[tuple[str, str, Literal[True] | W]]:
        """Yield (input, output, predicate) for each cell that is not `False`."""
        return (arc for arc in self.predicates.cells() if arc[2] is not False)

    def row(self, place: str) -> dict[str, Literal[True] | W]:
        """Return the cells of an input's row that are not `False`, by output."""
        cells = zip(self.outputs, self.predicates.rows[place], strict=True)
        return {column: cell for column, cell in cells if cell is not False}

    def arc_capacities(self) -> dict[tuple[str, str], int]:
        """Return the capacity of each (input, output) that has one."""
        cells = self.capacities.cells() if self.capacities else ()
        return {(row, column): limit for row, column, limit in cells if limit is not None}


def _matrix(transition: str, role: str, cells: Cells, missing: object) -> IndexMatrix:
    matrix = as_matrix(cells, missing)
    if matrix is None:
        forms = "an IndexMatrix or nested dicts, {input: {output: cell}}"
        raise DefinitionError([f"Transition {transition!r}: {role} must be {forms}, not {cells!r}."])
    return matrix


def as_whole(value: Any) -> Any:
    """Return 2.0 or NumPy's 2 as 2, and anything else as it is."""
    is_whole = isinstance(value, np.integer) or (isinstance(value, _FLOAT) and value.is_integer())
    return int(value) if is_whole else value


def _as_limit(value: Any) -> Any:
    return None if isinstance(value, _FLOAT) and value == math.inf else as_whole(value)


def as_plain(value: Any) -> Any:
    """Return one of NumPy's numbers or flags as Python's, which neither overflow nor lose digits."""
    return (
        value.item()
        if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64)
        else value
    )


def _make_plain(part: object) -> None:
    fields = vars(part)
    for name, value in fields.items():
        if value is not None and isinstance(value, np.generic):
            fields[name] = as_plain(value)


def _with_limits(matrix: IndexMatrix) -> IndexMatrix:
    rows = {row: [_as_limit(cell) for cell in cells] for row, cells in matrix.rows.items()}
    return IndexMatrix(columns=matrix.columns, rows=rows, description=matrix.description)


def _with_plain_cells(matrix: IndexMatrix) -> IndexMatrix:
    """Turn NumPy's bools into Python's, and each bare function into one W."""
    plain: dict[int, bool | W] = {
        id(cell): as_w(cell) if callable(cell) else bool(cell)
        for cells in matrix.rows.values()
        for cell in cells
        if callable(cell) or isinstance(cell, np.bool_)
    }
    if not plain:
        return matrix
    rows = {row: [plain.get(id(cell), cell) for cell in cells] for row, cells in matrix.rows.items()}
    return IndexMatrix(columns=matrix.columns, rows=rows, description=matrix.description)


@dataclass(frozen=True)
class Place:
    """What a place does to its tokens. A place that only holds them needs no `Place`.

    on_arrival: the characteristic function, `(token)` or `(token, state)`, for tokens that come from another
        place. It returns a mapping of changes, or `None`.
    on_loop: the same, for a token that loops from this place back into it.
    on_split: a function `(token, columns)` or `(token, columns, state)` for a token that leaves this place by two
        columns or more. It returns `{column: changes}`, which is how a quantity is divided.
    capacity: the most tokens it holds; `None` is no limit.
    priority: higher goes first, among a transition's inputs and among its outputs.
    delay: how long a token stays before it is ready to move, or a function `(token)` or `(token, state)` for it.
    order_by: a function `(token)` or `(token, state)` for a key, asked when the token comes. Among tokens of one
        priority the lowest key goes first.
    merge: `True` unites each token that arrives or loops with all others here, and later characteristics overwrite
        earlier ones. `{"q": sum}` does the same, but gives `q` that function of the list of the parts' values. A
        function `(tokens)` or `(tokens, state)` returns any changes for the united token.
    merge_by: a function from a token's characteristics to a key. Only tokens with equal keys unite: a join.
    keep: the only characteristics that an arrival keeps, after `on_arrival`.
    token_name: the name that arrivals take.
    leave: tokens leave the net in the step after they arrive.
    show: the characteristics that pictures write beside its tokens.
    """

    name: str
    _: KW_ONLY
    on_arrival: Function | None = None
    on_loop: Function | None = None
    capacity: int | None = None
    priority: float = 0
    delay: float | Function | None = None
    merge: bool | Mapping[str, Function] | Function = False
    merge_by: Function | None = None
    keep: Sequence[str] | None = None
    token_name: str | None = None
    leave: bool = False
    on_split: Function | None = None
    order_by: Function | None = None
    show: Sequence[str] | None = None
    description: str = ""

    def __post_init__(self) -> None:
        for field in ("keep", "show"):
            names = getattr(self, field)
            if names is not None and isinstance(names, Iterable) and not isinstance(names, str):
                object.__setattr__(self, field, tuple(names))
        merge = FrozenDict(self.merge) if isinstance(self.merge, Mapping) else self.merge
        vars(self).update(capacity=_as_limit(self.capacity), merge=merge)
        _make_plain(self)

    @property
    def merges(self) -> bool:
        """Whether tokens unite here."""
        return self.merge is not False or self.merge_by is not None


def _settle(part: "Token | Source") -> None:
    object.__setattr__(part, "history", _as_limit(part.history))
    _make_plain(part)
    if part.chars is None or isinstance(part.chars, Mapping):
        object.__setattr__(part, "chars", frozen_characteristics(part.chars or {}))


@dataclass(frozen=True)
class Token:
    """A token that enters `place` with the characteristics `chars`, which are copied.

    priority: higher is tried first in its place.
    enters: the time at which it enters; by default the net's start. It waits outside while its place is full.
    history: how many values of each characteristic `token.history(name)` keeps; `None` keeps all.
    """

    name: str
    place: str
    chars: Mapping[str, Any] | None = None
    _: KW_ONLY
    priority: float = 0
    enters: float | None = None
    history: int | None = 1
    description: str = ""

    def __post_init__(self) -> None:
        _settle(self)


@dataclass(frozen=True)
class Source:
    """A generator of tokens, listed among a net's `tokens`. Its other arguments are those of `Token`.

    chars: a mapping, or a function `(state)` that returns one for each token.
    every: the time from one chance to make a token to the next, or a function `(state)` for it; by default one
        time step.
    when: a function `(state)`; tokens are made only if it returns true.
    count: how many tokens it makes each time, or a function `(state)` for that.
    limit: the most tokens it makes; `None` is no limit.
    """

    name: str
    place: str
    chars: Mapping[str, Any] | Function | None = None
    _: KW_ONLY
    priority: float = 0
    enters: float | None = None
    history: int | None = 1
    every: float | Function | None = None
    when: Function | None = None
    limit: int | None = None
    count: int | Function = 1
    description: str = ""

    def __post_init__(self) -> None:
        _settle(self)
        vars(self).update(limit=_as_limit(self.limit), count=as_whole(self.count))
