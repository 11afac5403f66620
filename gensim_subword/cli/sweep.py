"""`gensim-subword sweep`."""

import dataclasses
import itertools
import json
import re
from typing import Any

import click
from rich.console import Console
from rich.progress import track

from ..corpus.records import Records
from ..corpus.segmentation import check_segmented
from ..errors import DivergenceError
from ..evaluation.held_out import HeldOut, hold_out
from ..evaluation.sweep import Trial, run_trial, warm_up
from ..files import check_writable
from ..models.fasttext import FastText
from ..settings import Settings
from . import queries, sweep_plot
from .notes import warn
from .options import given_settings, settings_flags
from .reading import reading_flags, records_in

_BAR = 10  # characters, from chance to the best trial


def _ranges(_: click.Context, __: click.Parameter, text: str) -> list[tuple[int, int]]:
    ranges = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]+)(?:-([0-9]+))?\s*", part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]):
            raise click.BadParameter(f"{part!r} is not a range of lengths, such as 3-6")
        ranges.append((int(match[1]), int(match[2] or match[1])))
    return list(dict.fromkeys(ranges))


def _buckets(_: click.Context, __: click.Parameter, text: str) -> list[int]:
    for part in text.split(","):
        if not re.fullmatch(r"\s*[1-9][0-9]*\s*", part):
            raise click.BadParameter(f"{part!r} is not a count; write them as in 50000,2000000")
    return sorted(set(map(int, text.split(","))))


@click.command("sweep")
@click.argument("corpus", nargs=-1, required=True)
@click.option(
    "--ranges",
    default="2-4,3-4,3-6,5-6",
    show_default=True,
    callback=_ranges,
    help="N-gram lengths to try.",
)
@click.option(
    "--buckets",
    default="2000,50000,2000000",
    show_default=True,
    callback=_buckets,
    help="Bucket counts to try.",
)
@click.option(
    "--hold-out",
    "most",
    type=click.IntRange(3, 5000),
    default=1000,
    show_default=True,
    metavar="N",
    help="Hold out at most N words, up to 5000.",
)
@click.option("--plot", metavar="FILE", help="Also draw the results, as .png, .svg or .pdf.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
@settings_flags("min_n", "max_n", "bucket", "max_vocab_size", "max_final_vocab")
@reading_flags
def command(
    corpus: tuple[str, ...],
    ranges: list[tuple[int, int]],
    buckets: list[int],
    most: int,
    plot: str | None,
    as_json: bool,
    reading: Records,
    **options: Any,
) -> None:
    """Find the n-gram range and the bucket count that suit CORPUS.

    Holds real words out, with every sentence that has them. Then trains once for each range and
    count, and reports how well the words come back from their spelling.
    """
    common = given_settings(options)
    common["min_count"] = max(common.get("min_count", Settings.min_count), 1)
    grid = [
        {**common, "min_n": min_n, "max_n": max_n, "bucket": bucket}
        for (min_n, max_n), bucket in itertools.product(ranges, buckets)
    ]
    settings, *_ = [Settings(**arguments) for arguments in grid]  # all checked before any trains
    if plot:
        check_writable(plot)
        sweep_plot.check_drawable(plot)
    files = records_in(corpus, reading, settings.encoding)
    text = FastText(**common).read_corpus(corpus_file=files)
    check_segmented(text)
    held = hold_out(text, most, settings.min_count, settings.seed)
    warm_up(**common)
    errors = Console(stderr=True)
    steps = track(grid, "training", console=errors, transient=True, disable=not errors.is_terminal)
    trials: list[Trial] = []
    try:
        for arguments in steps:
            try:
                trials.append(run_trial(held, **arguments))
            except DivergenceError as error:
                if not trials and arguments is grid[-1]:
                    raise
                name = "lengths {min_n}-{max_n} with {bucket:,} buckets".format(**arguments)
                warn(f"{name}: {error}")
    finally:  # Ctrl-C or a failure keeps the trials that are done
        if trials and as_json:
            results = {"held_out": held.words, "trials": list(map(dataclasses.asdict, trials))}
            click.echo(json.dumps(results, indent=2))
        elif trials:
            _show(held, trials)
    if plot:
        sweep_plot.draw(trials, plot)


def _show(held: HeldOut, trials: list[Trial]) -> None:
    console, best = queries.new_console(), max(trials, key=lambda trial: trial.recovery)
    examples = ", ".join(map(queries.shown, held.words[:3]))
    console.print(
        f"Held out {len(held.words):,} words ({examples}...) with their sentences, "
        f"{held.dropped:.0%} of the text.\n"
    )
    headers = "n", "buckets", "recovery", "", "empty", "collide", "MB", "dense MB", "time"
    table = queries.new_table(*headers, numbers=tuple(filter(None, headers)))
    table.padding = 0, 0
    for trial in trials:
        lead = max(trial.recovery - 0.5, 0) / max(best.recovery - 0.5, 0.1)
        table.add_row(
            f"{trial.min_n}-{trial.max_n}",
            f"{trial.bucket:,}",
            f"{trial.recovery:.1%}",
            ("#" if console.options.ascii_only else "█") * round(_BAR * lead),
            f"{trial.empty:.0%}",
            f"{trial.collision_rate:.1%}",
            f"{trial.size / 1e6:,.1f}",
            f"{trial.dense_size / 1e6:,.1f}",
            f"{trial.seconds:.1f} s",
            style="bold" if trial is best else "",
        )
    console.print(table)
    console.print(
        "\nRecovery is how often a held-out word's vector fits its own contexts better than "
        f"another's. Chance is 50%, and the standard error {100 * best.standard_error:.1f} points. "
        "Dense MB is the size in gensim or fastText."
    )
    if best.recovery - 0.5 < 3 * best.standard_error:
        console.print("No trial is clearly above chance. Try --sg, more --epochs or more text.")
        return
    close = sum(best.recovery - trial.recovery <= best.standard_error for trial in trials) - 1
    others = f" ({close} more within a standard error)" if close else ""
    console.print(f"Best: --min-n {best.min_n} --max-n {best.max_n} --bucket {best.bucket}{others}")
