"""Uniting tokens: in merging places all of them, and in joins those with equal keys."""

from typing import Any

from gnsim.engine import failures
from gnsim.engine.plan import Passage, Plan, Union, new_passage
from gnsim.engine.program import Site
from gnsim.engine.run import Run
from gnsim.engine.state import State, Tokens
from gnsim.engine.tokens import LiveToken, Origin, new_token
from gnsim.net.values import freeze, same


def unite(run: Run, plan: Plan) -> None:
    """Find the step's unions, and the landings that remain."""
    groups: dict[Any, list[Passage]] = {}
    departed: set[int] = set()
    for passage in plan.passages:
        departed.add(passage.token._turn)
        place = run.places[passage.part._origin.index]
        if place.join is not None:
            key = place.join.key(passage.token, run.state, plan)
            groups.setdefault((place.site.index, key), []).append(passage)
        elif place.site.merges:
            groups.setdefault(place.site.index, []).append(passage)

    unions: list[Union] = []
    for group, passages in groups.items():
        place = run.places[passages[0].part._origin.index]
        residents = (
            [] if place.site.leave else place.tokens() if place.join is None else place.join.group(group[1])
        )
        stayed = [token for token in residents if token._turn not in departed]
        if stayed or len(passages) > 1:
            unions.append(_union(place.site, stayed, passages, run.state, plan.ended))
    if unions:
        plan.unions = unions
        plan.landings = _landings(plan.passages, unions)


def _union(site: Site, stayed: list[LiveToken], passages: list[Passage], state: State, step: int) -> Union:
    moved = [p for p in passages if not p.part._origin.fresh] + [p for p in passages if p.part._origin.fresh]
    parts = stayed + [passage.part for passage in moved]
    origin = parts[-1]._origin
    if len(moved) > 1:
        came_from = frozenset([passage.token._origin.place for passage in moved])
        origin = Origin(site.name, site.index, came_from, origin.fresh)
    token = new_token(parts[0]._chars, parts[0]._identity, origin, parts[0]._past)
    decided: dict[Any, Any] = {}
    if site.merge is not None:
        result = site.merge.on(Tokens(parts), state)
        if result is not None:
            decided = freeze(result if type(result) is dict else failures.as_changes(result))
    changes: dict[Any, Any] = {}
    for part in parts[1:]:
        for name, value in part._chars.items():
            if site.merge_by is not None and name not in decided:
                earlier = changes.get(name, token._chars.get(name, value))
                if not same(earlier, value):
                    state._calling = None
                    raise failures.disagreement(step, site.name, Tokens(parts), name, earlier, value)
            changes[name] = value
    changes.update(decided)
    token._change(changes)
    return Union(stayed, moved, token)


def _landings(passages: list[Passage], unions: list[Union]) -> list[Passage]:
    """Put each united token where the first of its moved parts was chosen."""
    union_of = {passage: union for union in unions for passage in union.moved}
    landed: set[Union] = set()
    landings: list[Passage] = []
    for passage in passages:
        union = union_of.get(passage)
        if union is None:
            landings.append(passage)
        elif union not in landed:
            landed.add(union)
            landings.append(
                new_passage(union.stayed[0] if union.stayed else union.moved[0].token, 0, union.token)
            )
    return landings
