"""Statistics of a run, gathered as it goes and without keeping its records."""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from gnsim.analysis.tallies import Tallies
from gnsim.engine.snapshots import tokens_of
from gnsim.errors import DataError
from gnsim.net import Net
from gnsim.net.validation import is_number
from gnsim.simulation import Simulation

if TYPE_CHECKING:
    from pandas import DataFrame

PLACE_COLUMNS = ("occupancy", "peak", "arrivals", "throughput", "time")
TRANSITION_COLUMNS = ("firings", "moves")


def figure_names(net: Net) -> list[str]:
    """Return the keys that `Statistics.as_dict` has for this net."""
    names = [f"{place.name}.{column}" for place in net.places for column in PLACE_COLUMNS]
    names += [f"{z.name}.{column}" for z in net.transitions for column in TRANSITION_COLUMNS]
    return [*names, "time_in_net"]


class Statistics:
    """Measures a simulation from now on. Make it before the run, and read its tables at any time.

    warm_up: a length of model time to leave out first, while the net fills.
    """

    def __init__(self, sim: Simulation, *, warm_up: float = 0) -> None:
        if not is_number(warm_up) or warm_up < 0:
            raise DataError(f"The warm-up must be a length of time from 0 up, not {warm_up!r}.")
        self._net = sim.net
        self._run = run = sim._run
        self._tallies = Tallies(
            run.program, run.clock.after(run.state._now, warm_up), len(run.edits), warm_up > 0
        )
        self._transitions = {
            site.transition.name: site.transition_index for site in run.program.sites if site.transition
        }
        self._tallies.set_clock(run.state._now, first=True)
        for token in tokens_of(run):
            self._tallies.enter(token)
        if run.steps:  # or else the first tokens have just entered
            self._tallies.forget_entries()
        sim._audience.add(self._tallies.count)

    @property
    def places(self) -> "DataFrame":
        """A row for each place.

        occupancy: the tokens in it, averaged over time. peak: the most at once. arrivals: how many came, from
        another place or from outside. throughput: arrivals for each unit of time. time: the mean length of the
        stays that have ended.
        """
        return _table("place", PLACE_COLUMNS, {p.name: self._place_row(p.name) for p in self._net.places})

    @property
    def transitions(self) -> "DataFrame":
        """A row for each transition. firings: the steps in which it moved a token. moves: how many it moved."""
        rows = {z.name: self._transition_row(z.name) for z in self._net.transitions}
        return _table("transition", TRANSITION_COLUMNS, rows)

    @property
    def tokens(self) -> "DataFrame":
        """A row for each name under which tokens finished: left the net, or reached a place that leads nowhere.

        finished: how many. time: their mean time in the net. longest: the longest such time.
        """
        unit = self._run.clock.unit
        rows = {
            name: (lives.count, lives.mean() * unit, lives.longest * unit if lives.known else math.nan)
            for name, lives in self._tallies.lives.items()
        }
        return _table("token", ("finished", "time", "longest"), rows)

    def as_dict(self) -> dict[str, float]:
        """Return the figures by names such as "queue.occupancy" and "Z1.firings", and "time_in_net" of all tokens."""
        net, lives = self._net, self._tallies.lives.values()
        known = sum(life.known for life in lives)
        time_in_net = sum(life.total for life in lives) / known * self._run.clock.unit if known else math.nan
        figures = [figure for place in net.places for figure in self._place_row(place.name)]
        figures += [figure for z in net.transitions for figure in self._transition_row(z.name)]
        return dict(zip(figure_names(net), [*figures, time_in_net], strict=True))

    def _transition_row(self, name: str) -> tuple[float, ...]:
        return self._tallies.firings[self._transitions[name]], self._tallies.moves[self._transitions[name]]

    def _place_row(self, name: str) -> tuple[float, ...]:
        run, start = self._run, self._tallies.start
        tally, now, unit = self._tallies.places[run.program.numbers[name]], run.state._now, run.clock.unit
        self._tallies.count_edits(run.edits, now)
        tally.count_up_to(now)
        span = now - start if now > start else math.nan
        peak = max(tally.peak, len(tally.since)) if now >= start else 0
        return (
            tally.area / span,
            peak,
            tally.arrivals,
            tally.arrivals / span / unit,
            tally.stays.mean() * unit,
        )


def _table(index: str, columns: tuple[str, ...], rows: Mapping[str, tuple[float, ...]]) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name=index), columns=list(columns))
