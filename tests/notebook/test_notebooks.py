import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)

# What each notebook's prose promises that its outputs show.
PROMISED = {
    "forgetting": [r"<td>full<.*<td>summary<.*<td>essence<.*<td>ghost<", "<s>.*Braga", "image/png"],
    "budget": ["<td>1.00<", r"\[m\d+\]", "image/png"],
    "langchain": [
        "I was given:[^']*lemon tart",
        "(I was given:[^']*walnuts.*){2}",
        "I was given no memories",
    ],
    "llamaindex": ["I was given:[^']*behind the shed", "<p>0 hits", "image/png"],
}


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


@each_notebook
def test_a_notebook_runs_and_shows_what_it_says(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    shown = str(outputs(notebook))
    assert [want for want in ["<table", *PROMISED[path.stem]] if not re.search(want, shown)] == []
    assert list(tmp_path.iterdir()) == []


@each_notebook
def test_saved_outputs_are_small_and_name_no_folder(path):
    assert path.stat().st_size < 250_000
    for output in outputs(nbformat.read(path, as_version=4)):
        output.get("data", {}).pop("image/png", None)
        assert output.get("name") != "stderr"
        assert not re.search(r"(?<![\w<])/\w+/\w+", str(output))
