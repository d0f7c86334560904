"""A run of a net."""

import copy
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np

from gnsim.collector import rare_collections
from gnsim.display import Displayed
from gnsim.engine import edits, failures
from gnsim.engine.calls import Call, blamed
from gnsim.engine.driver import Audience, begin
from gnsim.engine.guards import advance_by_whole_steps
from gnsim.engine.pace import ENDLESS, Pace
from gnsim.engine.plan import Plan
from gnsim.engine.proofs import Proofs
from gnsim.engine.rest import Calm
from gnsim.engine.run import Run
from gnsim.engine.snapshots import holder_of, outside_of, restore, snapshot, tokens_of
from gnsim.engine.state import State, Tokens
from gnsim.engine.tokens import LiveToken
from gnsim.engine.wiring import Ask, program_of
from gnsim.errors import GNError, RunError
from gnsim.net import Net, Token
from gnsim.net.context import CURRENT
from gnsim.net.functions import Function
from gnsim.net.parts import as_whole
from gnsim.records import Outcome, Recording, StepRecord
from gnsim.records.marking import Marking, as_marking
from gnsim.records.outcome import Reason

MOST_STEPS_WITHOUT_HORIZON = 1_000_000
_SECONDS_BETWEEN_PAUSES = 0.02
_SECONDS_BETWEEN_REPORTS = 0.1


