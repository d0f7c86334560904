"""The program: a net with all that can be known before a run resolved. Runs share it, and `wiring` makes it."""

from typing import Any, Final, final

from gnsim.engine.calls import Call, Length, Test
from gnsim.engine.clock import Clock
from gnsim.engine.tokens import Origin
from gnsim.net.values import Stored

# What a token finds in its row is one number, its `answers`. Each column has these four bits in it, times the arc's
# `yes`, and each `Remembered` predicate two more.
YES: Final = 1
FULL: Final = 2
USED_UP: Final = 4
NO: Final = 8

# What a move asks of phase 3, so that a step pays only for what its moves use.
ONWARD: Final = 1
ON_LOOP: Final = 2
RECEIVE: Final = 4
SETTLE: Final = 8
MERGE: Final = 16  # from here up, the tokens that land are not those that left, one for one
SPLIT: Final = 32

UNLIMITED: Final = -1


@final
class Arc:
    """A cell of a matrix that is not False."""

    def __init__(self, index: int, origin: Origin, predicate: Test | None, yes: int) -> None:
        self.predicate = predicate  # None for True
        self.origin = origin  # of the tokens that pass it
        self.yes = yes
        self.needs = 0
        self.can_close = False
        self.books = False  # a passage counts against some capacity
        self.needs_room = False
        self.target = origin.index
        self.no = yes * NO
        self.full = yes * FULL
        self.index = index  # among all arcs
        self.capacity = UNLIMITED
        self.gate = -1  # that counts its use, if it has a capacity


@final
class Row:
    """The row of an input place in its transition's matrix. Other places have an empty one."""

    def __init__(self, index: int) -> None:
        # What every move reads comes first, and so lies together in memory.
        self.arcs: tuple[Arc, ...] = ()
        self.allowance = UNLIMITED  # tokens_per_step
        self.takes_first = False
        self.asks_closed = False  # split=True
        self.remembers = False  # one of its predicates is `Remembered`
        self.frees_room = False  # a token that goes makes room for another
        self.may_split = False
        self.may_block = False  # one token's refusal may spare the rest of the queue a try
        self.only_times_out = False  # its predicates are `after`s, and no column is a full join
        self.feeds_full_join = False
        self.outlet = -1  # its only column, if that place being full is all that can stop a token unasked
        self.yeses = 0  # the `yes` of all its arcs
        self.loop = 0  # and of the one back into its place
        self.index = index  # of its place
        self.predicates: list[Call] = []


@final
class Site:
    """A place: what it does to tokens, and the transition that it feeds."""

    def __init__(self, index: int, spec: Any) -> None:
        self.row = Row(index)
        self.bounded = False  # whether it can be full for a move
        self.settles = False  # it has a delay, time-outs or a key
        self.token_name: str | None = None
        self.on_arrival: Call | None = None
        self.keep: frozenset[Any] | None = None
        self.on_split: Call | None = None
        self.on_loop: Call | None = None
        self.merges = False
        self.merge: Call | None = None
        self.merge_by: Call | None = None
        self.delay: Length | None = None
        self.timeouts: list[Length] = []
        self.order_by: Call | None = None
        self.capacity = UNLIMITED  # for entering
        self.leave = False

        self.index = index  # inputs come first, in the order in which a step tries them
        self.name: str = spec.name
        self.transition: Any = None
        self.transition_index = -1  # by priority
        self.gate = -1  # the number of the transition's rule, if it has one


@final
class Type:
    """A transition's ∧/∨ condition, on places by number."""

    def __init__(self, decisive: bool, places: list[int], nested: list["Type"]) -> None:
        self.decisive = decisive  # True for ∨
        self.places = places
        self.nested = nested


@final
class Rule:
    """When a transition is active. One that is active whenever it has a ready token needs no rule."""

    def __init__(self, transition: Any, condition: Type, inputs: list[int], start: float) -> None:
        self.transition = transition
        self.condition = condition
        self.inputs = inputs
        self.start = start
        self.active_for: Length | None = None
        self.next_start: Call | None = None


@final
class Feed:
    """A `Source`, or a `Token` as a source of one."""

    def __init__(
        self, name: str, origin: Origin, priority: Any, depth: int, chars: Stored, first: float
    ) -> None:
        self.name = name
        self.origin = origin
        self.priority = priority
        self.depth = depth
        self.chars = chars
        self.first = first  # the time at which it is first due
        self.index = 0  # in the order listed
        self.limit = 1
        self.count = 1
        self.every: Length | None = None
        self.each_step = False
        self.makes_chars: Call | None = None
        self.makes_count: Call | None = None
        self.when: Call | None = None


@final
class Program:
    """A net, resolved."""

    def __init__(self, net: Any, clock: Clock) -> None:
        self.net = net
        self.clock = clock
        self.sites: list[Site] = []
        self.numbers: dict[Any, int] = {}  # of the sites, by name
        self.exits: list[int] = []
        self.joins: list[int] = []
        self.rules: list[Rule] = []
        self.feeds: list[Feed] = []
        self.calls: list[Call] = []
        self.has_subnets = False
        self.priority: Any = None  # that all tokens have, if they do
        self.order_can_be_seen = False  # by a function that runs in quiet steps, as it gets the state

    def __reduce__(self) -> tuple[Any, ...]:
        from gnsim.engine.wiring import program_of

        return program_of, (self.net,)
