"""The tokens of a place whose row asks nothing but time-outs, so that a step need not try each of them."""

from typing import final

from gnsim.engine.agenda import Agenda
from gnsim.engine.tokens import LiveToken, position


@final
class Waiters:
    """Tells the tokens whose first time-out has passed from the others, which all fare alike."""

    def __init__(self) -> None:
        self.patient = Agenda()
        self._overdue: dict[int, LiveToken] = {}

    def add(self, token: LiveToken) -> None:
        """Note that a token is ready."""
        self.patient.add(min(token._timeouts), token)

    def remove(self, token: LiveToken) -> None:
        """Note that it has gone."""
        if self._overdue.pop(token._turn, None) is None:
            self.patient.cancel(min(token._timeouts), token)

    def note_time(self, now: float) -> None:
        """Count as overdue those whose first time-out has come."""
        while self.patient.first <= now:
            for token in self.patient.pop():
                self._overdue[token._turn] = token

    def overdue_behind(self, token: LiveToken, now: float) -> list[LiveToken]:
        """Return the tokens behind this one that have a time-out which holds, as they are tried."""
        self.note_time(now)
        key = position(token)
        tokens = [other for other in self._overdue.values() if position(other) > key]
        tokens.sort(key=position)
        return tokens
