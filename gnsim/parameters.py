"""A model's parameters: the typed keyword arguments of its `build`."""

import contextlib
import functools
import inspect
import json
import re
import types
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple, ParamSpec

from gnsim.errors import DataError, did_you_mean
from gnsim.net import Net

Arguments = ParamSpec("Arguments")
REQUIRED = inspect.Parameter.empty
_BY_DEFAULT = {bool: bool, int: int | float, float: float, str: str}


class Parameter(NamedTuple):
    """One parameter. Its description is the line "name: …" of the docstring."""

    name: str
    annotation: Any
    default: Any
    description: str


def model(build: Callable[Arguments, Net]) -> Callable[Arguments, Net]:
    """Decorate a `build` function, so that calls from Python are checked as `--set` is.

    Each argument is converted to its annotated type, which may carry pydantic constraints. A `DataError` names
    every argument that does not fit.
    """

    @functools.wraps(build)
    def checked_build(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Net:
        given = dict(zip(inspect.signature(build).parameters, args, strict=False), **kwargs)
        return build(**checked(build, given))  # type: ignore[call-arg]

    return checked_build


def parameters_of(build: Callable[..., Any]) -> dict[str, Parameter]:
    """Return the function's named parameters. One with no annotation has the type of its default."""
    descriptions = dict(re.findall(r"^(\w+): (.+(?:\n {4}.+)*)", inspect.getdoc(build) or "", re.MULTILINE))
    parameters = {}
    for name, p in inspect.signature(build).parameters.items():
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD):
            description = " ".join(descriptions.get(name, "").split())
            parameters[name] = Parameter(name, _type_of(p, build), p.default, description)
    return parameters


def _type_of(parameter: inspect.Parameter, build: Callable[..., Any]) -> Any:
    if parameter.annotation is not parameter.empty:
        holder = types.SimpleNamespace(__annotations__={"type": parameter.annotation})
        names = getattr(inspect.unwrap(build), "__globals__", {})
        with contextlib.suppress(NameError):  # a type that is imported only for the type checker
            return typing.get_type_hints(holder, names, include_extras=True)["type"]
    items = parameter.default if isinstance(parameter.default, list | tuple) else None
    if items is None:
        return _BY_DEFAULT.get(type(parameter.default), Any)
    return typing.cast(Any, list)[_BY_DEFAULT.get(type(items[0]), Any) if items else Any]


def checked(
    build: Callable[..., Any], given: Mapping[str, Any], elsewhere: Collection[str] = ()
) -> dict[str, Any]:
    """Return the arguments in the types that `build` asks for. Text is read as such a value where need be.

    The parameters named in `elsewhere` must exist, and count as set.
    """
    parameters = parameters_of(build)
    arguments, mistakes = {}, []
    for name in (*given, *elsewhere):
        if name not in parameters:
            hint = did_you_mean(name, parameters) or f" It has: {', '.join(parameters) or 'none'}."
            mistakes.append(f"The model has no parameter {name!r}.{hint}")
        elif name in given:
            try:
                arguments[name] = converted(given[name], parameters[name].annotation)
            except ValueError as error:
                mistakes.append(f"The parameter {name} cannot be {given[name]!r}: {error}.")
    mistakes += [
        f"The parameter {name} has no default, so it must be set."
        for name, parameter in parameters.items()
        if parameter.default is REQUIRED and name not in given and name not in elsewhere
    ]
    if mistakes:
        raise DataError("\n".join(mistakes))
    return arguments


def converted(value: Any, annotation: Any) -> Any:
    """Return the value as one of that type, or raise a ValueError that says what it should be."""
    import pydantic

    readings = _readings(value, annotation) if isinstance(value, str) else [value]
    # Wrapped in a list, since pydantic takes no configuration for a class that has its own.
    config = pydantic.ConfigDict(arbitrary_types_allowed=True)
    adapter: Any = pydantic.TypeAdapter(typing.cast(Any, list)[annotation], config=config)
    problems = []
    for reading in readings:
        try:
            return adapter.validate_python([reading])[0]
        except pydantic.ValidationError as error:
            problems.append(error.errors()[0]["msg"].replace("Input should", "it should"))
    comma = isinstance(value, str) and re.fullmatch(r"-?\d+,\d+", value)
    raise ValueError(problems[0] + (". Write decimals with a point" if comma else ""))


def _readings(text: str, annotation: Any) -> list[Any]:
    """Return what the text may stand for, likeliest first."""
    items = [item.strip() for item in text.split(",") if item.strip()]
    if text == "None":
        return [None, text, items]
    try:
        parsed = json.loads(text.lower() if text in ("True", "False") else text)
    except (ValueError, RecursionError):
        return [text, items]
    return [parsed, text] if annotation is Any or isinstance(parsed, list | dict) else [text, parsed, items]
