"""What a step does, runs, and step records. Start reading at `step`."""

from gnsim.engine.outcome import Outcome
from gnsim.engine.recording import Recording
from gnsim.engine.records import StepRecord
from gnsim.engine.simulation import Simulation
from gnsim.engine.state import State
from gnsim.engine.tokens import LiveToken

__all__ = ["LiveToken", "Outcome", "Recording", "Simulation", "State", "StepRecord"]
