"""The flags that commands share: the models' arguments, and the files to read and write."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click
from rich import filesize

from ..corpus.tokenizers import TOKENIZERS
from ..files import PathLike, check_writable, local_path
from ..formats.registry import FORMATS, OURS
from ..settings import Settings

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT = click.Path(dir_okay=False, path_type=Path)
SWITCH = click.IntRange(0, 1)
_FLAGS: dict[str, tuple[Any, str]] = {
    "sg": (SWITCH, "1 for skip-gram, 0 for CBOW."),
    "hs": (SWITCH, "1 for hierarchical softmax; add --negative 0 to use it alone."),
    "vector_size": (int, "Numbers in a vector."),
    "alpha": (float, "Step size at the start."),
    "min_alpha": (float, "Step size at the end."),
    "window": (int, "Farthest context word."),
    "shrink_windows": (SWITCH, "1 draws each window's reach from 1 to --window."),
    "min_count": (int, "Rarer words are dropped."),
    "max_vocab_size": (int, "Forget rare words while counting, past this many."),
    "max_final_vocab": (int, "Raise --min-count until at most this many words remain."),
    "sample": (float, "Words more frequent than this are subsampled; 0 keeps all."),
    "negative": (int, "Negatives for each prediction."),
    "ns_exponent": (float, "Negatives are drawn by count to this power."),
    "cbow_mean": (SWITCH, "1 averages a CBOW context, 0 sums it."),
    "epochs": (int, "Passes over the corpus."),
    "min_n": (int, "Shortest n-gram."),
    "max_n": (int, "Longest n-gram; 0 for none."),
    "bucket": (int, "Buckets that n-grams are hashed into."),
    "seed": (int, "Seed of every random choice."),
    "workers": (int, "Threads; -1 for every core."),
    "null_word": (SWITCH, "1 adds gensim's padding word."),
    "sorted_vocab": (SWITCH, "1 orders words by falling count."),
    "batch_words": (int, "Words between changes of the step size."),
    "composition": (click.Choice(["mean", "sum"]), "How a word's rows become its vector."),
    "whole_word_ngram": (SWITCH, "1 counts a short <word> among its own n-grams."),
    "reproducible": (SWITCH, "1 gives the same bits with any number of workers."),
    "encoding": (str, "The corpus's text encoding."),
    "tokenizer": (click.Choice(list(TOKENIZERS)), "'prose' lower-cases and splits raw text."),
}


format_flag = click.option(
    "--to",
    "format_name",
    type=click.Choice(list(FORMATS)),
    metavar="FORMAT",
    help="The format to write. Left out, the name chooses: "
    + ", ".join(f"{ending} is {each.name}" for each in FORMATS.values() for ending in each.endings)
    + f", and any other is {OURS.name}, our own.",
)


pickle_flag = click.option(
    "--allow-pickle", is_flag=True, help="Trust a pickled model to run code."
)


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Find out before long work that a file cannot be written, or would destroy another."""
    taken = [local_path(path).resolve() for path in inputs if path]
    for path in filter(None, outputs):
        check_writable(path)
        place = local_path(path).resolve()
        for other in taken:
            # Where case is ignored, two spellings name one file.
            if place == other or (place.exists() and other.exists() and place.samefile(other)):
                raise click.UsageError(f"{path} is named twice, and would be overwritten")
            if place.is_relative_to(other):
                raise click.UsageError(f"{path} would be part of the corpus; write it elsewhere")
        taken.append(place)


def size_of(*paths: Path) -> str:
    return filesize.decimal(sum(local_path(path).stat().st_size for path in paths))


def settings_flags(*without: str, **defaults: object) -> Callable[[Command], Command]:
    """Add a flag for each setting. The command gets None for one that was not given.

    `defaults` are the command's own, for the help to show in place of the model's.
    """

    def decorate(command: Command) -> Command:
        for name, (kind, text) in reversed(_FLAGS.items()):
            if name in without:
                continue
            default = defaults.get(name, getattr(Settings, name))
            if default is not None:
                text += f"  [default: {int(default) if isinstance(default, bool) else default}]"
            options: dict[str, Any] = {"type": kind, "default": None, "help": text}
            if kind is SWITCH:  # --sg alone means --sg 1
                options |= {"is_flag": False, "flag_value": 1, "metavar": "[0|1]"}
            command = click.option(f"--{name.replace('_', '-')}", **options)(command)
        return command

    return decorate


def given_settings(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in _FLAGS and value is not None}
