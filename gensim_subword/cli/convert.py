"""`gensim-subword convert`: from any format to any other, and smaller on the way."""

from pathlib import Path
from typing import Any

import click
from rich.progress import BarColumn, TaskProgressColumn

from ..files import check_writable
from ..formats.registry import format_named
from ..models.converting import convert, files_of
from ..models.loading import load_model
from .notes import progress_bar
from .options import INPUT, format_flag, pickle_flag, size_of

_COUNT: dict[str, Any] = {"type": click.IntRange(1), "metavar": "N"}


@click.command("convert")
@click.argument("source", type=INPUT)
@click.argument("target", type=click.Path(path_type=Path))
@format_flag
@click.option("--size", metavar="SIZE", help="Shrink the model to fit, say, 30MB.")
@click.option("--keep", **_COUNT, help="Keep the N commonest words.")
@click.option("--bucket", **_COUNT, help="Fit a new table of N rows to the n-grams.")
@click.option("--vector-size", **_COUNT, help="Keep N dimensions, by principal components.")
@click.option("--float16", is_flag=True, help="Store weights in half the room (our format only).")
@pickle_flag
@click.option("--encoding", default="utf-8", help="Of the words in a .bin or word2vec SOURCE.")
def command(
    source: Path,
    target: Path,
    format_name: str | None,
    allow_pickle: bool,
    encoding: str,
    **shrinking: Any,
) -> None:
    """Write the model in SOURCE to TARGET, and report the size and any error that this costs.

    SOURCE is ours, fastText's, word2vec's or gensim's; its contents tell which.
    """
    format_named(target, format_name)  # a large SOURCE takes long to open, so these fail first
    check_writable(target)
    with progress_bar("{task.description}", BarColumn(20), TaskProgressColumn()) as update:

        def show(step: str, share: float) -> None:
            update(description=step, completed=share, total=1)

        update(description="reading")
        model, before = load_model(source, allow_pickle, encoding), size_of(*files_of(source))
        result = convert(model, target, to=format_name, progress=show, **shrinking)
    click.echo(f"Read {source}: {len(model.wv):,} words, {before}")
    after = size_of(*result.files)
    click.echo(f"Wrote {target} ({result.format}): {result.words:,} words, {after}")
    if report := str(result):
        click.echo(report)
