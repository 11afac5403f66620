"""gensim's own test_fasttext.py, from the installed package, run on the subject's class."""

import importlib.util
import os
import sys
from collections.abc import Generator
from dataclasses import dataclass
from types import FrameType, SimpleNamespace
from typing import Any

from ..adapters import find_subject, import_name
from ..isolation import Isolated
from ..protocol import Subject, Unsupported
from ..results import Check
from ..trial import Trial

_MODULE = "gensim.test.test_fasttext"
_FUNCTIONS = ("load_facebook_model", "load_facebook_vectors", "save_facebook_model")


@dataclass
class Outcome:
    ran_subject: bool = False
    skipped: bool = False
    failure: str = ""


def run(check: Check, subject: Subject, trial: Trial) -> None:
    with check.ask("test-fasttext", "gensim's tests pass with the subject swapped in") as finding:
        subject.gensim_api()
        for package in "pytest", "testfixtures":  # gensim's tests import both
            if importlib.util.find_spec(package) is None:
                raise Unsupported(f"needs {package}: pip install 'gensim-subword[report]'")
        outcomes = Isolated().call(run_tests, import_name(subject))
        groups: dict[str, list[str]] = {"passed": [], "failed": [], "skipped": [], "unused": []}
        for test, outcome in outcomes.items():
            group = "skipped" if outcome.skipped else "passed" if outcome.ran_subject else "unused"
            groups[group := "failed" if outcome.failure else group].append(test)
            if group in ("passed", "failed"):
                finding.record(bool(outcome.failure), f"{test}: {outcome.failure}")
        finding.note = (
            f"{len(groups['passed'])} pass, of the {finding.cases} that ran the subject's code. "
            f"Not counted: {len(groups['unused'])} that ran gensim's code alone, "
            f"and {len(groups['skipped'])} that lack an optional package."
        )
        check.details = groups


def run_tests(subject_name: str, selection: str = "") -> dict[str, Outcome]:
    """Patches the test module and writes to the working folder, so it wants its own process."""
    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    plugin = _Swap(find_subject(subject_name).gensim_api())
    pytest.hookimpl(wrapper=True)(_Swap.pytest_runtest_call)
    options = ["-c", os.devnull, "--rootdir=.", "--noconftest", "-p", "no:cacheprovider"]
    options += ["--assert=plain", "--tb=line", "-k", selection]
    status = pytest.main([*options, "--pyargs", _MODULE], plugins=[plugin])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise RuntimeError(f"pytest could not run {_MODULE}: {status!r}")
    return plugin.outcomes


class _Swap:
    """A pytest plugin that swaps the subject in, and watches which tests reach its code."""

    def __init__(self, api: Any) -> None:
        self.api = api
        self.package = api.FastText.__module__.partition(".")[0]
        self.outcomes: dict[str, Outcome] = {}

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # The module also imports word2vec's test class.
        items[:] = [item for item in items if item.function.__module__ == _MODULE]
        module: Any = sys.modules[_MODULE]
        models = module.gensim.models
        functions = {f: getattr(self.api, f, getattr(models.fasttext, f)) for f in _FUNCTIONS}
        # Only the tests see the swap: the subject may itself use gensim.
        swapped = {**vars(models), "fasttext": SimpleNamespace(**functions)}
        module.gensim = SimpleNamespace(models=SimpleNamespace(**swapped))
        module.FT_gensim = self.api.FastText

    def pytest_runtest_call(self, item: Any) -> Generator[None, None, None]:
        outcome, started = self._outcome(item), False

        def watch(frame: FrameType, event: str, _: object) -> None:
            # What setUp runs does not count, so wait for the test itself.
            nonlocal started
            module = frame.f_globals.get("__name__", "")
            if module == _MODULE:
                started = started or frame.f_code.co_name == item.originalname
            elif started and event == "call" and module.partition(".")[0] == self.package:
                outcome.ran_subject = True
                sys.setprofile(None)

        sys.setprofile(watch)
        try:
            return (yield)
        finally:
            sys.setprofile(None)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        self._outcome(node).failure = " ".join(call.excinfo.exconly().split())[:300]

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._outcome(report).skipped |= report.skipped

    def _outcome(self, test: Any) -> Outcome:
        name = test.nodeid.partition("::")[2].replace("::", ".")
        return self.outcomes.setdefault(name, Outcome())
