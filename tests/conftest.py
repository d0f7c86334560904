import os
import shlex
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data and samples that may lie beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs third-party data and samples in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def program():
    """Find a program that pip cannot install. Users' runs skip without it; CI must have it."""

    def find(*names):
        for name in names:
            if path := shutil.which(name):
                return path
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs the program {names[0]} on PATH")

    return find


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run a `gnsim` command line in an empty folder. Return its exit status, output and error output."""
    from gnsim.cli import main

    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr("sys.argv", ["gnsim", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run
