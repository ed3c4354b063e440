"""Runs the cellmat command as a user would, in a folder of its own."""

import os
import shlex
import subprocess

import pytest

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


class Command:
    path = os.environ["CELLMAT"]

    def run(self, arguments, **settings):
        words = [self.path, *shlex.split(arguments)]
        return subprocess.run(words, capture_output=True, text=True, **settings)

    def __call__(self, arguments, warning=None):
        """It succeeds, with that warning or none."""
        outcome = self.run(arguments)
        assert outcome.returncode == 0, outcome.stderr
        said = outcome.stderr
        assert warning in said if warning else "warning" not in said, said
        return outcome.stdout

    def refuses(self, arguments, cause, **settings):
        outcome = self.run(arguments, **settings)
        assert outcome.returncode in (1, 2), arguments
        assert outcome.stderr.count("\n") == 1 and cause in outcome.stderr, outcome.stderr


@pytest.fixture
def cellmat():
    return Command()
