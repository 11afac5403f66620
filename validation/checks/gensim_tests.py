"""gensim's own tests, from the installed package, run on the subject's classes."""

import importlib.util
import os
import sys
from collections.abc import Collection, Generator
from dataclasses import dataclass
from types import FrameType, SimpleNamespace
from typing import Any

from ..adapters import find_subject, import_name
from ..adapters.drop_in import member
from ..isolation import Isolated
from ..protocol import Subject, Unsupported
from ..results import Check, Finding
from ..trial import Trial

# Each of gensim's files, and the class that it needs.
FILES = {
    "word2vec": "Word2Vec",
    "doc2vec": "Doc2Vec",
    "fasttext": "FastText",
    "translation_matrix": "Doc2Vec",
}
_FUNCTIONS = ("load_facebook_model", "load_facebook_vectors", "save_facebook_model")
# Some of the tests fail about one time in fifteen on gensim itself.
_RERUNS = 3


@dataclass
class Outcome:
    ran_subject: bool = False
    skipped: bool = False
    failure: str = ""

    @property
    def group(self) -> str:
        if self.failure:
            return "failed"
        if self.skipped:
            return "skipped"
        return "passed" if self.ran_subject else "unused"


Outcomes = dict[str, Outcome]  # by test


def start(subject: Subject, trial: Trial) -> None:
    api, name = subject.gensim_api(), import_name(subject)
    for package in "pytest", "testfixtures":  # gensim's tests import both
        if importlib.util.find_spec(package) is None:
            raise Unsupported(f"needs {package}: pip install 'gensim-subword[report]'")
    for file, kind in FILES.items():
        if hasattr(api, kind):
            trial.background.start((name, file), run_tests, name, file)


def run(check: Check, subject: Subject, trial: Trial) -> None:
    for file, kind in FILES.items():
        name = f"test-{file.replace('_', '-')}"
        with check.ask(name, f"test_{file}.py passes with the subject swapped in") as finding:
            start(subject, trial)
            member(subject.gensim_api(), kind)
            outcomes = dict(trial.background.result((import_name(subject), file)))
            lucky = _rerun(check, name, subject, file, outcomes)
            check.details[file] = _record(finding, outcomes, lucky)


def _rerun(check: Check, name: str, subject: Subject, file: str, outcomes: Outcomes) -> list[str]:
    """Replace undeclared failures that do not come again. Returns those tests."""

    def undeclared() -> list[str]:
        failures = {test: each.failure for test, each in outcomes.items() if each.failure}
        return [test for test in failures if not check.declares(name, f"{test}: {failures[test]}")]

    first = undeclared()
    for _ in range(_RERUNS):
        if tests := undeclared():
            outcomes.update(Isolated().call(run_tests, import_name(subject), file, tests))
    return [test for test in first if not outcomes[test].failure]


def _record(finding: Finding, outcomes: Outcomes, lucky: list[str]) -> dict[str, list]:
    groups: dict[str, list[str]] = {"passed": [], "failed": [], "skipped": [], "unused": []}
    for test, outcome in outcomes.items():
        groups[outcome.group].append(test)
        if outcome.group in ("passed", "failed"):
            finding.record(bool(outcome.failure), f"{test}: {outcome.failure}")
    finding.note = (
        f"{len(groups['passed'])} pass, of the {finding.cases} that ran the subject's code. "
        f"Not counted: {len(groups['unused'])} that ran gensim's code alone, "
        f"and {len(groups['skipped'])} that gensim skips here."
    )
    if lucky:
        finding.note += f" These failed at first, and passed when run again: {', '.join(lucky)}."
    return groups


def run_tests(subject_name: str, file: str, only: Collection[str] = ()) -> Outcomes:
    """Patches the test module and writes to the working folder, so it wants its own process."""
    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    os.environ.pop("PYTEST_ADDOPTS", None)
    subject = find_subject(subject_name)
    if file != "fasttext":  # the others count on gensim's own file format
        subject.patch_gensim()
    module = f"gensim.test.test_{file}"
    plugin = _Swap(subject.gensim_api(), module, only)
    pytest.hookimpl(wrapper=True)(_Swap.pytest_runtest_call)
    options = ["-c", os.devnull, "--rootdir=.", "--noconftest", "-p", "no:cacheprovider"]
    status = pytest.main([*options, "--assert=plain", "--tb=line", "--pyargs", module], [plugin])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise RuntimeError(f"pytest could not run gensim's tests: {status!r}")
    return plugin.outcomes


class _Swap:
    """A pytest plugin that swaps the subject in, and watches which tests reach its code."""

    def __init__(self, api: Any, module: str, only: Collection[str]) -> None:
        self.api, self.module, self.only = api, module, only
        self.package = api.FastText.__module__.partition(".")[0]
        self.outcomes: Outcomes = {}
        self._current = Outcome()

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        # One module imports another's test class.
        items[:] = [item for item in items if item.function.__module__ == self.module]
        items[:] = [item for item in items if not self.only or _name(item) in self.only]
        self._swap_in(sys.modules[self.module])

    def _swap_in(self, module: Any) -> None:
        """Only the tests see the swap: the subject may itself use gensim."""

        def swapped(original: Any, *names: str) -> SimpleNamespace:
            ours = {name: getattr(self.api, name) for name in names if hasattr(self.api, name)}
            return SimpleNamespace(**vars(original) | ours)

        if hasattr(module, "FT_gensim"):
            models = swapped(module.gensim.models)
            models.fasttext = swapped(models.fasttext, *_FUNCTIONS)
            module.gensim, module.FT_gensim = SimpleNamespace(models=models), self.api.FastText
        for kind in "Word2Vec", "Doc2Vec":
            if hasattr(module, kind.lower()):
                setattr(module, kind.lower(), swapped(getattr(module, kind.lower()), kind))
            elif hasattr(module, kind):
                setattr(module, kind, getattr(self.api, kind))

    def pytest_runtest_call(self, item: Any) -> Generator[None, None, None]:
        outcome, started = self._outcome(item), False

        def watch(frame: FrameType, event: str, _: object) -> None:
            # What setUp runs does not count, so wait for the test itself.
            nonlocal started
            module = frame.f_globals.get("__name__", "")
            if module == self.module:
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
        if hasattr(node, "function"):  # a file that cannot be collected shows in the status
            self._outcome(node).failure = " ".join(call.excinfo.exconly().split())[:300]

    def pytest_runtest_protocol(self, item: Any) -> None:
        self._current = self._outcome(item)

    def pytest_runtest_logreport(self, report: Any) -> None:
        self._current.skipped |= report.skipped

    def _outcome(self, item: Any) -> Outcome:
        return self.outcomes.setdefault(_name(item), Outcome())


def _name(item: Any) -> str:
    return item.nodeid.partition("::")[2].replace("::", ".")
