"""Every notebook runs from top to bottom."""

import nbformat
import pytest
from helpers import ROOT
from nbclient import NotebookClient

# Forty goblins are slow, and no figure is read here.
CROWD = 'Scenario.load("armor-against-numbers")'
SMALLER = '.vary(groups={"goblins": {"members": {"goblin": 6}}}, max_rounds=60)'
# The explorer must also answer its widgets.
TURN_A_KNOB = """
before = picture.value
rules["armor_model"].value = "hybrid"
sides["a"]["weapon"].value = "greataxe"
assert picture.value != before and "hybrid" not in complaint.value and not complaint.value
rules["armor_model"].value, rules["wear"].value = "ac", True
assert "Armor Class has none" in complaint.value
"""


@pytest.mark.parametrize("file", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda f: f.stem)
def test_notebook(file, tmp_path):
    notebook = nbformat.read(file, as_version=4)
    for cell in notebook.cells:
        cell.source = cell.source.replace(CROWD, CROWD + SMALLER)
        cell.source = cell.source.replace("rate(creatures", 'rate(["ogre", "shadow"]')
    if "explorer" in file.stem:
        notebook.cells.append(nbformat.v4.new_code_cell(TURN_A_KNOB))
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if output.get("name") == "stderr"]
