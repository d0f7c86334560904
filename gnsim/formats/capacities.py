"""Where a place's capacity means one thing here and another in both of the other tools."""

from collections import Counter

from gnsim.formats.names import Remarks
from gnsim.net import Net, Source


def compare_capacities(net: Net, tool: str, remarks: Remarks) -> None:
    """Add a remark for each difference that can change a run of this net."""
    loops = {row for z in net.transitions for row, column, _ in z.arcs() if row == column}
    entering = Counter(token.place for token in net.tokens)
    later = {
        token.place
        for token in net.tokens
        if isinstance(token, Source) or (token.enters is not None and net.producer(token.place))
    }
    for place in net.places:
        if place.capacity is None:
            continue
        differences = {
            f"gnsim lets a token loop when the place is full; {tool} does not.": place.name in loops,
            f"gnsim keeps a new token outside while the place is full; {tool} lets it in.": (
                place.name in later or entering[place.name] > place.capacity
            ),
            f"gnsim holds the capacity against the tokens after they merge; {tool}, before.": place.merges,
        }
        for sentence, applies in differences.items():
            if applies:
                remarks.add(sentence, "place", place.name)
