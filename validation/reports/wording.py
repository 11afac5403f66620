"""A validation in plain words, with the verdict first."""

from typing import TYPE_CHECKING, Any

from ..results import Check, Finding, Status
from .document import Cell, Document, Section, Table, Tone, pairs, printable

if TYPE_CHECKING:
    from ..report import Report

_RESULTS: dict[Status, tuple[str, Tone]] = {
    Status.PASSED: ("passed", "good"),
    Status.FAILED: ("differs", "bad"),
    Status.DECLARED: ("as declared", "notable"),
    Status.SKIPPED: ("not checked", "quiet"),
    Status.MEASURED: ("measured", "quiet"),
}
_SHOWN_CASES = 5


def describe(report: "Report") -> Document:
    sections = [
        _failures(report),
        _overview(report),
        _not_checked(report),
        _declared(report),
        _costs(report),
        *(Section(f"Details: {c.title}", _details(c, report.subject), True) for c in report.checks),
        Section("Details: settings and versions", [pairs(_settings(report) | report.about)], True),
    ]
    tone: Tone = "good" if report.passed else "bad"
    return Document(
        f"Validation of {report.subject}", report.verdict, tone, [*filter(None, sections)]
    )


def _failures(report: "Report") -> Section | None:
    parts: list[str | Table] = []
    for check in report.checks:
        readings = check.details.get("readings", {})
        for title, found in readings.items():
            if failed := [each for each in found if each["status"] == Status.FAILED.value]:
                parts.append(_readings(title, failed, report.subject))
        tabled = {each["finding"] for found in readings.values() for each in found}
        for finding in check.findings:
            if finding.failures and finding.name not in tabled:
                cases = [[printable(each, 400)] for each in finding.counter_examples[:_SHOWN_CASES]]
                more = len(finding.failures) - len(cases)
                cases += [[f"and {more:,} more"]] * (more > 0)
                parts.append(Table([f"Expected: {finding.question} ({finding.name})"], cases))
    return Section("What differs", parts) if parts else None


def _overview(report: "Report") -> Section:
    rows: list[list[Cell | str]] = [
        [check.title, Cell(*_RESULTS[check.status]), f"{sum(f.cases for f in check.findings):,}"]
        for check in report.checks
    ]
    what = report.about.get("corpus") or report.about["file"]
    return Section(
        "What was checked",
        [
            Table(["", "Result", "Cases"], rows, numbers=[2]),
            f"The {'text' if 'corpus' in report.about else 'file'} was {what}.",
        ],
    )


def _not_checked(report: "Report") -> Section | None:
    reasons: dict[str, dict[str, None]] = {}
    for check in report.checks:
        for finding in check.findings:
            if finding.status is Status.SKIPPED:
                reasons.setdefault(finding.note, {})[check.title] = None
    rows = [[reason, "; ".join(titles)] for reason, titles in reasons.items()]
    return Section("What could not be checked", [Table(["Why", "Part of"], rows)]) if rows else None


def _declared(report: "Report") -> Section | None:
    rows = [[Cell(each.title, detail=each.reason)] for each in report.differences_seen]
    return Section("Declared differences from gensim", [Table((), rows)]) if rows else None


def _costs(report: "Report") -> Section | None:
    if not report.costs:
        return None
    measured = {
        each["trainer"]: each.get("note")
        or f"{each['seconds']:.1f} s, {each['peak_megabytes']:,.0f} MB"
        for each in report.costs
    }
    text = "For one small training. `gensim-subword experiment` measures a job of your own."
    return Section("Time and memory", [text, pairs(measured)])


def _details(check: Check, subject: str) -> list[str | Table]:
    readings = check.details.get("readings", {})
    parts: list[str | Table] = [_readings(title, rows, subject) for title, rows in readings.items()]
    if not readings:
        headings = "", "Result", "Cases", "Largest error", "Allowed"
        parts.append(Table(headings, [*map(_finding, check.findings)], numbers=[2, 3, 4]))
    if schedules := check.details.get("schedules"):
        parts += [
            f"The order of {name}'s steps. {text}" for name, text in schedules.items() if text
        ]
    return parts


def _finding(finding: Finding) -> list[Cell | str]:
    notes = [finding.name, *filter(None, [finding.note]), *finding.counter_examples]
    figures = ["", "", ""]
    if finding.status is not Status.SKIPPED and finding.cases:
        allowed = "" if finding.tolerance is None else f"{finding.tolerance:.2g}"
        figures = [f"{finding.cases:,}", f"{finding.largest_error:.2g}", allowed]
    question = Cell(finding.question, notes=[printable(note, 400) for note in notes])
    return [question, Cell(*_RESULTS[finding.status]), *figures]


def _readings(title: str, readings: list[dict[str, Any]], subject: str) -> Table:
    headings = title, subject, "gensim", "fastText", "Accepted", ""
    return Table(headings, [*map(_reading, readings)], numbers=[1, 2, 3, 4])


def _reading(reading: dict[str, Any]) -> list[Cell | str]:
    def shown(*values: float | None) -> str:
        digits = 2 if reading["aspect"] == "scale" else 1
        return " to ".join(dict.fromkeys(f"{v:.{digits}f}" for v in values if v is not None))

    bounds = reading["floor"], reading["ceiling"]
    one_sided = "at least " if bounds[1] is None else "at most " if bounds[0] is None else ""
    return [
        reading["label"],
        shown(reading["subject"]),
        shown(min(reading["gensim"]), max(reading["gensim"])),
        shown(reading["fasttext"]),
        shown(*bounds) and one_sided + shown(*bounds),
        Cell(*_RESULTS[Status(reading["status"])]),
    ]


def _settings(report: "Report") -> dict[str, object]:
    """The modes go by their names, with whatever else sets one apart."""
    names = [
        name + "".join(f" ({key}={mode[key]})" for key in ("negative", "alpha") if mode.get(key))
        for name, mode in report.settings.get("modes", {}).items()
    ]
    return {**report.settings, "modes": ", ".join(names)} if names else report.settings
