"""Step records: what happened in a step, and why.

A record is a reading of the plan that the step carried out. It evaluates nothing, and works out each of its
parts only when asked.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gnsim.display import Displayed
from gnsim.engine.edits import Edit
from gnsim.engine.plan import ACTIVE, Plan
from gnsim.engine.program import Site
from gnsim.engine.quiet import is_idle_loop
from gnsim.engine.tokens import LiveToken
from gnsim.net import Net
from gnsim.net.values import opened, same
from gnsim.records.marking import Marking, as_marking, come, gone, redo_edits
from gnsim.records.reasons import Why, closed_by, delay_of, reasons_in, value_of

if TYPE_CHECKING:
    from gnsim.records.recording import Recording


class Cell(NamedTuple):
    """What a token found in one cell of a matrix. `value` is None if the predicate was not evaluated."""

    transition: str
    token: LiveToken
    source: str
    target: str
    value: bool | None
    closed: str | None  # "place full" or "arc used up"


class Move(NamedTuple):
    """A token, or one part of it, passing a transition. `result` is the token that it is, or is part of, after."""

    transition: str
    token: LiveToken
    source: str
    target: str
    result: LiveToken
    idle: bool  # a loop that changed nothing but, perhaps, `came_from`


class Split(NamedTuple):
    """A token that went to several places, and the parts that it became."""

    token: LiveToken
    parts: tuple[LiveToken, ...]


class Merge(NamedTuple):
    """Tokens that became one. The first of `parts` gave it its identity."""

    place: str
    parts: tuple[LiveToken, ...]
    token: LiveToken

    @property
    def overwritten(self) -> dict[str, list[Any]]:
        """For each characteristic on which the parts differed and the last one won, the values that were lost."""
        lost = {}
        for name, value in self.token._chars.items():
            values = [part._chars[name] for part in self.parts if name in part]
            others = [opened(other) for other in values if not same(other, value)]
            if others and same(values[-1], value):
                lost[name] = others
        return lost


class Change(NamedTuple):
    """A characteristic that a function set, that a merged part brought, or that `keep` dropped."""

    token: LiveToken
    name: str
    before: Any  # None if there was none
    after: Any
    kind: Literal["set", "merged", "dropped"]


class Stay(NamedTuple):
    """A token that did not move on.

    `reason` is "predicate false", "place full", "arc used up", "delay", "condition", "not its time" or
    "another token went first". An outcome adds "loops", "just arrived" and "outside".
    """

    token: LiveToken
    place: str
    reason: str
    explanation: str


class StepRecord(Displayed):
    """What happened in step number `step`. Step 0 only admits the first tokens."""

    def __init__(self, recording: "Recording", plan: Plan, step: int) -> None:
        self._recording = recording
        self._plan = plan
        self._step = step

    def __repr__(self) -> str:
        return f"<Step {self.step}: {len(self._plan.passages)} moves, {len(self._plan.unions)} merges>"

    def __reduce__(self) -> tuple[Any, ...]:
        return StepRecord, (self._recording._only(self._plan), self._plan, self._step)

    @property
    def net(self) -> Net:
        """The net of the run."""
        return self._recording.net

    @property
    def step(self) -> int:
        """Its number."""
        return self._step

    @property
    def time(self) -> float:
        """The time at which it ended."""
        time: float = self._recording._program.clock.time(self._plan.then - (self._plan.ended - self._step))
        return time

    @cached_property
    def marking(self) -> Marking:
        """The tokens of each place after the step, as they would be tried."""
        return as_marking(self.net, self._recording._held(self._step).values())

    @property
    def edits(self) -> tuple[Edit, ...]:
        """What was put, taken and changed between the step before and this one."""
        return tuple(self._plan.edits)

    @cached_property
    def active(self) -> tuple[str, ...]:
        """The transitions that were active, in the order of their priorities."""
        plan, program = self._plan, self._recording._program
        tried = {passage.token._origin.index for passage in plan.passages}
        tried.update(token._origin.index for token, _ in plan.refusals())
        tried.update(program.rules[gate.index].inputs[0] for gate in plan.gates if gate.status == ACTIVE)
        return tuple(dict.fromkeys(program.sites[index].transition.name for index in sorted(tried)))

    @cached_property
    def cells(self) -> tuple[Cell, ...]:
        """For each token that was tried, the cells of its row that are not False."""
        tried = dict(self._plan.refusals())
        tried.update((passage.token, passage.answers) for passage in self._plan.passages)
        return tuple(
            Cell(
                site.transition.name,
                token,
                site.name,
                arc.origin.place,
                value_of(arc, found),
                closed_by(arc, found),
            )
            for token, found in sorted(tried.items(), key=lambda item: (item[0]._origin.index, item[0].turn))
            for site in [self._site(token)]
            for arc in site.row.arcs
        )

    @cached_property
    def moves(self) -> tuple[Move, ...]:
        """The moves, loops included, in the order chosen. A split makes one for each part."""
        united = {passage: union.token for union in self._plan.unions for passage in union.moved}
        moves = []
        for passage in self._plan.passages:
            site, part = self._site(passage.token), passage.part
            # A token's first loop is a change for the engine, since it is no longer fresh, but none to show.
            idle = passage not in united and is_idle_loop(passage, False)
            result = united.get(passage, part)
            moves.append(
                Move(site.transition.name, passage.token, site.name, part._origin.place, result, idle)
            )
        return tuple(moves)

    @property
    def size(self) -> int:
        """About how many tokens were tried: a measure of what it costs to keep and show the step."""
        return self._plan.size()

    @property
    def passages(self) -> list[tuple[str, LiveToken, LiveToken]]:
        """`moves` in short, for speed: the transition, the token, and the part of it that came out."""
        return [(self._site(p.token).transition.name, p.token, p.part) for p in self._plan.passages]

    @cached_property
    def splits(self) -> tuple[Split, ...]:
        """The tokens that went to more than one place."""
        return tuple(Split(made[0].token, tuple(p.part for p in made)) for made in self._plan.splits)

    @property
    def merges(self) -> tuple[Merge, ...]:
        """The tokens that united."""
        return tuple(
            Merge(union.token._origin.place, (*union.stayed, *(p.part for p in union.moved)), union.token)
            for union in self._plan.unions
        )

    @cached_property
    def changes(self) -> tuple[Change, ...]:
        """Each characteristic that differs from what the token with that identity had before."""
        earlier = {u.token: [*u.stayed, *(passage.token for passage in u.moved)] for u in self._plan.unions}
        changes = []
        for landing in self._plan.landings:
            token = landing.part
            first, *others = (part._chars for part in earlier.get(token, [landing.token]))
            if first is token._chars:
                continue
            for name, value in token._chars.items():
                if name not in first or not same(first[name], value):
                    brought = any(name in other and same(other[name], value) for other in others)
                    kind: Literal["set", "merged"] = "merged" if brought else "set"
                    changes.append(Change(token, name, opened(first.get(name)), opened(value), kind))
            dropped = (name for name in first if name not in token)
            changes += [Change(token, name, opened(first[name]), None, "dropped") for name in dropped]
        return tuple(changes)

    @property
    def left(self) -> tuple[LiveToken, ...]:
        """The tokens that left the net."""
        return tuple(self._plan.left)

    @property
    def entered(self) -> tuple[LiveToken, ...]:
        """The tokens that entered the net at the end of the step."""
        return () if self._skipped else tuple(self._plan.entered)

    @property
    def kept_outside(self) -> tuple[LiveToken, ...]:
        """The tokens that came due at the end of the step, and wait outside because their place is full."""
        return () if self._skipped else tuple(self._plan.kept_outside)

    @property
    def removed(self) -> list[LiveToken]:
        """The tokens of the marking before the step and its edits that are not in the one after it."""
        return self._difference[0]

    @property
    def added(self) -> list[LiveToken]:
        """The tokens of the marking after the step that are not in that earlier one, in order of arrival."""
        return self._difference[1]

    @cached_property
    def _difference(self) -> tuple[list[LiveToken], list[LiveToken]]:
        if self._skipped:
            return [], []
        edits = [edit for edit in self._plan.edits if not edit.outside]
        removed = [*(edit.before for edit in edits if edit.before), *gone(self._plan)]
        added = [*(edit.after for edit in edits if edit.after), *come(self._plan)]
        fleeting = set(removed).intersection(added) if edits else ()
        return [t for t in removed if t not in fleeting], [t for t in added if t not in fleeting]

    @cached_property
    def stays(self) -> tuple[Stay, ...]:
        """Each token that was in an input place when the step began and did not move, with the reason."""
        if self._step == 0:
            return ()
        moved = {passage.token for passage in self._plan.passages}
        return tuple(
            Stay(token, place, *self.why(token))
            for place, tokens in as_marking(self.net, self._tokens_before()).items()
            if self.net.consumer(place)
            for token in tokens
            if token not in moved
        )

    def why(self, token: LiveToken) -> Why:
        """Return why a token of an input place did not move in this step."""
        why = delay_of(token, self.net)[1]
        if why and token._ready > self._plan.now + (self._step - self._plan.began - 1):
            return why
        return self.reasons.get(token) or self.reasons[token._origin.place]

    @cached_property
    def reasons(self) -> Mapping[LiveToken | str, Why]:
        """`stays` in short, for long queues: by token for those tried or overtaken, and by place for the others."""
        return reasons_in(self._plan, self._recording._program, self._tokens_before)

    def _tokens_before(self) -> list[LiveToken]:
        """Return the tokens as the step found them, after any edits."""
        held = dict(self._recording._held(self._step - 1))
        redo_edits(held, [edit for edit in self._plan.edits if not edit.outside])
        return list(held.values())

    @property
    def _skipped(self) -> bool:
        """Whether this is one of a series of idle steps, of which only the last touches the marking."""
        return self._step < self._plan.ended

    def _site(self, token: LiveToken) -> Site:
        return self._recording._program.sites[token._origin.index]
