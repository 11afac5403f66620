"""What checks find. A check is a family of findings; a finding is one question, over many cases."""

import heapq
import logging
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from .protocol import Unsupported

logger = logging.getLogger(__name__)


class Status(str, Enum):
    """A check has the status of its worst finding that gave a verdict."""

    FAILED = "failed"
    PASSED = "passed"
    DECLARED = "declared"  # differs from gensim, only as the subject said it would
    SKIPPED = "skipped"
    MEASURED = "measured"  # a figure for the reader, with no verdict


@dataclass
class Finding:
    """A tally of cases against a tolerance."""

    name: str
    question: str
    tolerance: float | None = 0.0  # None: measure, and give no verdict
    cases: int = 0
    largest_error: float = 0.0
    note: str = ""
    skipped: bool = False
    about_subject: bool = True  # if not, it can fail its check but cannot pass it
    # Each is (size, description). The smallest is the counter-example.
    failures: list[tuple[float, str]] = field(default_factory=list)
    declared: list[tuple[float, str]] = field(default_factory=list)

    def record(self, error: float, description: str, size: float = 0) -> None:
        """Count one case, which fails if its error is over the tolerance."""
        error = math.inf if math.isnan(error) else float(error)
        self.cases += 1
        self.largest_error = max(self.largest_error, error)
        if self.tolerance is not None and error > self.tolerance:
            self.failures.append((size, description))

    def expect(self, case: str, actual: object, expected: object, size: float = 0) -> None:
        """Count one case that must be exact."""
        if actual == expected:
            self.cases += 1
        else:
            self.record(1, f"{case}: {actual!r}, expected {expected!r}", size)

    @property
    def status(self) -> Status:
        if self.failures:
            return Status.FAILED
        if self.declared:
            return Status.DECLARED
        if self.skipped or not self.cases:
            return Status.SKIPPED
        return Status.MEASURED if self.tolerance is None else Status.PASSED

    @property
    def counter_examples(self) -> list[str]:
        """The twenty smallest failures, or else the smallest declared cases."""
        cases = heapq.nsmallest(20, self.failures or self.declared, key=lambda case: case[0])
        return [description for _, description in cases]

    @property
    def counter_example(self) -> str | None:
        return next(iter(self.counter_examples), None)


@dataclass
class Check:
    """The findings of one family, and any figures that reports show."""

    name: str
    title: str
    findings: list[Finding] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0.0
    patterns: dict[str, list[str]] = field(default_factory=dict)  # declared, by finding

    def declares(self, name: str, description: str) -> bool:
        """Whether this case of a finding would be excused, and so is not worth trying again."""
        patterns = self.patterns.get(f"{self.name}/{name}", [])
        return any(re.search(pattern, description) for pattern in patterns)

    def ask(self, name: str, question: str, tolerance: float | None = 0.0) -> "_Asking":
        """Open a finding. An error in the `with` block fails it; `Unsupported` skips it."""
        self.findings.append(Finding(f"{self.name}/{name}", question, tolerance))
        return _Asking(self.findings[-1])

    @property
    def status(self) -> Status:
        return worst(f.status for f in self.findings if f.about_subject or f.failures)


def worst(statuses: Iterable[Status]) -> Status:
    present = set(statuses)
    verdicts = (Status.FAILED, Status.DECLARED, Status.PASSED)
    return next((status for status in verdicts if status in present), Status.SKIPPED)


@dataclass
class _Asking:
    finding: Finding

    def __enter__(self) -> Finding:
        return self.finding

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, Unsupported):
            self.finding.skipped, self.finding.note = True, str(error)
        elif error is None and not self.finding.cases:
            self.finding.note = self.finding.note or "there was no case to try"
        elif isinstance(error, Exception):
            logger.debug("%s raised", self.finding.name, exc_info=error)
            self.finding.failures.append((-1, f"raised {type(error).__name__}: {error}"))
        return isinstance(error, Exception)
