"""The engine against a naive interpreter of the same rule, on random nets.

Set GNSIM_MORE_NETS=50 to try fifty times as many.
"""

import contextlib
import math
import os
import random
from collections import Counter, defaultdict
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import pytest
from random_nets import random_net
from reference import DisagreementError, Reference, TwoWaysError

from gnsim import RunError, Simulation, Statistics

CROWD = 50  # splitting can double the tokens in every step, so runs are cut short here
STOPS = {DisagreementError: "disagree", TwoWaysError: "could go to"}


def nets(count, **options):
    for seed in range(count * int(os.environ.get("GNSIM_MORE_NETS", 1))):
        print(f"random_net({seed}, **{options})")  # the last line names the net of a failure
        yield random_net(seed, **options)


def described(token):
    histories = sorted((name, list(token.history(name))) for name in token)
    return token.name, token.priority, sorted(token.came_from), token.fresh, histories, dict(token.initial)


def view(marking):
    """A marking without its ids, whose values the rule leaves open."""
    return {place: [described(token) for token in tokens] for place, tokens in marking.items()}


def view_with_ids(marking):
    return view(marking), {place: [token.id for token in tokens] for place, tokens in marking.items()}


def tokens_of(marking):
    return [token for place in sorted(marking) for token in marking[place]]


class Moment(NamedTuple):
    """The reference after a step."""

    marking: dict
    moves: list
    parts: dict
    active: list
    ready: set  # the tokens that were, in this step
    outside: int
    left: Counter


def history(net, steps):
    """The reference's moments from step 0, until it stops with an error or is crowded."""
    run, moments, ready = Reference(net), [], set()
    with contextlib.suppress(*STOPS):
        while True:
            moments.append(
                Moment(run.marking, run.moves, run.parts, run.active, ready, len(run.outside), +run.left)
            )
            if run.steps == steps or sum(map(len, run.places.values())) > CROWD:
                break
            ready = {token for place in run.places for token in run.ready(place)}
            run.step()
    return moments


def recorded_runs(count, steps=25, **options):
    for net in nets(count, **options):
        moments = history(net, steps)
        sim = Simulation(net, record=True)
        sim.run(steps=len(moments) - 1)
        yield net, sim, moments


def test_each_step_gives_the_marking_of_the_reference():
    for net in nets(500):
        sim, reference, ids = Simulation(net), Reference(net), set()
        while sim.steps < 25 and len(tokens_of(sim.marking)) <= CROWD:
            assert view(sim.marking) == view(reference.marking)
            assert sim.time == pytest.approx(reference.time)
            pairs = zip(tokens_of(sim.marking), tokens_of(reference.marking), strict=True)
            ids |= {(ours.id, theirs.id) for ours, theirs in pairs}
            try:
                reference.step()
            except tuple(STOPS) as stop:
                with pytest.raises(RunError, match=STOPS[type(stop)]):
                    sim.step()
                break
            sim.step()
        assert len(ids) == len({ours for ours, _ in ids}) == len({theirs for _, theirs in ids})


def random_run(net, **options):
    sim, views = Simulation(net, **options), []
    with contextlib.suppress(RunError):
        while sim.steps < 20 and len(tokens_of(sim.marking)) <= CROWD:
            sim.step()
            views.append(view_with_ids(sim.marking))
    return sim, views


def test_the_seed_alone_decides_a_run_recorded_or_not():
    seed_matters = False
    for net in nets(80, draws=True):
        _, views = random_run(net, seed=1)
        assert random_run(net, seed=1, record=True)[1] == views
        at_once = Simulation(net, seed=1)
        at_once.run(steps=len(views))
        assert not views or view_with_ids(at_once.marking) == views[-1]
        seed_matters = seed_matters or random_run(net, seed=2)[1] != views
    assert seed_matters


def test_no_capacity_is_exceeded_and_every_token_is_accounted_for():
    for net in nets(150, draws=True):
        held = set()
        for record in random_run(net, record=True)[0].records:
            for place in net.places:
                assert place.capacity is None or len(record.marking[place.name]) <= place.capacity
            for (name, *arc), used in Counter(
                (m.transition, m.source, m.target) for m in record.moves
            ).items():
                assert used <= net.transition(name).arc_capacities().get(tuple(arc), math.inf)
            held |= {part.id for split in record.splits for part in split.parts}
            held -= {part.id for merge in record.merges for part in merge.parts[1:]}
            held -= {token.id for token in record.left}
            held |= {token.id for token in record.entered}
            assert sorted(token.id for token in tokens_of(record.marking)) == sorted(held)