class Simulation(Displayed):
    """One run of a net. It owns all that changes, so two of them never affect each other.

    seed: of `state.rng`. The same net, seed and NumPy version give the same run.
    record: keep every step's record in `records`. Without it, memory does not grow with the steps.
    ask: a function `(w, token)` that decides the predicates which are only described.

    `sim["L4"]` is the tokens in that place now.
    """

    def __init__(self, net: Net, *, seed: int = 0, record: bool = False, ask: Ask | None = None) -> None:
        if not isinstance(net, Net):
            raise GNError(f"Simulation takes a Net, not {net!r}. Get one from gnsim.load(name) or build().")
        self._start(net, np.random.default_rng(require_count("seed", seed)), bool(record), ask)

    def _start(self, net: Net, rng: Any, record: bool, ask: Ask | None) -> None:
        with rare_collections():
            run = Run(program_of(net), rng, ask)
            begin(run)
        self._adopt(run, Calm(), None)
        self._records_all = record
        if record:
            self._keep_traces()

    def _adopt(self, run: Run, calm: Calm, recording: Recording | None) -> None:
        self.net: Net = run.program.net
        run.proofs = Proofs(run.state)
        self._run, self._calm, self._audience = run, calm, Audience()
        # Without record=True, a short recording backs the markings of the records that are handed out.
        self._recording, self._records_all = recording, recording is not None
        if recording is not None:
            self._audience.keep_in(recording._traces)
        self._reason: Reason = "steps"
        self._rest: Plan | None = None
        self._outcome: Outcome | None = None

    def __repr__(self) -> str:
        return f"<Simulation of {self.net.name!r} after step {self.steps}>"

    def __getitem__(self, place: str) -> Tokens:
        return Tokens(self._run.places[self._run.program.numbers[self.net.place(place).name]].tokens())

    def __contains__(self, place: object) -> bool:
        return place in self._run.program.numbers

    @property
    def state(self) -> State:
        """The run as its functions see it. Unlike `sim["L4"]`, it follows the run and copies nothing."""
        return self._run.state

    @property
    def time(self) -> float:
        """The model time."""
        time: float = self.state.time
        return time

    @property
    def steps(self) -> int:
        """How many steps have been made."""
        self._run.state._note_volatile()  # a function that reads this must be asked at every step
        return self._run.steps

    @property
    def marking(self) -> Marking:
        """The tokens of each place now."""
        return as_marking(self.net, tokens_of(self._run))

    @property
    def records(self) -> Recording:
        """The record of each step so far, from step 0. It needs `record=True`."""
        if not self._records_all:
            raise GNError("This run keeps no records. Make it with Simulation(net, record=True).")
        return self._keep_traces()

    @property
    def last_record(self) -> StepRecord:
        """The record of the latest step."""
        return StepRecord(self._keep_traces(), self._run.latest(), self._run.steps)

    @property
    def outcome(self) -> Outcome:
        """The outcome of the latest run. After Ctrl-C, or plain steps, its reason is "interrupted" or "steps"."""
        if self._outcome is None:
            run, rest = self._run, self._rest
            left = {place.site.name: place.left for i in run.program.exits if (place := run.places[i]).left}
            doubt = self._calm.doubt if rest else ""
            self._outcome = Outcome(
                self._reason, run.steps, self.time, left, doubt, self.last_record, list(run.edits), rest
            )
        return self._outcome

    def watch(self, watcher: Callable[[StepRecord, int], object]) -> None:
        """Call `watcher(record, steps)` after each step from now on, whether or not the run is recorded.

        Where idle time is skipped, one record stands for the last of `steps` equal steps; otherwise `steps` is 1.
        """
        self._run.proofs.watchers.append(watcher)
        self._audience.add(lambda plan: watcher(self.last_record, plan.ended - plan.began))

    def step(self) -> StepRecord:
        """Make one step and return its record. If it fails before it commits, nothing has changed."""
        run, recording = self._run, self._keep_traces()
        self._advance(Pace(self._calm, run.steps + 1))
        return StepRecord(recording, run.latest(), run.steps)

    def run(
        self,
        steps: int | None = None,
        until: Function | None = None,
        *,
        at_most: int | None = None,
        progress: Callable[[], object] | None = None,
    ) -> Outcome:
        """Make steps until the net is at rest or its duration is over, and return the outcome.

        steps: make this many, even if the net is at rest.
        until: a function `(state)`, asked before each step, that stops the run.
        at_most: like `steps`, but the run also stops at rest.
        progress: called between steps, about ten times a second.

        With none of the three and no duration, a net that has not come to rest after 1,000,000 steps raises.
        Ctrl-C lets the step in hand finish, then raises KeyboardInterrupt; a second one abandons that step.
        """
        if until is not None and not callable(until):
            raise GNError(f"until must be a function, such as lambda state: state.time >= 10, not {until!r}.")
        run, given = self._run, {"steps": steps, "at_most": at_most}
        limits = [require_count(name, n) for name, n in given.items() if n is not None]
        unbounded = not limits and until is None and self.net.duration is None
        most = MOST_STEPS_WITHOUT_HORIZON if unbounded else min(limits, default=ENDLESS)
        pace = Pace(self._calm, run.steps + most)
        pace.end, pace.seeks_rest, pace.pause = run.clock.end, steps is None, _Pause(progress)
        pace.until = None if until is None else Call(-1, "until", until, until, False)
        run.proofs.begin(pace.until)
        with rare_collections():
            self._advance(pace)
        if unbounded and self._reason == "steps":
            raise self._endless()
        return self.outcome

    def fork(self, seed: int | None = None) -> "Simulation":
        """Return an independent run that goes on exactly as this one would or, with a seed, with other draws.

        It has the records so far, but no watchers. Objects that tokens share with the model stay shared.
        """
        saved = self.__getstate__()
        if holder := holder_of(saved["rng"], saved["snapshot"].tokens + saved["snapshot"].outside):
            raise GNError(
                f"The {failures.called(holder)} holds state.rng, so a fork would draw from this run. Keep it off the "
                "token, and pass it where you draw, as in: token['service'].rvs(random_state=state.rng)."
            )
        saved["rng"] = (
            np.random.default_rng(require_count("seed", seed))
            if seed is not None
            else copy.deepcopy(saved["rng"])
        )
        saved["calm"] = copy.deepcopy(saved["calm"])
        fork = object.__new__(type(self))
        fork.__setstate__(saved)
        return fork

    def put(self, token: Token) -> LiveToken:
        """Admit a `Token` now, and return it as the run has it. It waits outside if its place is full."""
        with self._editing():
            return edits.put(self._run, token)

    def take(self, token: LiveToken) -> LiveToken:
        """Remove the token with this one's id from the run, and return it."""
        with self._editing():
            return edits.take(self._run, token)

    def change(self, token: LiveToken, changes: Mapping[str, Any]) -> LiveToken:
        """Set characteristics of the token with this one's id, and return it as it is then."""
        with self._editing():
            return edits.change(self._run, token, changes)

    def __copy__(self) -> "Simulation":
        return self.fork()

    def __deepcopy__(self, _: object) -> "Simulation":
        return self.fork()

    def __getstate__(self) -> dict[str, Any]:
        self._require_between_steps()
        run, state = self._run, self._run.state
        return {
            "program": run.program,
            "snapshot": snapshot(run),
            "rng": state._rng,
            "ask": state._ask,
            "last": (run.latest(), list(run.edits), self._reason, self._rest),
            "seen": (state._read_readiness, dict(state._handled), dict(state._kinds)),
            "calm": self._calm,
            "recording": self.records._branch() if self._records_all else None,
        }

    def __setstate__(self, saved: dict[str, Any]) -> None:
        run = restore(saved["program"], saved["snapshot"], saved["rng"], saved["ask"])
        self._adopt(run, saved["calm"], saved["recording"])
        run.last, run.edits, self._reason, self._rest = saved["last"]
        run.state._read_readiness, run.state._handled, run.state._kinds = saved["seen"]

    def _advance(self, pace: Pace) -> None:
        self._require_between_steps()
        self._reason, self._rest, self._outcome = "steps", None, None
        try:
            reason: Any = advance_by_whole_steps(self._run, pace, self._audience)
        except KeyboardInterrupt:
            self._reason, self._outcome = "interrupted", None
            raise
        self._reason, self._rest, self._outcome = reason, pace.rest, None

    def _keep_traces(self) -> Recording:
        """Return a recording that holds the last step and gets the next. A short one is begun anew now and then."""
        recording, run = self._recording, self._run
        if recording is None or self._audience.traces is None:
            tokens = tokens_of(run) + outside_of(run)
            recording = self._recording = Recording(run.program, tokens, [run.latest()], list(run.edits))
            # A short one is long enough that copying the marking costs a step next to nothing.
            most = ENDLESS if self._records_all else 16 + (len(tokens) + len(run.places)) // 16
            self._audience.keep_in(recording._traces, most)
        return recording

    def _require_between_steps(self) -> None:
        if self._run.busy:
            raise GNError(
                "A run cannot be stepped, forked or edited by one of its own functions, within a step."
            )

    @contextmanager
    def _editing(self) -> Iterator[None]:
        self._require_between_steps()
        outer = CURRENT.set(self.state)
        try:
            yield
        except Exception as error:
            raise blamed(error, self.state, self._run.steps)  # noqa: B904 (it has its cause)
        finally:
            self.state._calling, self.state._loans = None, []
            CURRENT.reset(outer)
        self._calm.note_edit(self._run.steps)
        self._reason, self._rest, self._outcome = "steps", None, None

    def _endless(self) -> RunError:
        run = self._run
        if (
            run.clock.exact
            and (stood := run.steps - self._calm.instant_began) > MOST_STEPS_WITHOUT_HORIZON // 10
        ):
            return failures.endless_instant(run.last, self.time, stood)
        return RunError(
            f"The net {self.net.name!r} is not at rest after {MOST_STEPS_WITHOUT_HORIZON:,} steps. Give the "
            "run a horizon: run(steps=…), run(until=…) or Net(…, duration=…); on the command line, --steps."
        )


class _Pause:
    """Reports progress, and returns how many steps fill the time until the next pause."""

    def __init__(self, progress: Callable[[], object] | None) -> None:
        self._progress, self._stride = progress, 1
        self._paused = time.perf_counter()
        self._reported = -_SECONDS_BETWEEN_REPORTS

    def __call__(self) -> int:
        now = time.perf_counter()
        if self._progress and now - self._reported >= _SECONDS_BETWEEN_REPORTS:
            self._progress()
            self._reported = time.perf_counter()
        self._stride = (
            min(2 * self._stride, 2**20)
            if now - self._paused < _SECONDS_BETWEEN_PAUSES
            else self._stride // 2 or 1
        )
        self._paused = time.perf_counter()
        return self._stride


def require_count(name: str, value: Any) -> int:
    """Return an argument that must be a whole number from 0 up."""
    count = as_whole(value)
    if type(count) is not int or count < 0:
        raise GNError(f"{name} must be a whole number from 0 up, not {value!r}.")
    return count
