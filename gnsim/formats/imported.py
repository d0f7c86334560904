"""The description of an imported model. `read` returns it, and the Python model is written from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gnsim.net import Net


@dataclass(frozen=True)
class Original:
    """What a person who ports the model needs of its file."""

    tool: str
    definitions: Mapping[str, str]  # the source of each function that the net names
    rest: str  # all other source
    splits: Mapping[str, str]  # the split function of each transition that has one
    ids: Mapping[str, str]  # by name, for each place whose id differs; the source refers to ids


@dataclass(frozen=True)
class Imported:
    """A model of another tool.

    net: its predicates are described only, and its other functions stop a run with "not yet ported".
    to_port: a sentence for each function that is still to be written in Python.
    dropped: sentences on what could not be carried over, or will run differently.
    """

    net: Net
    to_port: tuple[str, ...]
    dropped: tuple[str, ...]
    original: Original = field(repr=False)
