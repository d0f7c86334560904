"""Define, run, draw and teach generalized nets."""

from gnsim.engine import LiveToken, Outcome, Recording, Simulation, State, StepRecord
from gnsim.errors import DataError, DefinitionError, GNError, RunError
from gnsim.net import And, Chart, IndexMatrix, Net, Or, Place, Plot, Series, Source, Token, Transition, W
from gnsim.view.drawing import draw, write_frames, to_graphviz
from gnsim.parameters import model
from gnsim.loading import load
