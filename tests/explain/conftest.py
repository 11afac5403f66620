import sys
from pathlib import Path

import pytest

# At the end, so that an installed package still comes before the checkout's.
sys.path.append(str(Path(__file__).parents[2]))

from benchmarks import worked_example
from gensim_subword.cli.main import run


@pytest.fixture
def toy():
    """The worked example's model, in which `queue` is an accident and `zap` is empty."""
    return worked_example.train(worked_example.make_corpus(1), 1)


@pytest.fixture
def toy_file(toy, tmp_path):
    toy.save(tmp_path / "toy.model")
    return tmp_path / "toy.model"


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command line, and return its status, output and errors."""
    monkeypatch.setenv("COLUMNS", "100")

    def run_command(*arguments):
        return run([str(argument) for argument in arguments]), *capsys.readouterr()

    return run_command
