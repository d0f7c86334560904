"""The family of errors, and the wording that they share."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class GNError(Exception):
    """Anything that is wrong with a model, its data or its run. The message names the culprit."""


class DefinitionError(GNError):
    """A net or one of its parts breaks the rules. `mistakes` lists every breach that was found."""

    def __init__(self, mistakes: Sequence[str], subject: str = "") -> None:
        super().__init__(mistakes, subject)
        self.mistakes = tuple(mistakes)
        self.subject = subject

    def __str__(self) -> str:
        if not self.subject:
            return "\n".join(self.mistakes)
        count = "a mistake" if len(self.mistakes) == 1 else f"{len(self.mistakes)} mistakes"
        return "\n  - ".join([f"{self.subject} has {count}:", *self.mistakes])


class RunError(GNError):
    """A step could not be made. If a user's function raised, its exception is the `__cause__`."""


class DataError(GNError):
    """A file, a table or a parameter cannot be used as it is."""


class UnknownNameError(GNError, KeyError):
    """A place or a characteristic was asked for by a name that does not exist."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would quote the message


class ReadOnlyError(GNError, TypeError):
    """A token, or one of its values, was changed in place."""


def did_you_mean(name: object, known: Iterable[object]) -> str:
    """Return " Did you mean 'x'?" for the known name nearest to `name`, or "" if none is near."""
    folded = {str(other).casefold(): other for other in known}
    nearest = get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
