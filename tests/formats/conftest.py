import pytest
from formats.samples import KINDS, trained

from gensim_subword.cli.main import run


@pytest.fixture(params=KINDS)
def model(request):
    return trained(request.param)


@pytest.fixture
def command(capsys):
    """Run a command line, and return its status and all that it printed."""

    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, "".join(capsys.readouterr())

    return call
