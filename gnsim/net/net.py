"""The net."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from gnsim.collector import rare_collections
from gnsim.display import Displayed
from gnsim.errors import DefinitionError, UnknownNameError, did_you_mean
from gnsim.net.charts import Chart, Plot
from gnsim.net.frozen import FrozenDict
from gnsim.net.functions import Function
from gnsim.net.parts import Place, Source, Splitting, Token, Transition, as_plain
from gnsim.net.predicates import W
from gnsim.net.sketches import Sketch
from gnsim.net.subnets import Measure, Part, Subnet, changed, expanded, settled_ports
from gnsim.net.validation import find_mistakes, misplaced_slashes

if TYPE_CHECKING:
    import networkx

Named = TypeVar("Named")


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Net(Displayed):
    """A generalized net. It is frozen, and making it raises one `DefinitionError` with all its mistakes.

    transitions: `Transition`s and `Subnet`s. The attribute holds the transitions of the flat net, and the
        attribute `subnets` each sub-net, at any depth, by its full name.
    places: only those that do something need be given. The attribute holds every place of the net.
    tokens: `Token`s and `Source`s.
    start, duration: the clock's first reading, and how long a run may last.
    time_step: what a step adds to the clock. Lengths of time are rounded up to whole steps of it; 0 is exact
        time. By default it is 1, and lengths must be whole.
    split: stands for the `split` of each of its own transitions that gives none.

    The rest says how to present a run, and never affects one:

    charts: the `Chart`s, `Plot`s and `Sketch`es that the player opens first and `gnsim run --plots` saves.
    columns: the transitions of each column of the picture, from the left and from the top. Others are placed for you.
    measures: names for functions `(state)` that give a number at the end of a run; sweeps tabulate them.
    status: a function `(state)` for the line of text beside the progress bar.
    report: a function `(state)` for the closing report: a list of sentences and tables (lists of dicts).
    result: a function `(state)` for what the run delivers: an object whose `save(path)` `gnsim run --save` calls.
    """

    name: str
    transitions: tuple[Transition, ...]
    places: tuple[Place, ...]
    tokens: tuple[Token | Source, ...]
    subnets: Mapping[str, Subnet] = field(init=False)
    start: float
    time_step: float
    rounds: bool = field(init=False)  # whether time_step was given, so that lengths need not be whole
    duration: float | None
    split: Splitting
    description: str
    charts: tuple[Chart | Plot | Sketch, ...]
    columns: tuple[tuple[str, ...], ...] | None
    measures: Mapping[str, Function]
    status: Function | None
    report: Function | None
    result: Function | None
    _parts: tuple[Part, ...] = field(init=False)
    _given_columns: tuple[tuple[str, ...], ...] | None = field(init=False)
    _places: dict[str, Place] = field(init=False)
    _transitions: dict[str, Transition] = field(init=False)
    _producers: dict[str, Transition] = field(init=False)
    _consumers: dict[str, Transition] = field(init=False)

    def __init__(
        self,
        name: str,
        *,
        transitions: Iterable[Transition | Subnet],
        places: Iterable[Place] = (),
        tokens: Iterable[Token | Source] = (),
        start: float = 0,
        time_step: float | None = None,
        duration: float | None = None,
        split: Splitting = None,
        description: str = "",
        charts: Iterable[Chart | Plot | Sketch] = (),
        columns: Iterable[Iterable[str]] | None = None,
        measures: Mapping[str, Function] | None = None,
        status: Function | None = None,
        report: Function | None = None,
        result: Function | None = None,
    ) -> None:
        if not isinstance(measures or {}, Mapping):
            raise DefinitionError([f"measures must be a dict of names and functions, not {measures!r}."])
        vars(self).update(
            name=name,
            start=as_plain(start),
            time_step=1 if time_step is None else as_plain(time_step),
            rounds=time_step is not None,
            duration=as_plain(duration),
            split=as_plain(split),
            description=description,
            charts=_as_tuple(charts),
            columns=_as_columns(columns),
            status=status,
            report=report,
            result=result,
        )
        transitions, places = _as_tuple(transitions), _as_tuple(places)
        with rare_collections():
            parts = [
                *(part for z in transitions for part in self._brought_by(z)),
                *(Part("places", place) for place in places),
                *(Part("tokens", token) for token in _as_tuple(tokens)),
                *(Part("measures", Measure(*measure)) for measure in (measures or {}).items()),
            ]
            self._assemble(parts, misplaced_slashes([*transitions, *places], ()))

    def _brought_by(self, z: Any, owner: str = "") -> list[Part]:
        if isinstance(z, Subnet):
            return expanded(z)
        split = self.subnets[owner].net.split if owner else self.split
        if isinstance(z, Transition) and z.split is None and split in (False, True, "open"):
            z = changed(z, split=split)
        return [Part("transitions", z)]

    def _assemble(self, parts: list[Part], mistakes: list[str]) -> None:
        def all_in(role: str) -> tuple[Any, ...]:
            return tuple(part.value for part in parts if part.role == role)

        fields = vars(self)
        fields.update(
            _parts=tuple(parts),
            transitions=all_in("transitions"),
            places=settled_ports(parts, mistakes),
            tokens=all_in("tokens"),
            measures=FrozenDict(all_in("measures")),
        )
        if mistakes := find_mistakes(self, all_in("subnets"), mistakes):
            raise DefinitionError(mistakes, f"The net {self.name!r}")
        given = {place.name: place for place in self.places}
        names = dict.fromkeys([*(p for z in self.transitions for p in (*z.inputs, *z.outputs)), *given])
        places = {name: given.get(name) or Place(name) for name in names}
        fields.update(
            places=tuple(places.values()),
            _given_columns=self.columns,
            columns=_with_inner_columns(self.columns, all_in("subnets")),
            subnets=FrozenDict({subnet.name: subnet for subnet in all_in("subnets")}),
            _places=places,
            _transitions={z.name: z for z in self.transitions},
            _producers={place: z for z in self.transitions for place in z.outputs},
            _consumers={place: z for z in self.transitions for place in z.inputs},
        )

    def __repr__(self) -> str:
        return f"<Net {self.name!r}: {len(self.transitions)} transitions, {len(self.places)} places>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_program"}  # the engine's cache

    def replace(
        self, *parts: Place | Transition | Subnet, columns: Iterable[Iterable[str]] | None = None
    ) -> "Net":
        """Return a net in which each given part takes the place of the one with its name, which may be a full one.

        A `Subnet` in place of a `Transition` refines it, and must have its inputs and outputs as ports.
        `columns` arranges the picture anew.
        """
        held, mistakes = (
            list(self._parts),
            misplaced_slashes(parts, [*self._places, *self._transitions, *self.subnets]),
        )
        places = {self.place(new.name).name: new for new in parts if isinstance(new, Place)}
        for new in parts:
            if isinstance(new, Transition | Subnet):
                held = self._with_transition(held, new, mistakes)
            elif not isinstance(new, Place):
                mistakes.append(f"replace takes Places, Transitions and Subnets, not {new!r}.")
        held = [part for part in held if part.role != "places" or part.value.name not in places]
        held += [Part("places", place) for place in places.values()]
        left = {part.value.name for part in held if part.role in ("transitions", "subnets")}
        given = self._given_columns
        kept = given and tuple(tuple(filter(left.__contains__, column)) for column in given)
        net: Net = changed(self, columns=kept if columns is None else _as_columns(columns))
        net._assemble(held, mistakes)
        return net

    def _with_transition(self, held: list[Part], new: Transition | Subnet, mistakes: list[str]) -> list[Part]:
        old = _look_up("transition or sub-net", new.name, {**self.subnets, **self._transitions})
        if isinstance(new, Subnet) and isinstance(old, Transition):
            mistakes += [
                f"The sub-net {new.name!r} refines a transition, so {place!r} must be among its ports."
                for place in dict.fromkeys((*old.inputs, *old.outputs))
                if place not in new.ports.values()
            ]
        gone = [p.is_within(new.name) or (p.role == "transitions" and p.value.name == new.name) for p in held]
        at, owner = gone.index(True), new.name.rpartition("/")[0]
        brought = [part._replace(owner=part.owner or owner) for part in self._brought_by(new, owner)]
        kept = [part for part, goes in zip(held, gone, strict=True) if not goes]
        return [*kept[:at], *brought, *kept[at:]]

    def place(self, name: str) -> Place:
        """Return the place of that name."""
        return _look_up("place", name, self._places)

    def transition(self, name: str) -> Transition:
        """Return the transition of that name."""
        return _look_up("transition", name, self._transitions)

    def producer(self, place: str) -> Transition | None:
        """Return the transition of which the place is an output, if there is one."""
        return self._producers.get(place)

    def consumer(self, place: str) -> Transition | None:
        """Return the transition of which the place is an input, if there is one."""
        return self._consumers.get(place)

    def simple_predicates(self) -> Iterator[W]:
        """Yield the `W`s of all cells, taking apart those made with ~, & and |."""
        return (
            w for z in self.transitions for *_, cell in z.arcs() if cell is not True for w in cell.atoms()
        )

    def to_networkx(self) -> "networkx.DiGraph[str]":
        """Return the graph of where tokens can go: a node for each place, an edge for each cell that is not False.

        Nodes have the attribute `place`; edges have `transition` (its name), `predicate` and `capacity`.
        """
        import networkx

        graph: networkx.DiGraph[str] = networkx.DiGraph(name=self.name)
        graph.add_nodes_from((place.name, {"place": place}) for place in self.places)
        for z in self.transitions:
            limits = z.arc_capacities()
            for row, column, cell in z.arcs():
                graph.add_edge(
                    row, column, transition=z.name, predicate=cell, capacity=limits.get((row, column))
                )
        return graph


def by_priority(net: Net, places: Iterable[str]) -> list[str]:
    """Return places in the order in which a step tries them."""
    return sorted(places, key=lambda name: -net.place(name).priority)


def _with_inner_columns(given: Any, subnets: Iterable[Subnet]) -> Any:
    """Add the columns of each sub-net whose parts have not been arranged from outside."""
    columns = list(given or ())
    arranged = {name.rpartition("/")[0] for column in columns for name in column}
    for subnet in subnets:
        if subnet.name not in arranged:
            inner = [tuple(f"{subnet.name}/{name}" for name in c) for c in subnet.net._given_columns or ()]
            arranged.update(name.rpartition("/")[0] for column in inner for name in column)
            columns += inner
    return tuple(columns) or given


def _as_columns(columns: Any) -> Any:
    """Return lists of names as tuples. Anything else is left for validation to word."""
    is_nested = isinstance(columns, list | tuple) and all(isinstance(c, list | tuple) for c in columns)
    return tuple(map(tuple, columns)) if is_nested else columns


def _look_up(kind: str, name: str, parts: Mapping[str, Named]) -> Named:
    if name not in parts:
        raise UnknownNameError(f"The net has no {kind} {name!r}.{did_you_mean(name, parts)}")
    return parts[name]


def _as_tuple(parts: Any) -> tuple[Any, ...]:
    return tuple(parts) if isinstance(parts, Iterable) else (parts,)
