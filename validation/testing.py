"""The checks as pytest tests, for another project's test suite."""

from collections.abc import Callable, Iterable

import pytest

from .protocol import Subject
from .results import Status
from .suite import CHECKS, validate
from .trial import Trial


def conformance_tests(
    subject: Subject | str, trial: Trial | None = None, checks: Iterable[str] = CHECKS
) -> Callable[[str], None]:
    """Assign the result to a name that starts with `test_`: it is one test for each check."""

    @pytest.mark.parametrize("check", list(checks))
    def test(check: str) -> None:
        report = validate(subject, trial, [check])
        if failed := [finding for finding in report.findings if finding.status is Status.FAILED]:
            lines = [f"{finding.name}: {finding.counter_example}" for finding in failed]
            pytest.fail("\n".join(lines), pytrace=False)
        if not report.passed:
            reasons = (f.note for f in report.findings if f.status is Status.SKIPPED)
            pytest.skip("; ".join(dict.fromkeys(reasons)))

    return test
