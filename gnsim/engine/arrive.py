"""Phase 3: what the places do to the tokens that come."""

from gnsim.engine import failures
from gnsim.engine.merging import unite
from gnsim.engine.plan import Passage, Plan
from gnsim.engine.program import MERGE, ON_LOOP, RECEIVE, SETTLE, SPLIT, Site
from gnsim.engine.run import Run
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken


def arrive(run: Run, plan: Plan) -> None:
    """Work out each token that lands. Each stage is done for all of them before the next."""
    state, sites, needs = run.state, run.program.sites, plan.needs
    if needs >= SPLIT:
        for passages in plan.splits:
            _divide(run, plan, passages)
    if needs & ON_LOOP:
        for passage in plan.passages:
            origin = passage.part._origin
            on_loop = sites[origin.index].on_loop
            if on_loop is not None and not origin.fresh:
                on_loop.change(passage.part, state)
    if needs & MERGE:
        unite(run, plan)
    if needs & RECEIVE:
        for landing in plan.landings:
            if landing.part._origin.fresh:
                _receive(sites[landing.part._origin.index], landing.part, state)
    if needs & SETTLE:
        for landing in plan.landings:
            site = sites[landing.part._origin.index]
            if site.settles:
                settle(site, landing.part, state, plan.then)


def _divide(run: Run, plan: Plan, passages: list[Passage]) -> None:
    """Give the parts of a split their ids, and their shares from `on_split`."""
    heir = passages[0]
    for passage in passages:
        if not passage.part._origin.fresh:
            heir = passage
    for passage in passages:
        if passage is not heir:
            who = passage.part._identity
            passage.part._identity = who.but(run.next_id + plan.new_ids, who.name)
            plan.new_ids += 1
    token, state = heir.token, run.state
    on_split = run.program.sites[token._origin.index].on_split
    if on_split is None:
        return
    scope = on_split.scope
    parts = {
        p.part._origin.place if scope is None else scope.own(p.part._origin.place): p.part for p in passages
    }
    columns = tuple(parts)
    for column, changes in failures.as_shares(on_split.on((token, columns), state), columns).items():
        if changes is not None:
            parts[column]._change(failures.as_changes(changes))


def _receive(site: Site, token: LiveToken, state: State) -> None:
    if site.token_name is not None and site.token_name != token._identity.name:
        token._identity = token._identity.but(token._identity.id, site.token_name)
    if site.on_arrival is not None:
        site.on_arrival.change(token, state)
    if site.keep is not None:
        token._keep(site.keep)


def settle(site: Site, token: LiveToken, state: State, since: float) -> None:
    """Evaluate the delay, the time-outs and the key of a token that is in the place from that tick on."""
    clock = state._program.clock
    # A length is over in the step that ends that long after the token came.
    if site.delay is not None:
        token._ready = clock.after(since, site.delay.of(token, state)) - clock.tick
    if site.timeouts:
        ends = [clock.after(since, length.of(token, state)) - clock.tick for length in site.timeouts]
        token._timeouts = tuple(ends)
    if site.order_by is not None:
        token._key = failures.as_order(site.order_by.on(token, state))
