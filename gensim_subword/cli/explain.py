"""`gensim-subword explain`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import click
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..vectors.crowding import ACCEPTABLE_COLLISIONS, Crowding
from ..vectors.explain import Explanation, Piece
from . import queries
from .notes import warn
from .queries import shown

_COLOURS = {"known": "green", "spelling": "green", "collision": "red", "empty": "red"}
_SOURCE_STYLES = {"spelling": "", "accident": "red", "untrained": "dim"}
_CELL = 20  # characters of examples, so that a piece takes one line of 80


@click.command("explain")
@queries.model_flags
@click.argument("words", nargs=-1)
@queries.topn_option(5)
def command(
    model: str, words: tuple[str, ...], topn: int, owned_pieces_only: bool, allow_pickle: bool
) -> None:
    """Show where the vectors of WORDS come from: shared spelling, hash accidents, or nothing.

    With no word, describe the model's table of buckets and its collisions.
    """
    wv = queries.open_vectors(model, allow_pickle, owned_pieces_only)
    if not queries.has_pieces(wv):
        raise ValueError(f"{model} has no n-grams to explain: each word has only its own vector")
    console = queries.new_console()
    if not words:
        _show_table(console, wv, wv.explain_table())
    tokens = [token for query in words for token in queries.tokens_of(wv, query)]
    for number, token in enumerate(tokens):
        console.line(1 if number else 0)
        _show_word(console, wv, wv.explain(token), topn)


def _show_word(console: Console, wv: Any, explanation: Explanation, topn: int) -> None:
    word, verdict = str(explanation.word), explanation.verdict
    console.print(
        Text.assemble((shown(word), "bold"), ": ", (verdict, f"bold {_COLOURS[verdict]}"))
    )
    console.print(_summary(explanation), end="\n\n")
    if explanation.pieces:
        console.print(_pieces_table(explanation.pieces), "")
    if verdict == "empty":
        warn(queries.why_empty(wv, word))
        return
    neighbours = (f"{shown(w)} {cosine:.3f}" for w, cosine in wv.most_similar(word, topn=topn))
    console.print("Nearest:", ", ".join(neighbours))
    if warning := queries.accident_warning(explanation):
        warn(warning)


def _summary(explanation: Explanation) -> str:
    if explanation.verdict == "known":
        return (
            f"Without its own row, its vector keeps a cosine of {explanation.spelling_share:.3f} "
            f"and {explanation.length_share:.0%} of its length."
        )
    sources = Counter(map(_source, explanation.pieces))
    summary = (
        f"Unseen. Pieces: {sources['spelling']} in known words, {sources['accident']} in a trained "
        f"row by accident, {sources['untrained']} untrained."
    )
    if explanation.verdict == "empty":
        return summary
    return f"{summary}\nAccidents make {explanation.accident_share:.0%} of its vector."


def _source(piece: Piece) -> str:
    if not piece.trained:
        return "untrained"
    return "spelling" if piece.owners else "accident"


def _pieces_table(pieces: list[Piece]) -> Table:
    headers = "piece", "row", "source", "known words with it", "row shared with"
    table = queries.new_table(*headers, numbers=("row",))
    for piece in pieces:
        cells = _source(piece), _some(piece.owners), _some(piece.shared_with, _CELL - 5)
        table.add_row(shown(piece.text), str(piece.row), *cells, style=_SOURCE_STYLES[cells[0]])
    return table


def _show_table(console: Console, wv: Any, crowding: Crowding) -> None:
    needed = crowding.buckets_needed
    facts = {
        "Known words": f"{len(wv):,}",
        "N-gram lengths": f"{wv.min_n} to {wv.max_n}",
        "Distinct pieces": f"{crowding.pieces:,}",
        "Buckets": f"{crowding.buckets:,}",
        "Rows occupied": f"{crowding.occupied_rows:,}",
        "Rows shared by several pieces": f"{crowding.shared_rows:,}",
        "Rows never written": f"{crowding.unwritten_rows:,}",
        "Pieces that share a row": f"{crowding.collision_rate:.1%}",
        f"Buckets to bring that under {ACCEPTABLE_COLLISIONS:.0%}": (
            f"{needed:,}" if needed else "over the limit"
        ),
    }
    table = queries.new_table("fact", "value", numbers=("value",))
    table.show_header = False
    for fact in facts.items():
        table.add_row(*fact)
    console.print(table)
    if crowding.worst:
        table = queries.new_table(
            "row", "worst collisions: piece (uses in the corpus)", numbers=("row",)
        )
        for collision in crowding.worst:
            pieces = [f"{text} ({uses:,})" for text, uses in collision.uses.items()]
            table.add_row(str(collision.row), _some(pieces, 3 * _CELL))
        console.print("", table)


def _some(items: Sequence[object], room: int = _CELL) -> str:
    """The first few that fit, at least one, and how many more there are."""
    texts = [shown(item) for item in items[:room]]
    while len(texts) > 1 and len(" ".join(texts)) > room:
        texts.pop()
    if more := len(items) - len(texts):
        texts.append(f"+{more:,}")
    return " ".join(texts)