def assert_tells_the_step(record, before, moment):
    assert view(record.marking) == view(moment.marking)
    assert record.active == tuple(z.name for z in moment.active)
    assert [(m.transition, described(m.token), m.source, m.target) for m in record.moves] == [
        (m.transition, described(m.token), m.token.place, m.target) for m in moment.moves
    ]
    moved = {move.token for move in moment.moves}
    stayed = [t for place in before.marking.values() for t in place if record.net.consumer(t.place)]
    stayed = [token for token in stayed if token not in moved]
    assert [described(stay.token) for stay in record.stays] == list(map(described, stayed))
    for stay, token in zip(record.stays, stayed, strict=True):
        assert stay.reason in possible_reasons(record.net, token, before, moment)
        assert stay.explanation


def possible_reasons(net, token, before, moment):
    z = net.consumer(token.place)
    if token not in moment.ready:
        return {"delay"}
    if not any(z is active for active in moment.active):
        met = z.type.holds(lambda place: not moment.ready.isdisjoint(before.marking[place]))
        return {"not its time"} if met else {"not its time", "condition"}
    queue = before.marking[token.place]
    if (
        len({move.token for move in moment.moves}.intersection(queue[: queue.index(token)]))
        == z.tokens_per_step
    ):
        return {"another token went first"}
    targets = [target for source, target, _ in z.arcs() if source == token.place]
    cells = [z.predicates[token.place, target] for target in targets]
    possible = {
        "predicate false": not any(cell is True for cell in cells),
        "place full": any(net.place(target).capacity is not None for target in targets),
        "arc used up": any((token.place, target) in z.arc_capacities() for target in targets),
    }
    return {reason for reason, could in possible.items() if could}


def test_records_in_any_order_tell_each_step_and_why_tokens_stayed():
    for _, sim, moments in recorded_runs(200):
        assert len(sim.records) == len(moments)
        assert view(sim.records[0].marking) == view(moments[0].marking)
        for step in random.Random(0).sample(range(1, len(moments)), len(moments) - 1):
            assert_tells_the_step(sim.records[step], moments[step - 1], moments[step])


