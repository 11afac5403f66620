"""What the commands that question a model share: opening it, reading a query, and warnings."""

from collections.abc import Callable
from typing import Any

import click
from rich import box
from rich.console import Console
from rich.table import Column, Table

from ..corpus.phrases import with_phrases
from ..corpus.tokenizers import TOKENIZERS, known_form
from ..models.loading import load_model
from ..vectors.explain import Explanation
from .options import Command, pickle_flag

# Past this share, an accident moves a vector by enough to change its neighbours.
_WORRYING_ACCIDENTS = 0.2


def model_flags(command: Command) -> Command:
    """The arguments of `open_vectors`."""
    text = "Compose unseen words only from n-grams that known words have."
    command = click.option("--owned-pieces-only", is_flag=True, help=text)(command)
    return click.argument("model")(pickle_flag(command))


def topn_option(default: int) -> Callable[..., Any]:
    text = "Neighbours for each word."
    return click.option(
        "-n", "--topn", type=click.IntRange(1), default=default, show_default=True, help=text
    )


def open_vectors(model: str, allow_pickle: bool, owned_pieces_only: bool) -> Any:
    wv = load_model(model, allow_pickle).wv
    wv.owned_pieces_only = owned_pieces_only
    return wv


def tokens_of(wv: Any, query: str) -> list[str]:
    """The query as the corpus would have had it. One that has no token is left as it is."""
    known = wv.key_to_index
    split = TOKENIZERS[getattr(wv, "tokenizer", None) or "whitespace"]
    tokens = [query] if query in known else split(query) or [query]
    return with_phrases(wv, [known_form(token, known) or token for token in tokens])


def has_pieces(wv: Any) -> bool:
    return bool(getattr(wv, "bucket", 0))


def why_empty(wv: Any, word: str) -> str:
    if not has_pieces(wv):
        return f"{word!r} is not in the vocabulary, and the model has no n-grams"
    rows = "is owned by a known word" if wv.owned_pieces_only else "reaches a trained row"
    reason = f"{word!r} has no vector to compare: none of its n-grams {rows}"
    if word in wv:
        reason += " (other tools answer from the random values that rows start with)"
    return reason


def accident_warning(explanation: Explanation) -> str | None:
    word, share = explanation.word, explanation.accident_share or 0
    if explanation.verdict == "collision":
        return (
            f"the vector of {word!r} is an accident. No known word shares its spelling; its "
            "n-grams only hash to the rows of others, so its neighbours mean nothing."
        )
    if explanation.verdict == "spelling" and share >= _WORRYING_ACCIDENTS:
        return (
            f"{share:.0%} of the vector of {word!r} is an accident, from n-grams that no known "
            "word has. --owned-pieces-only leaves them out."
        )
    return None


def new_console() -> Console:
    """Users' words pass through it, so nothing is read as markup."""
    return Console(markup=False, emoji=False, highlight=False)


def new_table(*headers: str, numbers: tuple[str, ...] = ()) -> Table:
    columns = [
        Column(h, justify="right" if h in numbers else "left", overflow="fold") for h in headers
    ]
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def shown(word: object) -> str:
    """A word, with any character that a terminal would obey or choke on spelt out."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(word))
