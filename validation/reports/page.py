"""The report as one HTML page, with no script and nothing to fetch."""

import base64
import html
import importlib.util
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..report import Report
from ..results import Check, Finding, Status
from . import wording

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_PLOTS = {
    "agreement": (
        "Agreement with gensim",
        "Out of 100. gensim's dots are its agreement with itself at other seeds. The floor is "
        "halfway from there to the better of an untrained and a shuffled model.",
    ),
    "scores": (
        "Benchmark scores",
        "Out of 100. The floor is the lowest score that gensim's spread predicts for one more "
        "seed. Where gensim cannot be told from chance there is no floor, and no verdict.",
    ),
}
_TEST_GROUPS = {
    "failed": "ran the subject and failed",
    "passed": "ran the subject and passed",
    "unused": "ran gensim's code alone",
    "skipped": "were skipped",
}


def render_page(report: Report) -> str:
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    title = _text(f"Validation of {report.subject}")
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{style}</style></head>\n"
        f"<body><main><h1>{title}</h1>\n" + "\n".join(_body(report)) + "\n</main></body></html>\n"
    )


def _body(report: Report) -> Iterator[str]:
    colour = "passed" if report.passed else "failed"
    yield f'<p class="verdict {colour}">{_text(report.verdict)}</p>'
    yield f"<p>{_text(report.about.get('corpus') or report.about['file'])}</p><nav>"
    for check in report.checks:
        yield f'<div>{_badge(check.status)} <a href="#{check.name}">{_text(check.title)}</a></div>'
    yield "</nav>"
    if report.costs:
        yield "<h2>Time and memory</h2>"
        yield (
            f"<p>One {report.costs[0]['mode']} training in a fresh process: the time from "
            "sentences to a model, and the peak memory of the whole process, imports included.</p>"
        )
        yield _pairs({measured["trainer"]: wording.cost(measured) for measured in report.costs})
    for check in report.checks:
        yield from _section(check, report.subject)
    if report.differences:
        yield '<h2 id="differences">Declared differences from gensim</h2>'
    for difference in report.differences:
        yield f"<h3>{_text(difference.title)}</h3><p>{_text(difference.reason)}</p>"
        yield f"<small>Seen in {_text(', '.join(difference.seen))}</small>"
    if report.settings:
        yield "<h2>Settings</h2>" + _pairs(wording.settings(report.settings))
    yield "<h2>Versions</h2>" + _pairs(report.about)


def _section(check: Check, subject: str) -> Iterator[str]:
    headings = "".join(f"<th>{h}</th>" for h in ("Result", "Finding", *wording.FIGURE_HEADINGS))
    yield f'<h2 id="{check.name}">{_text(check.title)}</h2>'
    for key, (heading, caption) in _PLOTS.items():
        if key in check.details:
            yield f"<h3>{heading}</h3><p>{caption}</p>{_plot(check.details[key], subject, heading)}"
    yield f'<div class="wide"><table><thead><tr>{headings}</tr></thead><tbody>'
    yield from map(_row, check.findings)
    yield "</tbody></table></div>"
    if schedules := check.details.get("schedules"):
        yield "<h3>How the schedules differ</h3>"
        yield _pairs({name: text or "Not stated." for name, text in schedules.items()})
    for group, heading in _TEST_GROUPS.items():
        if tests := check.details.get(group):
            items = "".join(f"<li>{_text(test)}</li>" for test in tests)
            yield f"<details><summary>{len(tests)} {heading}</summary><ul>{items}</ul></details>"


def _row(finding: Finding) -> str:
    about = f"{_text(finding.question)}<small>{finding.name}</small>"
    if finding.note:
        about += f"<small>{_text(finding.note)}</small>"
    if example := wording.counter_example(finding):
        about += f'<span class="example">{_text(example)}</span>'
    if others := finding.counter_examples[1:]:
        items = "".join(f'<span class="example">{_text(other)}</span>' for other in others)
        about += f"<details><summary>The next {len(others)}</summary>{items}</details>"
    cells = (_badge(finding.status), about, *wording.figures(finding))
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def _plot(figures: dict, subject: str, heading: str) -> str:
    if importlib.util.find_spec("matplotlib") is None:
        return "<p>The plot needs matplotlib: <code>pip install 'gensim-subword[report]'</code></p>"
    from .plots import spread_plot

    source = "data:image/svg+xml;base64," + base64.b64encode(spread_plot(figures, subject)).decode()
    return (
        f'<div class="wide"><img alt="{heading}: a plot of the table below" src="{source}"></div>'
    )


def _pairs(pairs: Mapping[str, object]) -> str:
    items = (f"<dt>{_text(key)}</dt><dd>{_text(value)}</dd>" for key, value in pairs.items())
    return f"<dl>{''.join(items)}</dl>"


def _badge(status: Status) -> str:
    return f'<span class="status {status.value}">{status.value}</span>'


def _text(value: object) -> str:
    return html.escape(wording.printable(value))
