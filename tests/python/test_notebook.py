import nbformat
import pytest
from nbclient import NotebookClient

from tests.helpers import ROOT


@pytest.mark.slow
def test_the_example_notebook_runs_and_shows_a_table_and_a_figure(folder):
    notebook = nbformat.read(ROOT / "examples/compare.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("<td>mine</td>" in data.get("text/html", "") for data in shown)
    assert any("image/png" in data for data in shown)
