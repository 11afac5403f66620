"""`gensim-subword train`: from text to a saved model."""

import secrets
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import click

from ..corpus.records import Records
from ..errors import NothingToLearnError
from ..evaluation.examples import shipped_file
from ..files import check_writable
from ..formats.checkpoint import Checkpoint
from ..formats.registry import OURS, Format, format_named
from ..models.fasttext import FastText
from ..models.loading import load_model
from ..models.run import why_nothing_learned
from .clusters import cluster_client, cluster_flags, train_on_cluster, wants_cluster
from .notes import showing_warnings
from .options import format_flag, given_settings, settings_flags, size_of
from .reading import reading_flags, records_in

# fastText's own defaults. gensim's leave every word of a book pointing the same way.
_PROSE: dict[str, Any] = {"tokenizer": "words", "sg": 1, "alpha": 0.05, "sample": 1e-4}
# In a book, shared trigrams outweigh context, and make "vain" a neighbour of "captain".
_PROSE_REACH = {"window": 10, "min_n": 4}
_ENOUGH_WORDS = 5_000_000  # over all epochs
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 40

_EXAMPLE_CORPUS = "lee_background.cor"
_EXAMPLE_WORDS = {"cricket": "known", "afganistan": "misspelt, never seen"}


@click.command("train")
@click.argument("corpus", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Where to save the model.")
@format_flag
@click.option(
    "--prose",
    is_flag=True,
    help="The text is raw prose: short for --tokenizer words --sg --alpha 0.05 --sample 0.0001 "
    f"--window 10 --min-n 4, with up to {_MOST_EPOCHS} epochs for a short text.",
)
@click.option(
    "--checkpoint",
    type=click.Path(),
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Save progress in FILE (by default OUTPUT.checkpoint), and resume from it if it exists.",
)
@click.option(
    "--pretrained",
    type=click.Path(exists=True, dir_okay=False),
    help="Start known words from the vectors in this model, .bin or .vec file.",
)
@click.option("--freeze", is_flag=True, help="Keep the --pretrained words' vectors as they are.")
@click.option("--allow-pickle", is_flag=True, help="Trust a pickled model to run code.")
@cluster_flags
@click.option("--shards", type=int, help="Parts trained at once on a cluster.  [default: by size]")
@settings_flags()
@reading_flags
def command(
    corpus: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    prose: bool,
    checkpoint: str | None,
    pretrained: str | None,
    freeze: bool,
    allow_pickle: bool,
    scheduler: str | None,
    local_cluster: int | None,
    shards: int | None,
    reading: Records,
    **options: Any,
) -> None:
    """Train word vectors on CORPUS: files (compressed too), folders, or - for standard input.

    A line of text, or a record of CSV, TSV, JSON Lines or Parquet, is a sentence, and spaces
    separate words. With no CORPUS, train on the news articles that gensim ships, and show some
    neighbours.
    """
    if output is None and (corpus or checkpoint == ""):
        raise click.UsageError("say where to save the model with -o MODEL")
    if freeze and not pretrained:
        raise click.UsageError("--freeze needs --pretrained")
    checkpoint = f"{output}.checkpoint" if checkpoint == "" else checkpoint
    _check_targets([Path(path) for path in (output, checkpoint) if path], corpus)
    if shards is not None and scheduler is None and local_cluster is None:
        raise click.UsageError("--shards needs --scheduler or --local-cluster")

    chosen = OURS if output is None else format_named(output, format_name)

    given, started = given_settings(options), time.perf_counter()
    settings = _with_prose_defaults(given, prose) if prose or not corpus else given
    prose = prose or not corpus
    names = corpus or [shipped_file(_EXAMPLE_CORPUS)]
    files = records_in(names, reading, settings.get("encoding", reading.codec))
    with showing_warnings(), ExitStack() as running:
        if wants_cluster(scheduler, local_cluster, pretrained=pretrained):
            if not corpus or "-" in corpus:
                raise click.UsageError("a cluster needs CORPUS as files or folders")
            client = running.enter_context(cluster_client(scheduler, local_cluster))
            model = train_on_cluster(
                client, files, shards=shards, checkpoint=checkpoint, **settings
            )
        else:
            if not corpus:
                click.echo("No corpus given (- is standard input), so training on the Lee corpus.")
            start = load_model(pretrained, allow_pickle) if pretrained else None
            model = _train_here(files, settings, prose, checkpoint, start, freeze)
        seconds = time.perf_counter() - started
        # Before anything else: even printing can fail, and so can closing a cluster.
        if output is not None:
            _save(model, output, chosen)

    tokens = model.corpus_total_words
    click.echo(
        f"Trained {len(model.wv):,} words on {tokens:,} tokens, {model.epochs} epochs "
        f"in {seconds:.1f} s; loss {model.epoch_losses[-1]:.3f}."
    )
    if output is not None:
        click.echo(f"Saved {output} ({size_of(output)}).")
    if checkpoint:
        Path(checkpoint).expanduser().unlink(missing_ok=True)
    if not corpus:
        _show_neighbours(model.wv)
    elif not prose and "epochs" not in given and tokens * model.epochs < _ENOUGH_WORDS:
        click.echo("So little text needs more training: try --prose, or --sg --epochs 30.")


def _save(model: FastText, output: Path, chosen: Format) -> None:
    """If the file cannot be written as it was asked for, the run is kept in another."""
    try:
        chosen.write(model.to_state(), output)
    except (ValueError, OSError, MemoryError) as error:
        for folder in output.parent, Path(tempfile.gettempdir()):
            rescue = folder / f"{output.name[:100]}.{secrets.token_hex(3)}.model"
            with suppress(OSError):
                OURS.write(model.to_state(), rescue)
                raise click.ClickException(
                    f"{str(error).rstrip('.') or 'out of memory'}. The trained model is saved as "
                    f"{rescue}; `gensim-subword convert` writes it in any format."
                ) from None
        raise


def _with_prose_defaults(given: dict[str, Any], with_reach: bool) -> dict[str, Any]:
    settings = _PROSE | (_PROSE_REACH if with_reach else {})
    if "max_n" in given:  # a range is the caller's as a whole, so that it cannot come out empty
        settings.pop("min_n", None)
    return settings | given


def _train_here(
    files: Records,
    settings: dict[str, Any],
    prose: bool,
    checkpoint: str | None,
    pretrained: Any,
    freeze: bool,
) -> FastText:
    model = FastText(**settings, progress=sys.stderr.isatty())
    store = Checkpoint(checkpoint) if checkpoint else None
    model.build_vocab(corpus_file=files)  # it keeps what it has read for `train`
    if prose and "epochs" not in settings:
        model.epochs = min(
            max(_ENOUGH_WORDS // (model.corpus_total_words + 1), _FEWEST_EPOCHS), _MOST_EPOCHS
        )

    if pretrained is not None and not (store and store.mark):
        found = model.use_pretrained(pretrained, freeze)
        click.echo(f"{len(found):,} of {len(model.wv):,} words start from pretrained vectors.")
    warnings.filterwarnings("ignore", "nothing was trained")
    model.train(corpus_file=files, checkpoint=store)
    if not any(model.epoch_losses):
        raise NothingToLearnError(why_nothing_learned(model.to_state().settings))
    return model


def _check_targets(targets: list[Path], corpus: tuple[str, ...]) -> None:
    """Find out before training that a file cannot be written, or would destroy the text."""
    places = [target.expanduser().resolve() for target in targets]
    if len(set(places)) < len(places):
        raise click.UsageError("the checkpoint and the model need different names")
    sources = [Path(name).resolve() for name in corpus if name != "-"]
    for target, place in zip(targets, places, strict=True):
        check_writable(target)
        if any(place.is_relative_to(source) for source in sources):
            raise click.UsageError(f"{target} would be part of the corpus; write it elsewhere")


def _show_neighbours(vectors: Any) -> None:
    for word, note in _EXAMPLE_WORDS.items():
        if word in vectors:
            click.echo(f"\n{word} ({note})")
            for neighbour, cosine in vectors.most_similar(word, topn=5):
                click.echo(f"  {cosine:.2f}  {neighbour}")
