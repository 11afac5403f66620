"""How the table and the page both write figures and users' words."""

from typing import Any

from ..results import Finding, Status

FIGURE_HEADINGS = ("Cases", "Largest error", "Tolerance")


def figures(finding: Finding) -> tuple[str, str, str]:
    if finding.status is Status.SKIPPED or not finding.cases:
        return "", "", ""
    tolerance = "" if finding.tolerance is None else f"{finding.tolerance:.2g}"
    return f"{finding.cases:,}", f"{finding.largest_error:.2g}", tolerance


def counter_example(finding: Finding) -> str:
    if finding.counter_example is None:
        return ""
    count = len(finding.failures or finding.declared)
    which = "Counter-example" if count == 1 else f"Smallest of {count:,} counter-examples"
    return f"{which}: {printable(finding.counter_example, 400)}"


def settings(given: dict[str, Any]) -> dict[str, object]:
    """The modes go by their names, with whatever else sets one apart."""
    names = [
        name + "".join(f"({key}={mode[key]})" for key in ("negative", "alpha") if mode.get(key))
        for name, mode in given.get("modes", {}).items()
    ]
    return {**given, "modes": ",".join(names)} if names else given


def cost(measured: dict[str, Any]) -> str:
    if "note" in measured:
        return printable(measured["note"])
    return f"{measured['seconds']:.1f} s, {measured['peak_megabytes']:,.0f} MB"


def printable(text: object, limit: int = 2000) -> str:
    """Escapes what could steer a terminal or cannot be encoded, and cuts what is too long."""
    whole = str(text)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:limit])
    return shown + ("..." if len(whole) > limit else "")
