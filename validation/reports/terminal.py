"""The report as a table."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..report import Report
from ..results import Status
from . import wording

_STYLES = {
    Status.PASSED: "green",
    Status.FAILED: "bold red",
    Status.DECLARED: "yellow",
    Status.SKIPPED: "dim",
    Status.MEASURED: "cyan",
}


def print_report(report: Report, console: Console) -> None:
    def say(label: str, text: object, style: str = "bold") -> None:
        console.print(
            Text.assemble((wording.printable(label), style), " ", wording.printable(text))
        )

    for key in ("subject", "corpus", "file", "gensim"):
        if key in report.about:
            say(f"{key}:", report.about[key])
    if settings := [f"{key}={value}" for key, value in wording.settings(report.settings).items()]:
        say("settings:", " ".join(settings))
    console.print(_table(report))
    for finding in report.findings:
        if finding.note:
            say(f"{finding.name}:", finding.note, _STYLES[finding.status])
    for check in report.checks:
        for name, schedule in check.details.get("schedules", {}).items():
            say(f"The schedule of {name}:", schedule or "not stated", "cyan")
    ran = {finding.name for finding in report.findings if finding.declared}
    if declared := [each.title for each in report.differences if ran & each.seen.keys()]:
        console.print("\nDeclared differences from gensim:", style=_STYLES[Status.DECLARED])
        for title in declared:
            say(" -", title, "")
    if report.costs:
        costs = (f"{measured['trainer']} {wording.cost(measured)}" for measured in report.costs)
        console.print()
        say(f"One {report.costs[0]['mode']} training:", "; ".join(costs))
    console.print()
    for finding in report.findings:
        if finding.failures:
            say(f"{finding.name} failed.", wording.counter_example(finding), _STYLES[Status.FAILED])
    say(report.verdict, "", "bold green" if report.passed else "bold red")


def _table(report: Report) -> Table:
    table = Table("Check", "Result", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.columns[0].overflow = "fold"
    for heading in wording.FIGURE_HEADINGS:
        table.add_column(heading, justify="right", no_wrap=True)
    for finding in report.findings:
        status = Text(finding.status.value, _STYLES[finding.status])
        table.add_row(Text(finding.name), status, *wording.figures(finding))
    return table
