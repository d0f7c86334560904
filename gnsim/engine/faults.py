"""Errors of a run, worded for the person who wrote the net."""

import sysconfig
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gnsim.engine.tokens import LiveToken
from gnsim.errors import GNError, RunError
from gnsim.net.validation import is_number
from gnsim.net.values import HOW_TO_CHANGE, freeze

_PACKAGE = Path(__file__).parents[1]
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def explain(error: BaseException) -> str:
    """Return what went wrong, and the last line of the user's own code on the way there."""
    text = str(error) if isinstance(error, GNError) else f"{type(error).__name__}: {error}"
    if isinstance(error, ValueError) and "read-only" in text:
        text += f". A token's arrays cannot be changed in place. {HOW_TO_CHANGE}"
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((str(_PACKAGE), "<frozen", *_LIBRARIES))
        or frame.filename.startswith(str(_PACKAGE / "models"))
    ]
    if not frames:
        return text
    frame = frames[-1]
    return (
        f"{text}\n  {frame.filename}, line {frame.lineno}, in {frame.name}\n    {frame.line or ''}".rstrip()
    )


def called(token: LiveToken) -> str:
    """Name a token in a message."""
    return f"token {token.name} (#{token.id})"


def fault(step: int, where: str, error: Exception, token: LiveToken | None = None) -> RunError:
    """Return the error for a function that failed in `step`, which counts from 0 here and from 1 for users."""
    when = f"Step {step + 1}" if step >= 0 else "Before the first step"
    return RunError(f"{when}, {where}{f', {called(token)}' if token else ''}:\n  {explain(error)}")


def as_bool(value: object) -> bool:
    """Return a predicate's answer, which must be a bool."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if value is None:
        hint = "Is a return missing?"
    elif isinstance(value, np.ndarray):
        hint = "Reduce the array with .all() or .any()."
    else:
        hint = "Compare it with something, as in: value > 0."
    raise GNError(f"It returned {_brief(value)}, but must return True or False. {hint}")


def as_changes(value: Any) -> dict[str, Any]:
    """Return a function's changes, frozen."""
    if value is None:
        return {}
    if type(value) is not dict and not isinstance(value, Mapping):
        raise GNError(
            f'It returned {_brief(value)}, but must return a dict such as {{"total": 250}}, or None.'
        )
    return freeze(value)


def as_time(value: Any, least: float = 0) -> float:
    """Return a function's time or length of time."""
    if not is_number(value) or value < least:
        wanted = "a number" + (f" from {least} up" if least == 0 else "")
        raise GNError(f"It returned {_brief(value)}, but must return {wanted}.")
    return value.item() if isinstance(value, np.generic) else value  # type: ignore[no-any-return]


def _brief(value: object) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else text[:59] + "…"
