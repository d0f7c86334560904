"""A transition's type: the ∧/∨ condition on its input places."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True, init=False, repr=False)
class Condition:
    """What `And` and `Or` have in common. `terms` holds place names and nested conditions."""

    terms: tuple["str | Condition", ...]
    symbol: ClassVar[str]

    def __init__(self, *terms: "str | Condition") -> None:
        object.__setattr__(self, "terms", terms)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.terms))})"

    def __str__(self) -> str:
        return self.formula(str)

    def formula(self, spell: Callable[[str], str]) -> str:
        """Return the condition as papers print it, ∨(∧(a, b), c), with each name passed through `spell`."""
        terms = (term.formula(spell) if isinstance(term, Condition) else spell(term) for term in self.terms)
        return f"{self.symbol}({', '.join(terms)})"

    def places(self) -> Iterator[str]:
        """Yield the place names, at any depth."""
        for term in self.terms:
            yield from term.places() if isinstance(term, Condition) else (term,)

    def holds(self, is_true: Callable[[str], object]) -> bool:
        """Evaluate the condition, given which places count as true."""
        decisive = isinstance(self, Or)
        for term in self.terms:
            if bool(is_true(term) if isinstance(term, str) else term.holds(is_true)) is decisive:
                return decisive
        return not decisive


class And(Condition):
    """∧: holds when each of the places has a ready token and each nested condition holds."""

    symbol = "∧"


class Or(Condition):
    """∨: holds when one of the places has a ready token or one nested condition holds."""

    symbol = "∨"
