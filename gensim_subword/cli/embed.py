"""`gensim-subword embed`: a file of texts to a file of vectors, row for row."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click
from rich.progress import BarColumn, MofNCompleteColumn, TimeElapsedColumn, TimeRemainingColumn

from ..arrays import Floats
from ..corpus.folders import in_order_of_parts
from ..corpus.records import Records, in_batches
from ..corpus.tables import count_rows
from ..corpus.tokenizers import TOKENIZERS
from ..files import open_text, replacing
from ..models.loading import load_model
from ..text.encoder import TextEncoder
from ..text.sinks import choose_writer
from ..text.stop_words import StopWords
from ..text.tally import Tally
from ..text.weighting import METHODS
from .clusters import cluster_client, cluster_flags, wants_cluster
from .notes import progress_bar, warn
from .options import INPUT, check_outputs, pickle_flag
from .reading import reading_flags

_EMPTY_ROWS_SHOWN = 5


@click.command()
@click.argument("model", type=INPUT)
@click.argument("texts", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    help="A .npy or .parquet file; on a cluster, a folder.",
)
@click.option("--encoding", default="utf-8-sig", help="The encoding of TEXTS.  [default: UTF-8]")
@click.option("--method", type=click.Choice(METHODS), default="sif", show_default=True)
@click.option(
    "--fit",
    type=click.Path(exists=True, path_type=Path),
    help="The texts that hybrid takes its weights from. For queries, name the documents.  "
    "[default: TEXTS]",
)
@click.option("--fit-column", metavar="NAME", help="The column of --fit.  [default: --column]")
@click.option(
    "--stop-words",
    metavar="english|none|N|FILE",
    help="Words to drop: the English ones, none, the model's N most frequent, or those in a UTF-8 "
    "file.  [default: english for dominant, otherwise none]",
)
@click.option(
    "--tokenizer", type=click.Choice(list(TOKENIZERS)), help="[default: the model's, or words]"
)
@click.option("--workers", default=-1, help="Threads.  [default: every core]")
@pickle_flag
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
@cluster_flags
@reading_flags
def command(
    model: Path,
    texts: Path,
    output: Path,
    reading: Records,
    encoding: str,
    method: str,
    fit: Path | None,
    fit_column: str | None,
    stop_words: str | None,
    tokenizer: str | None,
    workers: int,
    allow_pickle: bool,
    quiet: bool,
    scheduler: str | None,
    local_cluster: int | None,
) -> None:
    """Turn texts into vectors of unit length.

    TEXTS has one text a line, or is CSV, TSV, JSON Lines or Parquet, or is a folder of such files.
    Row i of the output is always row i of TEXTS; a row with no usable word gets zeros. On a
    cluster, the output keeps Parquet's columns.
    """
    reading = replace(reading, source=texts, encoding=encoding)
    if (fit and method != "hybrid") or (fit_column and not fit):
        raise click.UsageError("--fit needs --method hybrid, and --fit-column needs --fit")
    fit_on = _fit_records(reading, texts, fit, fit_column) if method == "hybrid" else ()

    def open_encoder() -> TextEncoder:
        wv, words = load_model(model, allow_pickle).wv, _stop_words(stop_words)
        encoder = TextEncoder(wv, method, stop_words=words, tokenizer=tokenizer, workers=workers)
        encoder.fit(fit_on)
        if method == "hybrid" and not fit and not quiet:
            click.echo(
                f"To compare other texts with these, embed them with --fit {texts}", err=True
            )
        return encoder

    if wants_cluster(scheduler, local_cluster):
        _embed_on_cluster(scheduler, local_cluster, open_encoder(), reading, output, quiet)
    else:
        check_outputs([output], [model, texts, fit])
        _embed_here(open_encoder, reading, in_order_of_parts(texts), output, quiet)


def _embed_here(
    open_encoder: Callable[[], TextEncoder],
    reading: Records,
    files: list[Path],
    output: Path,
    quiet: bool,
) -> None:
    write, batches = choose_writer(output), in_batches(replace(reading, source=files))
    first = next(batches, [])  # A wrong column shows before a large model is opened.
    encoder, total = open_encoder(), count_rows(files)
    rows, empty, tally = 0, 0, Tally()
    first_empty: list[int] = []

    def encoded(update: Callable[..., None]) -> Iterator[Floats]:
        nonlocal rows, empty, tally
        for batch in chain([first], batches):
            vectors, zero = encoding = encoder.encode(batch)
            first_empty.extend(rows + zero[: _EMPTY_ROWS_SHOWN - len(first_empty)])
            rows, empty, tally = rows + len(batch), empty + len(zero), tally + encoding.tally
            update(completed=rows, total=total)
            yield vectors

    clock = TimeElapsedColumn() if total is None else TimeRemainingColumn()
    bar = progress_bar(BarColumn(), "{task.completed:,.0f} texts", clock, quiet=quiet)
    with replacing(output) as temporary, bar as update:
        write(temporary, encoded(update), encoder.vector_size)
    if not quiet:
        click.echo(f"Wrote {rows:,} rows of {encoder.vector_size} to {output}", err=True)
        click.echo(f"{tally}.".capitalize(), err=True)
    tally.warn_if_many()
    if empty:
        listed = ", ".join(map(str, first_empty)) + (", ..." if empty > len(first_empty) else "")
        warn(
            f"{empty:,} of {rows:,} rows had no usable word and are zero "
            f"(counting from 0: {listed})"
        )


def _embed_on_cluster(
    scheduler: str | None,
    local_cluster: int | None,
    encoder: TextEncoder,
    texts: Records,
    output: Path,
    quiet: bool,
) -> None:
    from .. import cluster

    if output.suffix.lower() == ".npy" or output.is_file():
        raise click.UsageError(f"a cluster writes a folder of Parquet files, which {output} is not")
    columns = "partitions", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    bar = progress_bar(*columns, quiet=quiet)
    with cluster_client(scheduler, local_cluster) as client, bar as update:
        done = cluster.embed(
            encoder, texts, output, client, progress=lambda n, of: update(completed=n, total=of)
        )
    if not quiet:
        earlier = f"; {done.skipped:,} were there already" if done.skipped else ""
        files = done.partitions - done.skipped
        written = f"{done.rows:,} rows in {files:,} {'file' if files == 1 else 'files'}"
        click.echo(f"Wrote {written} to {output}{earlier}", err=True)
        click.echo(f"{done.tally}.".capitalize(), err=True)


def _fit_records(reading: Records, texts: Path, fit: Path | None, column: str | None) -> Records:
    """A file of the same kind as TEXTS is read with the same flags."""
    source = fit or texts
    if source.samefile(texts) and not (texts.is_file() or texts.is_dir()):
        raise ValueError(f"hybrid would read {texts} twice; save it as a file, or use --fit FILE")
    files = in_order_of_parts(source)
    kind_of = Records(()).format_of
    if fit and kind_of(files[0]) != kind_of(in_order_of_parts(texts)[0]):
        return Records(files, column, encoding=reading.encoding)
    return replace(reading, source=files, column=column or reading.column)


def _stop_words(choice: str | None) -> StopWords:
    if choice in (None, "english"):
        return choice
    if choice == "none":
        return []
    if choice.isdecimal():
        return int(choice)
    if not Path(choice).is_file():
        raise ValueError(f"--stop-words takes english, none, a number or a file, not {choice!r}")
    with open_text(choice) as file:
        return file.read().replace(",", " ").split()
