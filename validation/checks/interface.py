"""What a program written for gensim would notice."""

import inspect
import warnings
from collections.abc import Callable

from ..protocol import Subject
from ..results import Check, Finding
from ..stock import models
from ..trial import Trial
from . import programs, state
from .probing import KINDS, Maker, Probe

_PROBES = {
    "probes": ("Small programs give the result that they give on gensim", programs.PROBES),
    "state": ("So do programs that read or change a model's arrays", state.PROBES),
}


def run(check: Check, subject: Subject, trial: Trial) -> None:
    with check.ask("names", "Every public name is there, with gensim's arguments") as finding:
        api = subject.gensim_api()
        for kind in KINDS:
            if hasattr(api, kind):
                _names(finding, Maker(api, kind), Maker(models, kind))
    for name, (question, probes) in _PROBES.items():
        with check.ask(name, question) as finding:
            api = subject.gensim_api()
            for probe, kind in probes:
                if hasattr(api, kind):
                    ours, theirs = (_observe(probe, Maker(each, kind)) for each in (api, models))
                    case = probe.__name__ + ("" if kind == "FastText" else f" in {kind}")
                    finding.expect(case, ours, theirs)


def _observe(probe: Probe, maker: Maker) -> object:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return probe(maker)
    except Exception as error:
        kinds = [each for each in type(error).__mro__ if each.__module__ == "builtins"]
        return f"raises {kinds[0].__name__}"


def _names(finding: Finding, subject: Maker, stock: Maker) -> None:
    ours, theirs = subject.built(hs=1), stock.built(hs=1)
    owners = {stock.kind: (ours, theirs)}
    for name in "wv", "dv":
        if hasattr(theirs, name):
            owners[f"{stock.kind}.{name}"] = getattr(ours, name), getattr(theirs, name)
    for label, (actual, expected) in owners.items():
        finding.expect(f"{label} is of gensim's class", isinstance(actual, type(expected)), True)
        for name in ["__init__", *(name for name in dir(expected) if name[0] != "_")]:
            if not _has(expected, name):  # it only says that it was removed
                continue
            finding.expect(f"{label}.{name} exists", _has(actual, name), True)
            # Programs make models, but get their vectors ready made.
            if inspect.isroutine(getattr(type(expected), name, None)) and (
                name != "__init__" or label == stock.kind
            ):
                wanted = _arguments(getattr(expected, name), [])
                found = _arguments(getattr(actual, name, lambda *_: None), wanted)[: len(wanted)]
                finding.expect(f"arguments of {label}.{name}", found, wanted)


def _has(owner: object, name: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return hasattr(owner, name)


def _arguments(method: Callable[..., object], passed_on: list[str]) -> list[str]:
    """Those that can be given by position. `*args` stands for the rest of `passed_on`."""
    parameters = inspect.signature(method).parameters.values()
    named = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    takes_more = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    return named + passed_on[len(named) :] * takes_more
