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
from ..corpus.records import Records, count_rows, in_batches
from ..corpus.tokenizers import TOKENIZERS
from ..files import check_writable, open_text, replacing
from ..models.loading import load_model
from ..text.encoder import TextEncoder
from ..text.inputs import Text
from ..text.sinks import choose_writer
from ..text.stop_words import StopWords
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

    def open_encoder() -> TextEncoder:
        wv, words = load_model(model, allow_pickle).wv, _stop_words(stop_words)
        return TextEncoder(wv, method, stop_words=words, tokenizer=tokenizer, workers=workers).fit()

    if wants_cluster(scheduler, local_cluster):
        embed_on_cluster(scheduler, local_cluster, open_encoder(), reading, output, quiet)
        return
    write = choose_writer(output)
    check_writable(output)
    if output.exists() and (output.samefile(texts) or output.samefile(model)):
        raise ValueError(f"writing {output} would replace an input; choose another name")
    if output.resolve().is_relative_to(texts.resolve()):
        raise ValueError(f"the output {output} must lie outside the input {texts}")
    files = in_order_of_parts(texts)
    batches = in_batches(replace(reading, source=files))
    # A wrong column shows before a large model is opened.
    batches = chain([next(batches, [])], batches)

    encoder = open_encoder()
    wv = encoder.wv
    tally = _Tally(quiet, count_rows(files))
    with replacing(output) as temporary, tally.progress:
        write(temporary, tally.encode(encoder, batches), wv.vector_size)
    if not quiet:
        click.echo(f"Wrote {tally.rows:,} rows of {wv.vector_size} to {output}", err=True)
    if tally.empty:
        click.echo(
            f"warning: {tally.empty:,} of {tally.rows:,} rows had no usable word and are zero "
            f"(counting from 0: {', '.join(map(str, tally.first_empty))}"
            f"{', ...' if tally.empty > len(tally.first_empty) else ''})",
            err=True,
        )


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


class _Tally:
    """Counts rows as they are encoded, and shows the count."""

    def __init__(self, quiet: bool, total: int | None) -> None:
        self.rows = self.empty = 0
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
            vectors, empty = encoder.encode(batch)
            self.first_empty += (self.rows + empty[: 5 - len(self.first_empty)]).tolist()
            self.rows += len(vectors)
            self.empty += len(empty)
            self.progress.update(self._task, completed=self.rows)
            yield vectors
