"""`gensim-subword convert`: from any format to any other, and smaller on the way."""

import glob
from pathlib import Path
from typing import Any

import click
import numpy as np

from ..foundations.files import check_writable
from .formats import OURS, format_flag, format_of, size_of

_SAMPLE = 20_000  # words on which the error is measured


@click.command("convert")
@click.argument("source", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("target", type=click.Path(path_type=Path))
@format_flag
@click.option("--keep", type=click.IntRange(1), metavar="N", help="Keep the N commonest words.")
@click.option("--float16", is_flag=True, help="Store weights in half the room (our format only).")
@click.option("--allow-pickle", is_flag=True, help="Open gensim's files, which can run any code.")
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
    format_name = format_name or format_of(target)
    if float16 and format_name != OURS:
        raise click.UsageError(f"--float16 needs our own format, and {target} is {format_name}")
    check_writable(target)

    from ..models.loading import load
    from ..models.writing import write_halved, write_model

    model = load(source, "r", allow_pickle=allow_pickle, encoding=encoding)
    before = size_of(source, *source.parent.glob(f"{glob.escape(source.name)}.*.np[yz]"))
    smaller = _shrunk(model, keep, format_name)
    if float16:
        write_halved(smaller, target)
    else:
        write_model(smaller, target, format_name)
    click.echo(f"Read {source}: {len(model.wv):,} words, {before}")
    click.echo(f"Wrote {target} ({format_name}): {len(smaller.wv):,} words, {size_of(target)}")

    words_only = format_name.startswith("word2vec")
    if keep or float16:
        written = load(target, "r").wv if float16 else smaller.wv
        dropped = [word for word in model.wv.index_to_key if word not in written.key_to_index]
        click.echo(f"Words kept: {_error(model.wv, written, written.index_to_key)}")
        if dropped and model.bucket and not words_only:
            click.echo(f"Words dropped, now made from pieces: {_error(model.wv, written, dropped)}")
        elif dropped:
            click.echo(f"Words dropped: {len(dropped):,}, which now have no vector")
    if model._KIND == "Doc2Vec" and format_name not in (OURS, "gensim"):
        click.echo("This format holds only words, so the documents' vectors were left out.")
    if words_only and model.bucket:
        click.echo("This format holds no pieces, so unseen words will have no vector.")


def _shrunk(model: Any, keep: int | None, format_name: str) -> Any:
    from ..training.shrinking import commonest, without_filler

    if model._KIND == "Doc2Vec":
        if keep:
            raise click.UsageError("--keep is for word models, and this is a Doc2Vec")
        return model
    state = original = model._state()
    if keep and keep < len(model.wv):
        # The peers' files have a row for every bucket, so dropping pieces would save nothing.
        state = commonest(state, keep, format_name in ("fasttext", "gensim", "gensim-vectors"))
    if format_name == OURS:
        state = without_filler(state)
    return model if state is original else model._with_state(state)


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
