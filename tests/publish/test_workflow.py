"""The GitHub Pages workflow."""

import subprocess

import pytest
import yaml

from tests.labs import ROOT
from tests.support import require_program

WORKFLOW = ROOT / ".github/workflows/pages.yml"


@pytest.mark.slow
def test_passes_actionlint():
    command = [require_program("actionlint"), *WORKFLOW.parent.glob("*.yml")]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_publishes_only_the_site_daily():
    workflow = yaml.load(WORKFLOW.read_text(encoding="utf-8"), yaml.BaseLoader)
    assert workflow["on"]["schedule"][0]["cron"].endswith(" * * *")
    steps = workflow["jobs"]["build"]["steps"]
    inputs = {k: v for step in steps for k, v in step.get("with", {}).items()}
    # The rest of _build holds executed solutions.
    assert inputs["path"] == "_build/html"
    assert (ROOT / inputs["python-version-file"]).is_file()
