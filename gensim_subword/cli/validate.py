"""`gensim-subword validate`."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from gensim_subword_validation import Corpus, Trial, validate, validate_file
from gensim_subword_validation.cases import export_cases
from gensim_subword_validation.corpus import MAX_WORDS
from gensim_subword_validation.reports.page import render_page
from gensim_subword_validation.reports.terminal import print_report
from gensim_subword_validation.suite import CHECKS
from gensim_subword_validation.trial import DEFAULTS
from rich.console import Console
from rich.text import Text

from ..corpus.tokenizers import TOKENIZERS
from ..files import check_writable, open_text, replacing
from .options import given_settings, settings_flags

_DEFAULTS = {**DEFAULTS, "sg": "both", "hs": "both", "epochs": "5 to 50, by the size of the corpus"}
_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("corpus", type=_INPUT, required=False)
@click.option(
    "--subject",
    default="gensim-subword",
    show_default=True,
    help="What to check: gensim-subword, gensim, fasttext, or your adapter as module:Class.",
)
@click.option(
    "--check",
    "checks",
    type=click.Choice(list(CHECKS)),
    metavar="NAME",
    multiple=True,
    help=f"Run only this check; may be repeated. One of {', '.join(CHECKS)}.",
)
@click.option("--json", "json_path", type=_OUTPUT, help="Write the report as JSON.")
@click.option("--html", "html_path", type=_OUTPUT, help="Write the report as one HTML page.")
@click.option("--model", type=_INPUT, help="Check this .bin, from any tool, and train nothing.")
@click.option("--vec", type=_INPUT, help="With --model: the .vec that must agree with it.")
@click.option(
    "--export-cases",
    "cases_path",
    type=_OUTPUT,
    help="Write test cases as JSON, for another language, and check nothing.",
)
@click.option(
    "--max-words",
    type=click.IntRange(min=1),
    default=MAX_WORDS,
    show_default=True,
    help="Read no more of CORPUS than this.",
)
@settings_flags("composition", "whole_word_ngram", "reproducible", **_DEFAULTS)
def command(
    corpus: Path | None,
    subject: str,
    checks: tuple[str, ...],
    json_path: Path | None,
    html_path: Path | None,
    model: Path | None,
    vec: Path | None,
    cases_path: Path | None,
    max_words: int,
    **flags: Any,
) -> int:
    """Train gensim's FastText and another on the same text, and compare them.

    CORPUS has a sentence on each line. Without it, text that gensim ships is used. The exit status
    is 1 if the subject differs from gensim in a way that it has not declared.
    """
    settings = given_settings(flags)
    reading = settings.pop("encoding", "utf-8-sig"), settings.pop("tokenizer", "whitespace")
    if vec and not model:
        raise click.UsageError("--vec goes with --model")
    if model and (corpus or checks or settings or cases_path):
        raise click.UsageError("--model takes no CORPUS, --check, --export-cases or settings")
    if cases_path and (checks or settings or json_path or html_path):
        raise click.UsageError("--export-cases takes no --check, --json, --html or settings")
    _check_outputs([json_path, html_path, cases_path], inputs=[corpus, model, vec])
    if ":" in subject:
        sys.path.append(str(Path.cwd()))

    text = _read_corpus(corpus, *reading, max_words) if corpus else None
    if cases_path:
        _write(cases_path, json.dumps(export_cases(text)))
        return 0
    with _progress():
        if model:
            report = validate_file(model, vec, subject)
        else:
            report = validate(subject, Trial(text, settings), checks or CHECKS, costs=not checks)
    print_report(report, Console())
    if json_path:
        _write(json_path, json.dumps(report.to_dict(), indent=2) + "\n")
    if html_path:
        _write(html_path, render_page(report))
    return 0 if report.passed else 1


def _read_corpus(path: Path, encoding: str, tokenizer: str, max_words: int) -> Corpus:
    with open_text(path, encoding) as file:
        return Corpus.read(map(TOKENIZERS[tokenizer], file), path.name, max_words)


def _check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise click.UsageError(f"{path} is named twice, and would be overwritten")
        taken.add(path.resolve())
        check_writable(path)


def _write(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")
    click.echo(f"Wrote {path}", err=True)


@contextmanager
def _progress() -> Iterator[None]:
    """On a terminal, a spinner shows the suite's latest log message."""
    logger = logging.getLogger("gensim_subword_validation")
    with Console(stderr=True).status("Checking") as status:

        class Show(logging.Handler):
            def emit(self, record: logging.LogRecord) -> None:
                status.update(Text(f"Checking {record.getMessage()}"))

        handler, level = Show(), logger.level
        logger.addHandler(handler)
        logger.setLevel(logging.INFO)
        try:
            yield
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)
