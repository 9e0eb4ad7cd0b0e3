"""What an IDE and a type checker see of the package."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import fuzzylash
from tests.helpers import ROOT


@pytest.mark.slow
def test_mypy_knows_every_public_name_and_rejects_misspelt_ones(folder):
    lines = ["import fuzzylash", "fuzzylash.compaer(1)", "fuzzylash.compare([], dimz=3)"]
    Path("user.py").write_text("\n".join([*lines, *(f"fuzzylash.{name}" for name in dir(fuzzylash))]))
    options = ["--follow-imports=silent", "--ignore-missing-imports", "--no-site-packages"]
    command = [sys.executable, "-m", "mypy", *options, "user.py"]
    done = subprocess.run(command, env=os.environ | {"MYPYPATH": str(ROOT)}, capture_output=True, text=True)
    errors = [line for line in done.stdout.splitlines() if ": error:" in line]
    assert [line.split(":")[1] for line in errors] == ["2", "3"], done.stdout
    assert "compare" in dir(fuzzylash)
