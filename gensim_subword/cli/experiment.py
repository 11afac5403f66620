"""`gensim-subword experiment`."""

from pathlib import Path
from typing import Any

import click

from ..corpus.records import Records
from ..evaluation.replacement import MODELS, experiment
from .options import SWITCH, check_outputs, given_settings, settings_flags
from .reading import reading_flags, records_in
from .reporting import columns_flag, deliver, read_sets, report_flags, sets_flag

_OF_NGRAMS, _OF_DOCUMENTS = {"min_n", "max_n", "bucket"}, {"dm", "dbow_words", "dm_concat"}
_LACKS = {
    "FastText": _OF_DOCUMENTS,
    "Word2Vec": _OF_DOCUMENTS | _OF_NGRAMS,
    "Doc2Vec": _OF_NGRAMS | {"sg", "null_word", "reproducible"},
}


@click.command("experiment")
@click.argument("corpus", nargs=-1, required=True, type=click.Path(exists=True, allow_dash=True))
@click.option(
    "--model",
    type=click.Choice(MODELS, case_sensitive=False),
    default="FastText",
    show_default=True,
    help="Which of gensim's models to train.",
)
@sets_flag
@columns_flag
@click.option(
    "--second-seed/--no-second-seed",
    default=True,
    show_default=True,
    help="Train gensim again, to show how far it is from itself.",
)
@click.option("--iterable", is_flag=True, help="Give both the text as LineSentence, not as a file.")
@report_flags
@settings_flags("composition", "whole_word_ngram", epochs="5, or 10 for Doc2Vec")
@click.option("--dm", type=SWITCH, help="Doc2Vec: 1 for DM, 0 for DBOW.  [default: 1]")
@click.option("--dbow-words", type=SWITCH, help="Doc2Vec: 1 makes DBOW train words too.")
@click.option("--dm-concat", type=SWITCH, help="Doc2Vec: 1 lays a window's vectors end to end.")
@reading_flags
def command(
    corpus: tuple[str, ...],
    model: str,
    sets: tuple[str, ...],
    columns: str | None,
    second_seed: bool,
    iterable: bool,
    json_path: Path | None,
    html_path: Path | None,
    reading: Records,
    **flags: Any,
) -> None:
    """Train gensim and gensim-subword on CORPUS, and compare their speed, memory and quality.

    Both get the settings that you give, and gensim's defaults for the rest. CORPUS is read as in
    `train`. For Doc2Vec, each line or record is a document.
    """
    settings = given_settings(flags) | {k: flags[k] for k in _OF_DOCUMENTS if flags[k] is not None}
    if lacking := _LACKS[model] & settings.keys():
        raise click.UsageError(f"--model {model} has no --{min(lacking).replace('_', '-')}")
    check_outputs([json_path, html_path], [*corpus, *sets])
    encoding = settings.get("encoding", reading.codec)
    found = experiment(
        records_in(corpus, reading, encoding),
        model,
        read_sets(sets, columns, encoding),
        second_seed=second_seed,
        iterable=iterable,
        progress=lambda line: click.echo(line, err=True),
        **settings,
    )
    deliver(found, json_path, html_path)
