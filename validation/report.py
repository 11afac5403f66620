"""The result of a run."""

import math
import platform
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

from .differences import Difference
from .reports.document import Document
from .reports.wording import describe
from .results import Check, Finding, Status, worst


@dataclass
class Report:
    subject: str
    about: dict[str, str]  # versions, and the corpus or the file
    settings: dict[str, Any] = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    differences: list[Difference] = field(default_factory=list)
    costs: list[dict[str, Any]] = field(default_factory=list)

    @property
    def findings(self) -> list[Finding]:
        return [finding for check in self.checks for finding in check.findings]

    @property
    def passed(self) -> bool:
        """Something was checked, and every difference found was declared."""
        return worst(check.status for check in self.checks) in (Status.PASSED, Status.DECLARED)

    @property
    def differences_seen(self) -> list[Difference]:
        cases = {finding.name: [text for _, text in finding.declared] for finding in self.findings}
        return [each for each in self.differences if each.shows_in(cases)]

    @property
    def verdict(self) -> str:
        statuses = [finding.status for finding in self.findings]
        if failed := statuses.count(Status.FAILED):
            judged = (
                len(statuses) - statuses.count(Status.SKIPPED) - statuses.count(Status.MEASURED)
            )
            return f"{self.subject} does not conform: it fails {failed} of {judged} comparisons."
        if not self.passed:
            return f"Nothing about {self.subject} could be checked."
        extent = ", as far as it could be checked" if Status.SKIPPED in statuses else ""
        count = len(self.differences_seen)
        ways = f"the {count} ways" if count > 1 else "the one way"
        apart = f" It differs from gensim only in {ways} that it declares." if count else ""
        return f"{self.subject} conforms{extent}.{apart}"

    def document(self) -> Document:
        return describe(self)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, for JSON."""
        return {
            "subject": self.subject,
            "passed": self.passed,
            "verdict": self.verdict,
            "about": self.about,
            "settings": self.settings,
            "checks": [_check_data(check) for check in self.checks],
            "declared_differences": [vars(difference) for difference in self.differences],
            "costs": self.costs,
        }


def versions() -> dict[str, str]:
    packages = {name: version(name) for name in ("gensim-subword", "gensim", "numpy", "scipy")}
    machine = f"{platform.system()} {platform.machine()}"
    return {**packages, "Python": platform.python_version(), "machine": machine}


def _check_data(check: Check) -> dict[str, Any]:
    return {
        "name": check.name,
        "title": check.title,
        "status": check.status.value,
        "seconds": round(check.seconds, 2),
        "findings": [_finding_data(finding) for finding in check.findings],
        "details": check.details,
    }


def _finding_data(finding: Finding) -> dict[str, Any]:
    return {
        "name": finding.name,
        "question": finding.question,
        "status": finding.status.value,
        "cases": finding.cases,
        "failed_cases": len(finding.failures),
        "declared_cases": len(finding.declared),
        "largest_error": finding.largest_error if math.isfinite(finding.largest_error) else None,
        "tolerance": finding.tolerance,
        "counter_example": finding.counter_example,
        "further_counter_examples": finding.counter_examples[1:],
        "note": finding.note,
    }
