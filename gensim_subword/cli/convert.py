"""`gensim-subword convert`: from any format to any other, and smaller on the way."""

import glob
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..files import check_writable
from ..formats.native import write_halved
from ..formats.registry import OURS, Format, format_named
from ..formats.shrinking import commonest, without_filler
from ..models.loading import load, load_model
from ..weights.state import ModelState
from .notes import showing_warnings
from .options import format_flag, size_of

_SAMPLE = 20_000  # words on which the error is measured


@click.command("convert")
@click.argument("source", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("target", type=click.Path(path_type=Path))
@format_flag
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Keep the N commonest words.")
@click.option("--float16", is_flag=True, help="Store weights in half the room (our format only).")
@click.option("--allow-pickle", is_flag=True, help="Trust a pickled model to run code.")
@click.option("--encoding", default="utf-8", help="Of the words in a .bin or word2vec SOURCE.")
def command(
    source: Path,
    target: Path,
    format_name: str | None,
    keep: int | None,
    float16: bool,
    allow_pickle: bool,
    encoding: str,
) -> None:
    """Write the model in SOURCE to TARGET, and report the size and any error that this costs.

    SOURCE is ours, fastText's, word2vec's or gensim's; its contents tell which.
    """
    chosen = format_named(target, format_name)
    if float16 and chosen is not OURS:
        raise click.UsageError(f"--float16 needs our own format, and {target} is {chosen.name}")
    check_writable(target)

    model = load_model(source, allow_pickle, encoding)
    before, stale = size_of(*_files_of(source)), _files_of(target)
    smaller = _shrunk(model.to_state(), keep, chosen)
    with showing_warnings():
        (write_halved if float16 else chosen.write)(smaller, target)
    after = size_of(*(path for path, _ in _files_of(target).items() - stale.items()))
    click.echo(f"Read {source}: {len(model.wv):,} words, {before}")
    click.echo(f"Wrote {target} ({chosen.name}): {len(smaller.vocabulary):,} words, {after}")

    if keep or float16:
        written = load(target, "r").wv if float16 else model.from_state(smaller).wv
        dropped = [word for word in model.wv.index_to_key if word not in written.key_to_index]
        click.echo(f"Words kept: {_error(model.wv, written, written.index_to_key)}")
        if dropped and model.bucket and chosen.ngrams:
            click.echo(f"Words dropped, now made from pieces: {_error(model.wv, written, dropped)}")
        elif dropped:
            click.echo(f"Words dropped: {len(dropped):,}, which now have no vector")
    if smaller.documents is not None and not chosen.documents:
        click.echo("This format holds only words, so the documents' vectors were left out.")
    if not chosen.ngrams and model.bucket:
        click.echo("This format holds no pieces, so unseen words will have no vector.")


def _files_of(path: Path) -> dict[Path, tuple[int, int]]:
    """A model's file and gensim's parts beside it, each with what changes when it is written."""
    found = [path, *path.parent.glob(f"{glob.escape(path.name)}.*.np[yz]")]
    return {each: (each.stat().st_ino, each.stat().st_mtime_ns) for each in found if each.exists()}


def _shrunk(state: ModelState, keep: int | None, chosen: Format) -> ModelState:
    if keep and state.documents is not None:
        raise click.UsageError("--keep is for word models, and this is a Doc2Vec")
    if keep and keep < len(state.vocabulary):
        state = commonest(state, keep, chosen.every_bucket)
    return without_filler(state) if chosen is OURS else state


def _error(before: Any, after: Any, words: list[Any]) -> str:
    sample = words[:: -(-len(words) // _SAMPLE)]
    old, new = (np.asarray(vectors[sample], np.float64) for vectors in (before, after))
    if np.array_equal(old, new):
        return "unchanged"
    lengths = np.linalg.norm(old, axis=1) * np.linalg.norm(new, axis=1)
    usable = lengths > 0
    cosines = (old * new).sum(axis=1)[usable] / lengths[usable]
    parts = [f"relative error {np.linalg.norm(new - old) / np.linalg.norm(old):.3%}"]
    if usable.any():
        parts.append(f"cosine to the original {cosines.mean():.4f} (lowest {cosines.min():.4f})")
    if not usable.all():
        parts.append(f"{1 - usable.mean():.1%} with no vector")
    return ", ".join(parts)
