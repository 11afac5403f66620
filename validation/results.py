"""What checks find. A check is a family of findings; a finding is one question, over many cases."""

import heapq
import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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

    @contextmanager
    def ask(self, name: str, question: str, tolerance: float | None = 0.0) -> Iterator[Finding]:
        """Open a finding. An error in the `with` block fails it; `Unsupported` skips it."""
        finding = Finding(f"{self.name}/{name}", question, tolerance)
        self.findings.append(finding)
        try:
            yield finding
        except Unsupported as reason:
            finding.skipped, finding.note = True, str(reason)
        except Exception as error:
            logger.debug("%s raised", finding.name, exc_info=error)
            finding.failures.append((-1, f"raised {type(error).__name__}: {error}"))
        else:
            if not finding.cases and not finding.note:
                finding.note = "there was no case to try"

    @contextmanager
    def attempt(self, name: str, question: str) -> Iterator[None]:
        """As `ask`, for a step whose success is no pass, and so leaves no finding."""
        with self.ask(name, question) as finding:
            yield
            self.findings.remove(finding)

    @property
    def status(self) -> Status:
        return worst(f.status for f in self.findings if f.about_subject or f.failures)


def worst(statuses: Iterable[Status]) -> Status:
    present = set(statuses)
    verdicts = (Status.FAILED, Status.DECLARED, Status.PASSED)
    return next((status for status in verdicts if status in present), Status.SKIPPED)
