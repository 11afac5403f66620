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
from gensim.test.utils import datapath

from ..corpus.records import Records
from ..corpus.segmentation import punctuated_word
from ..errors import NothingToLearnError
from ..files import local_path
from ..formats.checkpoint import Checkpoint
from ..formats.registry import OURS, Format, format_named
from ..models.fasttext import FastText
from ..models.loading import load_model
from ..models.run import why_nothing_learned
from .clusters import cluster_client, cluster_flags, wants_cluster
from .notes import warn
from .options import (
    INPUT,
    check_outputs,
    format_flag,
    given_settings,
    pickle_flag,
    settings_flags,
    size_of,
)
from .queries import shown
from .reading import reading_flags, records_in

_PROSE: dict[str, Any] = {
    "tokenizer": "prose", "sg": 1, "alpha": 0.04, "sample": 2e-4, "negative": 15, "max_n": 5,
}  # fmt: skip
_FEWEST_EPOCHS, _MOST_EPOCHS = 5, 40
_EPOCHS_AT_A_MILLION_WORDS = 10
_ENOUGH_WORDS = 5_000_000  # over all epochs

_EXAMPLE_CORPUS = "lee_background.cor"
_EXAMPLE_WORDS = {"cricket": "known", "afganistan": "misspelt, never seen"}


@click.command("train")
@click.argument("corpus", nargs=-1, type=click.Path(exists=True, allow_dash=True))
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Where to save the model.")
@format_flag
@click.option(
    "--prose",
    is_flag=True,
    help="The text is raw prose: short for --tokenizer prose --sg --alpha 0.04 --sample 0.0002 "
    f"--negative 15 --max-n 5, with {_FEWEST_EPOCHS} to {_MOST_EPOCHS} epochs by the text's size.",
)
@click.option(
    "--phrases",
    is_flag=True,
    help="Join words that go together, such as new_york, here and in later queries and texts.",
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
    type=INPUT,
    help="Start known words from the vectors in this model, .bin or .vec file.",
)
@click.option("--freeze", is_flag=True, help="Keep the --pretrained words' vectors as they are.")
@pickle_flag
@cluster_flags
@click.option("--shards", type=int, help="Parts trained at once on a cluster.  [default: by size]")
@settings_flags()
@reading_flags
def command(
    corpus: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    prose: bool,
    phrases: bool,
    checkpoint: str | None,
    pretrained: Path | None,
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
    check_outputs([output, checkpoint], corpus)
    on_cluster = wants_cluster(scheduler, local_cluster, pretrained=pretrained, phrases=phrases)
    if shards is not None and not on_cluster:
        raise click.UsageError("--shards needs --scheduler or --local-cluster")
    if on_cluster and (not corpus or "-" in corpus):
        raise click.UsageError("a cluster needs CORPUS as files or folders")
    chosen = OURS if output is None else format_named(output, format_name)

    given, started = given_settings(options), time.perf_counter()
    prose = prose or not corpus
    settings = _with_prose_defaults(given) if prose else given
    names = corpus or [datapath(_EXAMPLE_CORPUS)]
    files = records_in(names, reading, settings.get("encoding", reading.codec))
    with ExitStack() as running:
        if on_cluster:
            from .. import cluster

            client = running.enter_context(cluster_client(scheduler, local_cluster))
            settings |= {"shards": shards, "checkpoint": checkpoint}
            model = cluster.train(files, client, progress=sys.stderr.isatty(), **settings)
        else:
            if not corpus:
                click.echo("No corpus given (- is standard input), so training on the Lee corpus.")
            start = load_model(pretrained, allow_pickle) if pretrained else None
            model = _train_here(
                files, settings | {"phrases": phrases}, prose, checkpoint, start, freeze
            )
        seconds = time.perf_counter() - started
        # Before anything else: even printing can fail, and so can closing a cluster.
        if output is not None:
            _save(model, output, chosen)

    if on_cluster:
        _warn_if_raw(model)
    tokens = model.corpus_total_words
    click.echo(
        f"Trained {len(model.wv):,} words on {tokens:,} tokens, {model.epochs} epochs "
        f"in {seconds:.1f} s; loss {model.epoch_losses[-1]:.3f}."
    )
    if phrases:
        joined = [
            word for word in model.wv.index_to_key if word in model.wv.phrase_table["phrases"]
        ]
        click.echo(f"{len(joined):,} are phrases: {shown(' '.join(joined[:5]))}".rstrip(": "))
    if output is not None:
        click.echo(f"Saved {output} ({size_of(output)}).")
    if checkpoint:
        local_path(checkpoint).unlink(missing_ok=True)
    if not corpus:
        _show_neighbours(model.wv)
    elif not prose and "epochs" not in given and tokens * model.epochs < _ENOUGH_WORDS:
        click.echo("So little text needs more training: try --prose, or --sg --epochs 30.")


def _save(model: FastText, output: Path, chosen: Format) -> None:
    """If the file cannot be written as it was asked for, the run is kept in another."""
    try:
        chosen.write(model.to_state(), output)
    except (ValueError, OSError, MemoryError) as error:
        for folder in local_path(output).parent, Path(tempfile.gettempdir()):
            rescue = folder / f"{output.name[:100]}.{secrets.token_hex(3)}.model"
            with suppress(OSError):
                OURS.write(model.to_state(), rescue)
                raise click.ClickException(
                    f"{str(error).rstrip('.') or 'out of memory'}. The trained model is saved as "
                    f"{rescue}; `gensim-subword convert` writes it in any format."
                ) from None
        raise


def _with_prose_defaults(given: dict[str, Any]) -> dict[str, Any]:
    settings = dict(_PROSE)
    if "min_n" in given:  # a range is the caller's as a whole, so that it cannot come out empty
        del settings["max_n"]
    return settings | given


def _epochs_for(words: int) -> int:
    """Too few leave a book's words all pointing one way. Too many cost it what spelling says."""
    epochs = round(_EPOCHS_AT_A_MILLION_WORDS * (1e6 / max(words, 1)) ** 0.4)
    return min(max(epochs, _FEWEST_EPOCHS), _MOST_EPOCHS)


def _warn_if_raw(model: FastText) -> None:
    state = model.to_state()
    example = punctuated_word(state.vocabulary.words, state.vocabulary.counts)
    if example and state.settings.tokenizer is None:
        warn(
            f"the text looks untokenised: {example!r} counts as a word, punctuation and all. "
            "Add --prose for raw text, or --tokenizer whitespace if this is meant."
        )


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
    # Only `build_vocab` can forget rare words as it reads.
    corpus = (None, files) if model.max_vocab_size else (model.read_corpus(corpus_file=files), None)
    model.build_vocab(*corpus)
    if prose and "epochs" not in settings:
        model.epochs = _epochs_for(model.corpus_total_words)
    _warn_if_raw(model)

    if pretrained is not None and not (store and store.mark):
        found = model.use_pretrained(pretrained, freeze)
        click.echo(f"{len(found):,} of {len(model.wv):,} words start from pretrained vectors.")
    warnings.filterwarnings("ignore", "nothing was trained")
    model.train(*corpus, checkpoint=store)
    if not any(model.epoch_losses):
        raise NothingToLearnError(why_nothing_learned(model.to_state().settings))
    return model


def _show_neighbours(vectors: Any) -> None:
    for word, note in _EXAMPLE_WORDS.items():
        if word in vectors:
            click.echo(f"\n{word} ({note})")
            for neighbour, cosine in vectors.most_similar(word, topn=5):
                click.echo(f"  {cosine:.2f}  {neighbour}")
