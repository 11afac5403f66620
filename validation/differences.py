"""Declared differences: where a subject says that it departs from gensim, and why."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from .results import Check, Finding, Status


@dataclass(frozen=True)
class Difference:
    """`seen` maps a finding's name to patterns, each of which must match a case that fails it."""

    title: str
    reason: str
    seen: dict[str, list[str]]

    def shows_in(self, cases: Mapping[str, list[str]]) -> bool:
        return any(
            re.search(pattern, case)
            for name, patterns in self.seen.items()
            for pattern in patterns
            for case in cases.get(name, [])
        )


def read_differences(path: Path | None, checks: Collection[str]) -> list[Difference]:
    if path is None:
        return []
    try:
        differences = [Difference(**entry) for entry in json.loads(Path(path).read_bytes())]
        for difference in differences:
            if not difference.seen:
                raise ValueError(f"{difference.title!r} is seen nowhere")
            for name, patterns in difference.seen.items():
                if name.partition("/")[0] not in checks:
                    raise ValueError(f"{name!r} belongs to no check")
                if not isinstance(patterns, list) or not patterns:
                    raise ValueError(f"{difference.title!r} needs a list of patterns")
                for pattern in patterns:
                    re.compile(pattern)
    except (ValueError, TypeError, AttributeError, re.error) as error:
        raise ValueError(
            f"{path} is not a JSON list of objects with title, reason and seen: {error}"
        ) from None
    return differences


def patterns_of(differences: list[Difference]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for difference in differences:
        for name, patterns in difference.seen.items():
            found.setdefault(name, []).extend(patterns)
    return found


def apply_differences(check: Check, differences: list[Difference], must_occur: bool) -> None:
    """Excuse the failures that are declared, and fail the declarations that excuse nothing."""
    findings = {finding.name: finding for finding in check.findings}
    stale = Finding(f"{check.name}/stale-differences", "Every declared difference still occurs")
    for difference in differences:
        for name, patterns in difference.seen.items():
            if name.partition("/")[0] != check.name:
                continue
            finding = findings.get(name)
            if finding is not None and finding.status is Status.SKIPPED:
                continue
            for pattern in patterns:
                if finding is None or not _excuse(finding, pattern):
                    message = f"{difference.title!r} no longer occurs in {name} as {pattern!r}"
                    stale.failures.append((0, message))
                stale.cases += 1
    if stale.failures and must_occur:
        check.findings.append(stale)


def _excuse(finding: Finding, pattern: str) -> bool:
    matches = re.compile(pattern).search
    finding.declared += [case for case in finding.failures if matches(case[1])]
    finding.failures = [case for case in finding.failures if not matches(case[1])]
    return any(matches(description) for _, description in finding.declared)
