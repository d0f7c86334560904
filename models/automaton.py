"""Splitting: a nondeterministic automaton tries all its paths at once, with one token on each.

The construction is Dimitriev's (2026, Proc. Jangjeon Math. Soc. 29(1)). Each state is a transition and each
edge a place, which takes one letter off the word that a token carries.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from gnsim import DataError, LiveToken, Net, Place, State, Token, Transition, W, model

Table = Mapping[str, Mapping[str, Sequence[str]]]

# The words of ab(bb)*|ab+a.
TABLE: Table = {"1": {"a": ["2"]}, "2": {"b": ["3", "4"]}, "3": {"b": ["2"]}, "4": {"b": ["4"], "a": ["5"]}}

EMPTY = W("the word is used up", lambda token: token["rest"] == "")


def begins_with(letters: list[str]) -> W:
    """Return the predicate of an edge that reads one of these letters."""
    return W(f"the word begins with {' or '.join(letters)}", lambda token: token["rest"][:1] in letters)


def read_letter(token: LiveToken) -> dict[str, Any]:
    """Drop the first letter."""
    return {"rest": token["rest"][1:]}


@model
def build(
    word: str = "abbba", table: Table = TABLE, start: str = "1", accepting: Sequence[str] = ("3", "5")
) -> Net:
    """A nondeterministic automaton: tokens that split.

    word: the word to read
    table: for each state and letter, the states that follow
    start: the first state
    accepting: the states in which the word may end
    """
    edges: dict[tuple[str, str], list[str]] = {}
    for state, row in table.items():
        for letter, successors in row.items():
            if len(letter) != 1:
                raise DataError(f"State {state} of the table reads {letter!r}, but an edge reads one letter.")
            for successor in successors:
                edges.setdefault((state, successor), []).append(letter)
    states = [start]
    for state in states:  # grows into all that can be reached
        states += [after for before, after in edges if before == state and after not in states]
    gap = "" if all(len(state) == 1 for state in states) else "→"
    names = {(before, after): f"e{before}{gap}{after}" for before, after in edges if before in states}

    transitions = []
    for state in states:
        inputs = ["start"] * (state == start) + [name for (_, after), name in names.items() if after == state]
        cells = {name: begins_with(edges[edge]) for edge, name in names.items() if edge[0] == state}
        if state in accepting:
            cells[f"f{state}"] = EMPTY
        if cells:
            matrix = dict.fromkeys(inputs, cells)
            transitions.append(
                Transition(
                    f"Z{state}", matrix, split=True, tokens_per_step=None, description=f"State {state}"
                )
            )
    finals = {f"f{state}": {"accept": True} for state in states if state in accepting}
    if not finals:
        raise DataError(
            f"No accepting state of {list(accepting)} can be reached from {start!r}. Check the table."
        )
    transitions.append(
        Transition(
            f"Z{len(states) + 1}" if str(len(states) + 1) not in states else "Z",
            finals,
            tokens_per_step=None,
            description="Accept the word",
        )
    )

    def verdict(state: State) -> list[str]:
        return [f"The word “{word}” is {'accepted' if state['accept'] else 'not accepted'}."]

    return Net(
        "automaton",
        description=f"The automaton reads “{word}” along all its paths. A token in accept means yes.",
        transitions=transitions,
        places=[
            Place(
                name,
                on_arrival=read_letter,
                on_loop=read_letter if before == after else None,
                description=f"the edge from state {before} to {after}",
            )
            for (before, after), name in names.items()
        ],
        tokens=[Token("α", "start", {"rest": word}, description="the word")],
        measures={"accepted": lambda state: bool(state["accept"])},
        report=verdict,
    )
