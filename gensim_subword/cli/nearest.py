"""`gensim-subword nearest`."""

from typing import Any

import click

from ..errors import UnknownWordError
from . import queries
from .notes import warn
from .queries import shown


@click.command("nearest")
@queries.model_flags
@click.argument("words", nargs=-1, required=True)
@queries.topn_option(10)
def command(
    model: str, words: tuple[str, ...], topn: int, owned_pieces_only: bool, allow_pickle: bool
) -> None:
    """Show the nearest known words to each of WORDS, which need not be known themselves.

    A query is split, lower-cased and joined into phrases as the model's corpus was. If that leaves
    several words, they are averaged.
    """
    wv = queries.open_vectors(model, allow_pickle, owned_pieces_only)
    console, failures, gap = queries.new_console(), [], 0
    for query in words:
        tokens = queries.tokens_of(wv, query)
        empty, warnings = _doubts(wv, tokens)
        usable = [token for token in tokens if token not in empty]
        if not usable:
            failures.append(queries.why_empty(wv, empty[0]))
            continue
        unseen = "" if all(map(wv.has_index_for, usable)) else " (unseen)"
        heading = shown(" ".join(usable)) + unseen
        table = queries.new_table(heading, "cosine")
        for word, cosine in wv.most_similar(usable, topn=topn):
            table.add_row(shown(word), f"{cosine:.3f}")
        console.line(gap)
        console.print(table)
        gap = 1
        for warning in warnings + [f"{queries.why_empty(wv, word)}; skipped" for word in empty]:
            warn(warning)
    if failures:
        raise UnknownWordError("; ".join(failures))


def _doubts(wv: Any, tokens: list[str]) -> tuple[list[str], list[str]]:
    """The tokens that have no vector, and warnings about the rest."""
    unseen = [token for token in dict.fromkeys(tokens) if not wv.has_index_for(token)]
    if not queries.has_pieces(wv):
        return unseen, []
    explained = {token: wv.explain(token) for token in unseen}
    empty = [token for token in unseen if explained[token].verdict == "empty"]
    return empty, list(filter(None, map(queries.accident_warning, explained.values())))
