"""What the commands that judge models share: sets of questions, and writing a report."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click
from gensim_subword_validation.reports.page import render_page
from gensim_subword_validation.reports.terminal import print_document
from rich.console import Console

from ..evaluation.question_sets import QuestionSet, read_set
from ..files import replacing
from .options import OUTPUT, Command
from .queries import shown

columns_flag = click.option(
    "--columns",
    metavar="A,B,SCORE",
    help="The headings or numbers of the columns to read in a set, where that is not clear.",
)
sets_flag = click.option(
    "--score",
    "sets",
    multiple=True,
    metavar="FILE",
    help="Score on these rated pairs, misspellings or analogies too; may be repeated.",
)


def read_sets(paths: Iterable[str], columns: str | None, encoding: str) -> list[QuestionSet]:
    chosen = [name.strip() for name in columns.split(",")] if columns else []
    sets = [read_set(path, encoding, columns=chosen) for path in paths]
    for each in sets:
        if each.columns and not chosen:
            note = f"{each.name}: reading the columns {each.columns}; --columns names others."
            click.echo(shown(note), err=True)
    return sets


def report_flags(command: Command) -> Command:
    for kind, text in ("html", "one HTML page"), ("json", "JSON"):
        text = f"Write the report as {text}."
        command = click.option(f"--{kind}", f"{kind}_path", type=OUTPUT, help=text)(command)
    return command


def deliver(report: Any, json_path: Path | None, html_path: Path | None) -> None:
    """Files first, so that a closed pipe cannot lose them."""
    document = report.document()
    if json_path:
        write_text(json_path, json.dumps(report.to_dict(), indent=2, default=str) + "\n")
    if html_path:
        write_text(html_path, render_page(document))
    print_document(document, Console())


def write_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")
    click.echo(f"Wrote {path}", err=True)
