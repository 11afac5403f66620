"""`gensim-subword embed`: a file of texts to a file of vectors, row for row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from ..arrays import Floats
from ..corpus.folders import in_order_of_parts
from ..corpus.records import Records, in_batches
from ..corpus.tables import count_rows
from ..corpus.tokenizers import TOKENIZERS
from ..files import check_writable, open_text, replacing
from ..models.loading import load_model
from ..text.encoder import TextEncoder
from ..text.inputs import Text
from ..text.sinks import choose_writer
from ..text.stop_words import StopWords
from ..text.tally import Tally
from ..text.weighting import METHODS
from .clusters import cluster_flags, embed_on_cluster, wants_cluster
from .notes import showing_warnings
from .reading import reading_flags

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("model", type=_FILE)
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
@click.option("--allow-pickle", is_flag=True, help="Trust a pickled model to run code.")
@click.option("-q", "--quiet", is_flag=True, help="Show no progress and no summary.")
@cluster_flags
@reading_flags
@showing_warnings()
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
        embed_on_cluster(scheduler, local_cluster, open_encoder(), reading, output, quiet)
        return
    write = choose_writer(output)
    check_writable(output)
    if output.exists() and any(map(output.samefile, (texts, model, fit or texts))):
        raise ValueError(f"writing {output} would replace an input; choose another name")
    if output.resolve().is_relative_to(texts.resolve()):
        raise ValueError(f"the output {output} must lie outside the input {texts}")
    files = in_order_of_parts(texts)
    batches = in_batches(replace(reading, source=files))
    # A wrong column shows before a large model is opened.
    batches = chain([next(batches, [])], batches)

    encoder = open_encoder()
    counter = _Counter(quiet, count_rows(files))
    with replacing(output) as temporary, counter.progress:
        write(temporary, counter.encode(encoder, batches), encoder.vector_size)
    if not quiet:
        click.echo(f"Wrote {counter.rows:,} rows of {encoder.vector_size} to {output}", err=True)
        click.echo(f"{counter.tokens}.".capitalize(), err=True)
    counter.tokens.warn_if_many()
    if counter.empty:
        click.echo(
            f"warning: {counter.empty:,} of {counter.rows:,} rows had no usable word and are zero "
            f"(counting from 0: {', '.join(map(str, counter.first_empty))}"
            f"{', ...' if counter.empty > len(counter.first_empty) else ''})",
            err=True,
        )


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


class _Counter:
    """Counts rows as they are encoded, and shows the count."""

    def __init__(self, quiet: bool, total: int | None) -> None:
        self.rows = self.empty = 0
        self.tokens = Tally()
        self.first_empty: list[int] = []
        console = Console(stderr=True)
        self.progress = Progress(
            BarColumn(),
            TextColumn("{task.completed:,.0f} texts"),
            TimeElapsedColumn() if total is None else TimeRemainingColumn(),
            console=console,
            transient=True,
            disable=quiet or not console.is_terminal,
        )
        self._task = self.progress.add_task("", total=total)

    def encode(self, encoder: TextEncoder, batches: Iterable[list[Text]]) -> Iterator[Floats]:
        for batch in batches:
            vectors, empty = encoding = encoder.encode(batch)
            self.tokens += encoding.tally
            self.first_empty += (self.rows + empty[: 5 - len(self.first_empty)]).tolist()
            self.rows += len(vectors)
            self.empty += len(empty)
            self.progress.update(self._task, completed=self.rows)
            yield vectors
