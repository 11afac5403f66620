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
from gensim_subword_validation.suite import CHECKS
from gensim_subword_validation.trial import DEFAULTS
from rich.console import Console
from rich.text import Text

from ..corpus.records import Records
from ..corpus.tokenizers import tokens_of
from .notes import log_level, showing_log
from .options import INPUT, OUTPUT, check_outputs, given_settings, settings_flags
from .reading import reading_flags, records_in
from .reporting import deliver, report_flags, write_text

_DEFAULTS = {**DEFAULTS, "sg": "both", "hs": "both", "epochs": "5 to 50, by the size of the corpus"}


@click.command()
@click.argument("corpus", type=click.Path(exists=True, allow_dash=True), required=False)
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
@click.option("--thorough", is_flag=True, help="More seeds, modes and counts of workers.")
@report_flags
@click.option("--model", type=INPUT, help="Check this .bin, from any tool, and train nothing.")
@click.option("--vec", type=INPUT, help="With --model: the .vec that must agree with it.")
@click.option(
    "--export-cases",
    "cases_path",
    type=OUTPUT,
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
@reading_flags
def command(
    corpus: str | None,
    subject: str,
    checks: tuple[str, ...],
    thorough: bool,
    json_path: Path | None,
    html_path: Path | None,
    model: Path | None,
    vec: Path | None,
    cases_path: Path | None,
    max_words: int,
    reading: Records,
    **flags: Any,
) -> int:
    """Check that an implementation's three models behave as gensim's do.

    CORPUS is read as in `train`. Without it, text that gensim ships is used. The exit status
    is 1 if the subject differs from gensim in a way that it has not declared.
    """
    settings = given_settings(flags)
    encoding, tokenizer = settings.pop("encoding", reading.codec), settings.pop("tokenizer", None)
    if vec and not model:
        raise click.UsageError("--vec goes with --model")
    if model and (corpus or checks or thorough or settings or cases_path):
        raise click.UsageError("--model takes no CORPUS, --check, --export-cases or settings")
    if cases_path and (checks or settings or json_path or html_path):
        raise click.UsageError("--export-cases takes no --check, --json, --html or settings")
    check_outputs([json_path, html_path, cases_path], inputs=[corpus, model, vec])
    if ":" in subject:
        sys.path.append(str(Path.cwd()))

    text = None
    if corpus:
        sentences = (tokens_of(each, tokenizer) for each in records_in([corpus], reading, encoding))
        text = Corpus.read(sentences, Path(corpus).name or corpus, max_words)
    if cases_path:
        write_text(cases_path, json.dumps(export_cases(text)))
        return 0
    with _progress():
        if model:
            report = validate_file(model, vec, subject)
        else:
            trial = Trial(text, settings, thorough)
            report = validate(subject, trial, checks or CHECKS, costs=not checks)
    deliver(report, json_path, html_path)
    return 0 if report.passed else 1


@contextmanager
def _progress() -> Iterator[None]:
    """On a terminal, a spinner shows the suite's latest log message."""
    with Console(stderr=True).status("Checking") as status:

        def show(message: str) -> None:
            status.update(Text(f"Checking: {message}"))

        # The checks train in odd ways on purpose, so the trainer's warnings are not for the user.
        quiet = log_level("gensim_subword", logging.ERROR)
        with quiet, showing_log("gensim_subword_validation", logging.INFO, show):
            yield
