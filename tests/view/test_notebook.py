from pathlib import Path

import lxml.html
import nbclient
import nbformat
from small_nets import after, awkward_net


def test_objects_display_themselves_and_markup_stays_text():
    sim = after(awkward_net(), record=True)
    z = sim.net.transitions[0]
    for subject, tag in (
        (sim.net, "svg"),
        (z, "table"),
        (z.predicates, "table"),
        (sim, "table"),
        (sim.records[1], "li"),
    ):
        page = lxml.html.fromstring(subject._repr_html_())
        assert page.findall(f".//{tag}") and "Вход" in page.text_content()
        assert not page.findall(".//script") and not page.findall(".//img")


def test_the_teaching_notebook_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "docs" / "lecture.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("text/html" in data for data in shown) >= 5
    assert any("<iframe" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
