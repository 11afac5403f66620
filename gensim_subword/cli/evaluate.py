"""`gensim-subword evaluate`."""

import dataclasses
import json

import click

from ..evaluation.question_sets import shipped_sets
from ..evaluation.scoring import ANALOGY_WORDS, Score, Scorer
from . import queries
from .reporting import columns_flag, read_sets

_MEASURES = {"similarity": "Spearman × 100", "typos": "% in top 10", "analogies": "% right"}


@click.command("evaluate")
@queries.model_flags
@click.argument("sets", nargs=-1)
@click.option(
    "--restrict-vocab",
    type=click.IntRange(1, 2**31),
    default=ANALOGY_WORDS,
    show_default=True,
    metavar="N",
    help="Analogies use only the N commonest words.",
)
@click.option(
    "--encoding", default="utf-8-sig", help="The text encoding of SETS.  [default: utf-8]"
)
@columns_flag
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON.")
def command(
    model: str,
    sets: tuple[str, ...],
    restrict_vocab: int,
    encoding: str,
    columns: str | None,
    as_json: bool,
    owned_pieces_only: bool,
    allow_pickle: bool,
) -> None:
    """Score a model on SETS, or on the English sets that gensim ships.

    A set is a text file, with tabs, commas or spaces between its columns:

    \b
      WORD WORD SCORE      similarity; unseen words are composed, not skipped
      MISSPELLING WORD     typos; is the word among the misspelling's ten nearest?
      A B C D              analogies; A is to B as C is to D
    """
    questions = read_sets(sets, columns, encoding) or shipped_sets()
    wv = queries.open_vectors(model, allow_pickle, owned_pieces_only)
    scores = list(map(Scorer(wv, restrict_vocab).score, questions))
    if as_json:
        click.echo(json.dumps([dataclasses.asdict(score) for score in scores], indent=2))
    else:
        _show(scores)
    if all(score.value is None for score in scores):
        raise ValueError("nothing could be scored: the model has too few of the sets' words")


def _show(scores: list[Score]) -> None:
    counts = "questions", "unseen", "no vector"
    table = queries.new_table("set", "score", "measure", *counts, numbers=("score", *counts))
    for score in scores:
        value = "-" if score.value is None else f"{score.value:.1f}"
        of = f"/{score.questions:,}" if score.scored < score.questions else ""
        cells = f"{score.scored:,}{of}", f"{score.composed:,}", f"{score.without_vector:,}"
        table.add_row(queries.shown(score.name), value, _MEASURES[score.kind], *cells)
    queries.new_console().print(table)