def test_skipping_idle_time_changes_nothing():
    skipped = 0
    for net in nets(25, slow=True, clock=False):
        moments = history(net, 1_200)
        sim, stepped, strides = Simulation(net, record=True), Simulation(net), []
        sim.watch(lambda record, steps, strides=strides: strides.append(steps))
        statistics = Statistics(sim, warm_up=100 * net.time_step)
        outcome = sim.run(steps=len(moments) - 1)
        for _ in moments[1:]:
            stepped.step()
        assert view_with_ids(sim.marking) == view_with_ids(stepped.marking)
        assert outcome.steps == sum(strides) == len(moments) - 1
        assert outcome.left == moments[-1].left
        assert waiting(outcome) == waiting(stepped.outcome)
        for step in random.Random(0).sample(range(1, len(moments)), len(moments) // 8):
            record = sim.records[step]
            assert_tells_the_step(record, moments[step - 1], moments[step])
            before, after = (set(tokens_of(r.marking)) for r in (sim.records[step - 1], record))
            assert (set(record.removed), set(record.added)) == (before - after, after - before)
        assert statistics.as_dict() == pytest.approx(brute_force(net, moments, 100), nan_ok=True)
        skipped += sum(strides) - len(strides)
    assert skipped > 5_000


def waiting(outcome):
    return [(stay.token.id, stay.place, stay.reason) for stay in outcome.waiting]


def unordered(moment):
    tokens = sorted((token.id, token.place, described(token)) for token in tokens_of(moment.marking))
    return tokens, moment.outside, moment.left


def last_change(moments):
    last = unordered(moments[-1])
    return next((n + 1 for n in reversed(range(len(moments))) if unordered(moments[n]) != last), 0)


def draw_on_arrival(role):
    """Use the global generator, so that the engine has to find out whether the quiet step did."""
    if role == "on_arrival":
        random.random()


@pytest.mark.parametrize("options", [{}, {"clock": False}, {"clock": False, "hook": draw_on_arrival}])
def test_nothing_changes_after_rest(options):
    rested = 0
    for net in nets(120, **options):
        moments = history(net, 90)
        sim = Simulation(net, record=True)
        outcome = sim.run(at_most=min(len(moments) - 1, 50))
        assert view(sim.marking) == view(moments[sim.steps].marking)
        assert sum(stay.reason == "outside" for stay in outcome.waiting) == moments[sim.steps].outside
        if outcome.reason == "rest":
            rested += 1
            assert len(moments) == 91
            assert last_change(moments) <= outcome.steps
            sim.run(steps=3)
            assert sim.records[-1].marking == sim.marking
            assert view(sim.marking) == view(moments[sim.steps].marking)
    assert rested > 30


def keeps_time(net, moments):
    """Whether a delay or a refill is always to come, or copies keep merging in without a trace.

    An activation or a source is to come, too, while queues rotate: it might see them in a new order.
    """
    rotates = any(view_with_ids(moment.marking) != view_with_ids(moments[0].marking) for moment in moments)
    periodic = [z.next_start for z in net.transitions] + [
        getattr(token, "when", None) for token in net.tokens
    ]
    if rotates and any(periodic):
        return True
    moves = [move for moment in moments for move in moment.moves]
    for move in moves:
        z = net.transition(move.transition)
        arc = move.token.place, move.target
        if arc[0] != arc[1] or (z.active_for and arc in z.arc_capacities()):
            return True
    return any(not after.ready.issuperset(tokens_of(before.marking)) for before, after in pairwise(moments))


def test_a_net_in_which_nothing_can_change_comes_to_rest():
    still = 0
    for net in nets(150, clock=False):
        moments = history(net, 120)
        if len(moments) > 120 and last_change(moments) < 40 and not keeps_time(net, moments[40:]):
            still += 1
            assert Simulation(net).run(at_most=120).reason == "rest"
    assert still > 30


class Saboteur:
    """Makes one call of a function fail, in phases 1 to 3."""

    def __init__(self):
        self.sim = self.step = None
        self.fuse = -1

    def arm(self, sim, calls):
        self.sim, self.step, self.fuse = sim, sim.steps, calls

    def __call__(self, role):
        if self.fuse >= 0 and self.sim.steps == self.step:
            self.fuse -= 1
            if self.fuse < 0:
                raise ZeroDivisionError(role)


def test_a_step_that_fails_leaves_no_trace():
    saboteur, dice, failed = Saboteur(), random.Random(0), set()
    for net in nets(200, hook=saboteur):
        moments, sim, twin = history(net, 15), Simulation(net, record=True), Simulation(net)
        for moment in moments[1:]:
            before = sim.marking, sim.time, len(sim.records)
            for calls in (dice.randrange(3), dice.randrange(10), -1):
                saboteur.arm(sim, calls)
                try:
                    sim.step()
                    break
                except RunError as error:
                    assert f"Step {sim.steps + 1}" in str(error)
                    failed.add(str(error.__cause__))
                    assert (sim.marking, sim.time, len(sim.records)) == before
            saboteur.fuse = -1
            twin.step()
            assert view(sim.records[-1].marking) == view(moment.marking)
            assert view_with_ids(sim.marking) == view_with_ids(twin.marking)
    assert failed == {
        "active_for",
        "next_start",
        "predicate",
        "on_loop",
        "merge_by",
        "merge",
        "on_arrival",
        "delay",
    }


def brute_force(net, moments, warm_up):
    """The figures of `Statistics.as_dict`, from the reference's moments."""
    unit, figures = net.time_step, Counter()
    span = len(moments) - 1 - warm_up
    ends = {place.name for place in net.places if not place.leave and not net.consumer(place.name)}
    came, born, stays, lives = {}, {}, defaultdict(list), []
    for step, moment in enumerate(moments):
        counts = step > warm_up
        for move, part in moment.parts.items():
            born[part.id] = born[move.token.id]
            figures[f"{move.transition}.moves"] += counts
            lives += [step - born[part.id]] * (counts and part.place in ends)
        for name in {move.transition for move in moment.moves}:
            figures[f"{name}.firings"] += counts
        here = {(token.place, token.id) for token in tokens_of(moment.marking)}
        for place, number in (here | {(part.place, part.id) for part in moment.parts.values()}) - came.keys():
            came[place, number] = step
            born.setdefault(number, step)
            figures[f"{place}.arrivals"] += counts or warm_up == 0
        for place, number in came.keys() - here:
            since = came.pop((place, number))
            stays[place] += [step - since] * counts
            lives += [step - born[number]] * (counts and net.place(place).leave and since < step)

    def mean(values):
        return fmean(values) if values else math.nan

    for place in moments[0].marking:
        sizes = [len(moment.marking[place]) for moment in moments[warm_up:]]
        arrivals = figures[f"{place}.arrivals"]
        figures[f"{place}.arrivals"] = arrivals
        figures[f"{place}.occupancy"] = mean(sizes[:-1])
        figures[f"{place}.peak"] = max(sizes, default=0)
        figures[f"{place}.throughput"] = arrivals / span / unit if span > 0 else math.nan
        figures[f"{place}.time"] = mean(stays[place]) * unit
    zeros = {f"{z.name}.{figure}": 0 for z in net.transitions for figure in ("firings", "moves")}
    return {**zeros, **figures, "time_in_net": mean(lives) * unit}


@pytest.mark.parametrize("warm_up", [0, 4])
def test_statistics_equal_those_counted_from_the_markings(warm_up):
    for net in nets(120):
        moments, sim = history(net, 25), Simulation(net)
        statistics = Statistics(sim, warm_up=warm_up * net.time_step)
        for steps in (len(moments) // 2, (len(moments) - 1) - len(moments) // 2):
            sim.run(steps=steps)
            expected = brute_force(net, moments[: sim.steps + 1], warm_up)
            assert statistics.as_dict() == pytest.approx(expected, nan_ok=True)
