"""Calling a user's function. The state remembers which one, so that the step can blame it for any error."""

from collections.abc import Callable
from typing import Any, final

from gnsim.engine import failures
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken
from gnsim.net.context import broken_loan
from gnsim.net.scopes import Scope


class Test:
    """A cell's predicate, or an operand of one."""

    def holds(self, subject: Any, state: State) -> bool:
        """Evaluate it for a token."""
        raise NotImplementedError


@final
class Call(Test):
    """One use of a user's function in a net.

    source: the function as it was given, or None for the `ask` of a described predicate.
    function: the same or an adapter, which takes a subject and, with `takes_state`, the state.
    """

    def __init__(
        self, index: int, where: str, source: Any, function: Callable[..., Any], takes_state: bool
    ) -> None:
        self.function = function
        self.takes_state = takes_state
        self.index = index
        self.where = where
        self.source = source
        self.scope: Scope | None = None
        self.steady: bool | None = None  # what its author vouches
        self.is_predicate = False
        self.asked = 0  # for a predicate: the bits of a row's answers that show it to have been asked

    def on(self, subject: object, state: State) -> Any:
        """Return what the function returns."""
        state._calling = self
        state._subject = subject
        function = self.function
        return function(subject, state) if self.takes_state else function(subject)

    def holds(self, subject: Any, state: State) -> bool:
        """Return its answer, which must be a bool."""
        state._calling = self
        state._subject = subject
        function = self.function
        answer = function(subject, state) if self.takes_state else function(subject)
        return False if answer is False else answer is True or failures.as_bool(answer)

    def change(self, token: LiveToken, state: State) -> None:
        """Apply the changes that it returns for a token."""
        changes = self.on(token, state)
        if type(changes) is dict:
            token._change(changes)
        elif changes is not None:
            token._change(failures.as_changes(changes))


@final
class Length:
    """A length of time that a net gives: a number, or a function for it."""

    def __init__(self, fixed: float, call: Call | None, must_be_whole: bool) -> None:
        self.fixed = fixed
        self.call = call
        self.must_be_whole = must_be_whole

    def of(self, subject: object, state: State) -> float:
        """Return the length for this token or state."""
        if self.call is None:
            return self.fixed
        value = self.call.on(subject, state)
        if type(value) is int and 0 <= value < 1_000_000_000:
            return float(value)
        if type(value) is float and value >= 0.0 and not self.must_be_whole:
            return value
        return failures.as_length(value, self.must_be_whole)


def take_back_things(state: State, step: int) -> None:
    """Note who has read a thing in that step, and raise if one has been changed in place."""
    loans, state._loans = state._loans, []
    for loan in loans:
        call: Call = loan.borrower
        if not call.steady:
            state._handled[call.index] = step
            if loan.before.generators and state._program.clock.exact:
                state._dice[call.index] = loan.things
    broken = broken_loan(loans)
    if broken is not None:
        state._calling, state._subject = broken.borrower, broken.subject
        raise failures.changed_in_place(broken.name, broken.things)


def blamed(error: BaseException, state: State, step: int) -> BaseException:
    """Return an error of the function last called as one that names the step, the token and the user's line."""
    call, state._calling, state._loans, state._answers = state._calling, None, [], 0
    if call is None or not isinstance(error, Exception):
        return error
    return failures.failure(step, call.where, error, state._subject, call.source)
