"""The plan of a step: what phases 1 to 3 hand on, and what is left as its trace. It is plain data.

Plans, passages and tokens are made by functions, as plain Python takes much longer to call an `__init__`.
"""

from typing import Any, Final, final

from mypy_extensions import mypyc_attr

from gnsim.engine.tokens import LiveToken

# The status of a gate: active, or the reason against.
ACTIVE: Final = 0
CONDITION: Final = 1
NOT_ITS_TIME: Final = 2

NOTHING: Final[list[Any]] = []  # stands for each list that most steps leave empty; nothing appends to it


@final
@mypyc_attr(acyclic=True)
class Gate:
    """The activation of a transition that has a rule, as of one step."""

    __slots__ = ("asked", "closes", "drew", "index", "lasts", "opens", "status", "used")

    def __init__(
        self, index: int, status: int, opens: float, closes: float, lasts: bool, used: dict[int, int] | None
    ) -> None:
        self.index = index
        self.status = status
        self.opens = opens  # the first tick at which it may activate
        self.closes = closes  # if it is active: the first at which it no longer is
        self.lasts = lasts  # longer than a step
        self.used = used  # of each arc with a capacity, in this activation
        self.asked = False  # for its next start, in this step
        self.drew = False  # and then drew from the generator

    def __reduce__(self) -> tuple[Any, ...]:
        return Gate, (self.index, self.status, self.opens, self.closes, self.lasts, self.used)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Passage:
    """A token, what it found in its row, and what it or one part of it becomes."""

    __slots__ = ("answers", "part", "token")

    token: LiveToken
    answers: int
    part: LiveToken

    def __reduce__(self) -> tuple[Any, ...]:
        return new_passage, (self.token, self.answers, self.part)


def new_passage(token: LiveToken, answers: int, part: LiveToken) -> Passage:
    """Return a passage."""
    passage = Passage()
    passage.token = token
    passage.answers = answers
    passage.part = part
    return passage


Refusal = tuple[LiveToken, int]  # a token that was tried and stays, and what it found in its row
Refusals = tuple[LiveToken, int, Any]  # the last refusal, and the `Refusals` before it or None


@final
@mypyc_attr(acyclic=True)
class Union:
    """One merge: the tokens that stayed, the passages of the others (loops first), and the token that they make."""

    __slots__ = ("moved", "stayed", "token")

    def __init__(self, stayed: list[LiveToken], moved: list[Passage], token: LiveToken) -> None:
        self.stayed = stayed
        self.moved = moved
        self.token = token

    def __reduce__(self) -> tuple[Any, ...]:
        return Union, (self.stayed, self.moved, self.token)


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Plan:
    """One step, or a series of equal idle ones: from `began` steps made to `ended`, and from tick `now` to `then`."""

    began: int = 0
    ended: int = 0
    now: float = 0.0
    then: float = 0.0
    needs: int = 0
    passages: list[Passage] = NOTHING
    refused: Refusals | None = None
    # Most steps leave the rest at these defaults, which cost plain Python nothing.
    edits: list[Any] = NOTHING  # made before it
    left: list[LiveToken] = NOTHING
    gates: list[Gate] = NOTHING
    splits: list[list[Passage]] = NOTHING
    unions: list[Union] = NOTHING
    landings: list[Passage] = NOTHING  # the passages after merging
    entered: list[LiveToken] = NOTHING
    kept_outside: list[LiveToken] = NOTHING
    new_ids: int = 0

    def size(self) -> int:
        """Return the number of its passages and refusals."""
        size, refused = len(self.passages), self.refused
        while refused is not None:
            size, refused = size + 1, refused[2]
        return size

    def refusals(self) -> list[Refusal]:
        """Return the tokens that were tried and stay, in that order."""
        refusals: list[Refusal] = []
        chain = self.refused
        while chain is not None:
            token, answers, chain = chain
            refusals.append((token, answers))
        refusals.reverse()
        return refusals

    def __reduce__(self) -> tuple[Any, ...]:
        fields = {name: getattr(self, name) for name in _KEPT}
        return _unpickled, (self.began, self.now, self.then, self.refusals(), fields)


def new_plan(began: int, now: float, then: float) -> Plan:
    """Return the empty plan of one step."""
    plan = Plan()
    plan.began = began
    plan.ended = began + 1
    plan.now = now
    plan.then = then
    # Each step reads these, and plain Python finds a default of the class more slowly.
    plan.passages = NOTHING
    plan.refused = None
    plan.needs = 0
    return plan


_KEPT: Final = (
    *("ended", "edits", "left", "gates", "passages", "splits", "unions", "landings"),
    *("entered", "kept_outside"),
)


def _unpickled(began: int, now: float, then: float, refusals: list[Refusal], fields: dict[str, Any]) -> Plan:
    plan = new_plan(began, now, then)
    for token, answers in refusals:
        plan.refused = token, answers, plan.refused
    for name, value in fields.items():
        setattr(plan, name, value)
    return plan
