"""Lets the tests use the checkout's package, each in a scratch folder."""
import os
import sys
from pathlib import Path

import pytest

PACKAGE_FOLDER = str(Path(__file__).resolve().parents[2] / "bindings/python")
sys.path.insert(0, PACKAGE_FOLDER)
os.environ["PYTHONPATH"] = PACKAGE_FOLDER
for variable in "SYMEXE_OPTIONS", "SYMEXE_REPLAY":
    os.environ.pop(variable, None)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
