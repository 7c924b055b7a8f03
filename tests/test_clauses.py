"""The manual names the clause behind each model, so that a reader can find it in the standard."""

import re

import pytest
from harness import ROOT

CLAUSES = {
    "mechanical tilt": "7.1",
    "antenna element": "7.3",
    "path loss": "7.4.1",
    "line-of-sight probability": "7.4.2",
    "outdoor-to-indoor loss": "7.4.3",
    "TDL profiles": "7.7.2",
    "EPA, EVA and ETU": "36.104",
    "pedestrian and vehicular profiles": "M.1225",
}


@pytest.mark.parametrize("model", CLAUSES)
def test_the_manual_names_the_clause(model):
    pages = [page for page in (ROOT / "docs").glob("*.md") if page.name != "validation.md"]
    manual = "\n".join(page.read_text(encoding="utf-8") for page in pages)
    assert re.search(rf"(?<![\d.]){re.escape(CLAUSES[model])}(?!\d)", manual)
