"""`gensim-subword compare`."""

from pathlib import Path

import click

from ..evaluation.comparison import compare
from ..evaluation.rotation import align
from ..formats.registry import format_named
from ..models.loading import load_model
from .notes import warn
from .options import OUTPUT, check_outputs, pickle_flag
from .reporting import columns_flag, deliver, read_sets, report_flags, sets_flag


@click.command("compare")
@click.argument("old")
@click.argument("new")
@sets_flag
@columns_flag
@click.option(
    "--threshold",
    "thresholds",
    type=click.FloatRange(-1, 1),
    multiple=True,
    metavar="COSINE",
    help="Say what this threshold in OLD corresponds to in NEW; may be repeated.",
)
@click.option(
    "--align",
    "aligned_path",
    type=OUTPUT,
    help="Write NEW, turned onto OLD's space, in the format that this name asks for.",
)
@click.option("--encoding", default="utf-8-sig", help="Of the files to score on.  [default: utf-8]")
@pickle_flag
@report_flags
def command(
    old: str,
    new: str,
    sets: tuple[str, ...],
    columns: str | None,
    thresholds: tuple[float, ...],
    aligned_path: Path | None,
    encoding: str,
    allow_pickle: bool,
    json_path: Path | None,
    html_path: Path | None,
) -> None:
    """Show what changes when the model NEW takes the place of OLD.

    Each is ours, gensim's, fastText's .bin or a file of vectors.
    """
    check_outputs([json_path, html_path, aligned_path], [old, new, *sets])
    chosen = aligned_path and format_named(aligned_path)
    questions = read_sets(sets, columns, encoding)
    before, after = (load_model(path, allow_pickle) for path in (old, new))
    found = compare(before, after, questions, thresholds, names=(old, new))
    for cosine in thresholds:
        try:
            found.threshold(cosine)
        except ValueError as error:
            warn(str(error))
    if aligned_path and chosen:
        chosen.write(align(before, after).to_state(), aligned_path)
        click.echo(f"Wrote {aligned_path}", err=True)
    deliver(found, json_path, html_path)
