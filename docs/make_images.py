"""Redraw the manual's pictures. It needs the `test` extra and Chromium."""

import re
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import gnsim
from gnsim.neural.experiments import reproduce

DOCS = Path(__file__).parent
IMAGES = DOCS / "images"


def recorded(model):
    """Return a finished run."""
    sim = gnsim.Simulation(gnsim.load(model), record=True)
    sim.run()
    return sim


with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    _, split, whole = re.findall(
        r"```python file=cafe.py\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL
    )
    for name, source, step in (("cafe-split", split, 1), ("cafe-merge", whole, 4)):
        Path(folder, "cafe.py").write_text(source, "utf-8")
        gnsim.draw(recorded(Path(folder, "cafe.py")).records[step], IMAGES / f"{name}.png")
    gnsim.draw(recorded("automaton").records[4], IMAGES / "automaton.png")
    training = recorded("regularization")
    gnsim.draw(training.records[6], IMAGES / "regularization.png")
    gnsim.write_plots(training, IMAGES, "Fit")
    reproduce(IMAGES)

    address = gnsim.play(training).save(Path(folder, "player.html")).as_uri()
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    page = browser.new_page(viewport={"width": 1280, "height": 720})
    page.goto(f"{address}#step=324")
    page.screenshot(path=IMAGES / "player.png")
    page.goto(f"{address}#step=206")
    page.click('[aria-label^="Transition Z4"]')
    page.screenshot(path=IMAGES / "player-matrix.png")
