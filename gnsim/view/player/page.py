"""The player: a run as one HTML file that needs no network."""

import html
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path
from typing import Any

from gnsim.collector import rare_collections
from gnsim.engine import LiveToken
from gnsim.errors import GNError, RunError
from gnsim.files import PathLike, write_file
from gnsim.net import Net, W
from gnsim.records import StepRecord
from gnsim.simulation import Simulation
from gnsim.text import printable
from gnsim.view.layout import Look
from gnsim.view.pages import template
from gnsim.view.player.pool import typeset
from gnsim.view.player.replay import Replay

DEFAULT_STEPS = 10_000
MOST_FACTS = 300_000  # steps, moves and changed tokens in all; more would make a page that is slow to open
MOST_TRIES = 1_000_000  # of tokens, whether they move or not; more would make a page that is slow to write


@dataclass(frozen=True)
class Player:
    """A page that plays a run. In a notebook it shows itself.

    steps: the last step that it shows. ending: the sentence that tells why there. error: what stopped the run.
    """

    html: str = field(repr=False)
    steps: int
    ending: str
    error: GNError | None

    def save(self, path: PathLike) -> Path:
        """Write the page to a file."""
        return write_file(path, self.html)

    def open(self, path: PathLike) -> bool:
        """Save the page and show it in the browser. Return whether one opened."""
        import webbrowser

        return webbrowser.open(self.save(path).resolve().as_uri())

    def _repr_html_(self) -> str:
        frame = 'title="player" sandbox="allow-scripts" style="width:100%;height:640px;border:0"'
        return f'<div><iframe {frame} srcdoc="{html.escape(self.html)}"></iframe></div>'


@rare_collections()
def play(
    subject: Net | Simulation,
    path: PathLike | None = None,
    *,
    steps: int | None = None,
    seed: int = 0,
    ask: Callable[[W, LiveToken], bool] | None = None,
    note: str = "",
    **look: Any,
) -> Player:
    """Run a net and return its player; with `path`, also save it there.

    A net runs until it ends, but for at most `steps` steps (by default 10,000). If it fails, the player shows the
    steps before and the error. A recorded `Simulation` is shown as far as it has run.

    ask: decides the predicates that are only described, as in `Simulation`. The page says so.
    note: a sentence to stand at the top of the page.
    look: `show`, `captions`, `legend` and `fold`, as `draw` takes them.
    """
    if not isinstance(subject, Net | Simulation):
        raise GNError(f"Only a Net or a recorded Simulation can be played, not {subject!r}.")
    net = subject if isinstance(subject, Net) else subject.net
    replay = Replay(net, Look(**look))  # it refuses a net that is too large to draw, before the run
    sim, error = subject if isinstance(subject, Simulation) else None, None
    if sim is None:
        try:
            sim = Simulation(net, seed=seed, record=True, ask=ask)
            run_on(sim, DEFAULT_STEPS if steps is None else steps)
        except RunError as failure:
            error = failure
    if ask and not note:
        note = "The answers of predicates that are only described are assumed."
    data = run_data(replay, sim, error, note=note, is_cut=sim is not subject and not has_ended(sim))
    player = Player(page_of(data), data["last"], data["ending"], error)
    if path is not None:
        player.save(path)
    return player


def run_on(sim: Simulation, steps: int, most_tries: int = MOST_TRIES) -> None:
    """Make at most that many steps, and fewer if they try more tokens than a page can tell of."""
    size = 0

    def count(record: StepRecord, _: int) -> None:
        nonlocal size
        size += record.size

    sim.watch(count)
    sim.run(until=lambda _: size > most_tries, at_most=steps)


def has_ended(sim: Simulation | None) -> bool:
    """Whether the run is at rest, or its duration is over."""
    if sim is None:
        return False
    end = math.inf if sim.net.duration is None else sim.net.start + sim.net.duration
    return sim.outcome.reason in ("rest", "duration") or sim.time >= end


@rare_collections()
def run_data(
    replay: Replay,
    sim: Simulation | None,
    error: GNError | None,
    *,
    first: int = 0,
    note: str = "",
    is_cut: bool = False,
) -> dict[str, Any]:
    """Return a run from step `first` on as the page takes it. `sim` is None if the run could not begin."""
    last = 0
    for record in dropwhile(lambda record: record.step < first, sim.records.eventful() if sim else ()):
        if replay.size > MOST_FACTS:
            break
        replay.add(record)
        last = record.step
    outcome = None
    if sim and last < sim.steps:
        notice, error = f"The run is cut after {last:,} steps: a page holds no more moves.", None
    elif sim is None or error:
        notice = f"The run failed after step {last:,}."
    elif is_cut:
        notice = f"The run is cut after {last:,} steps: the net had not come to rest."
    else:
        notice, outcome = "", sim.outcome
    ending = notice or str(outcome)
    headline, *particulars = (typeset(line.strip()) for line in ending.split("\n"))
    return replay.data(outcome) | {
        "ending": ending,
        "headline": headline,
        "particulars": "\n".join(particulars),
        "notice": typeset(f"{note} {notice}".strip()),
        "error": "\n".join(map(printable, str(error or "").split("\n"))),
    }


def page_of(data: dict[str, Any]) -> str:
    """Return the page that plays those data."""
    return str(template("player/templates/player.html.jinja").render(data=data))
