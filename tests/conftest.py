import json
import os
import subprocess
from pathlib import Path

import pytest

BIN = Path(__file__).resolve().parent.parent / "build" / "bin"
# A preset rover's guard is trained once for all the tests, and not into the user's cache.
os.environ["XDG_CACHE_HOME"] = str(BIN.parent / "cache")


class Program:
    def __init__(self, name, folder):
        self.path = BIN / name
        self.folder = folder

    def __call__(self, *arguments, status=0, **options):
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, check=False, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)

    def refuses(self, *arguments):
        """The one-line message for bad input, which must leave no file behind."""
        before = set(self.folder.rglob("*"))
        done = self(*arguments, status=2)
        assert done.stdout == ""
        assert len(done.stderr.splitlines()) == 1
        assert set(self.folder.rglob("*")) == before
        return done.stderr


@pytest.fixture
def program(tmp_path):
    """Any program of build/bin, run in the test's own folder."""
    return lambda name: Program(name, tmp_path)


@pytest.fixture
def cli(program):
    return program("truekeel")


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("TRUEKEEL_DATA"):
        pytest.skip("TRUEKEEL_DATA is not set")
    return Path(os.environ["TRUEKEEL_DATA"])
