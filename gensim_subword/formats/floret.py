"""floret's table, from which spaCy composes a vector for any token. It lists no words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from mmh3 import mmh3_x64_128_digest
from scipy import sparse

from ..arrays import Floats, Ints, starts_of
from ..files import BinaryFile, writing
from ..shrinking.budget import too_small
from ..shrinking.examples import Examples, examples
from ..shrinking.solver import (
    Listener,
    Recipes,
    best_lengths,
    cosine_weights,
    refit,
    targets_of,
    unheard,
)
from ..weights.allocation import new_rows
from ..weights.state import ModelState

_USUAL_ROWS = 50_000  # as in spaCy's medium pipelines
_EXAMPLES_A_ROW, _EMPHASIS = 4, 8  # known words have no rows of their own to fall back on
_SEED = 2166136261
_HEADER_BYTES, _BYTES_A_LINE, _BYTES_A_NUMBER = 64, 11, 7


@dataclass(frozen=True)
class FloretTable:
    """A token is the mean of the rows of `<token>` and of its n-grams."""

    rows: Floats
    min_n: int
    max_n: int

    def vectors(self, tokens: Sequence[str]) -> Floats:
        return _recipes(tokens, len(self.rows))(self.min_n, self.max_n) @ self.rows


def rows_within(state: ModelState, size: int | None, asked: int | None) -> int | None:
    """The rows that a file of this size has room for, or those that were asked for if they fit."""
    if size is None:
        return asked
    row = _BYTES_A_NUMBER * state.settings.vector_size + _BYTES_A_LINE
    if (smallest := _HEADER_BYTES + row * (asked or 1)) > size:
        raise too_small(size, smallest, asked)
    return asked or (size - _HEADER_BYTES) // row


def fitted(state: ModelState, count: int | None, listener: Listener) -> FloretTable:
    """spaCy looks a token up as it is written, so capitals are fitted to the word without them."""
    vocabulary, table = state.vocabulary, state.inputs.table
    if not table.ngrams.bucket or not len(vocabulary):
        raise ValueError("a floret table needs a trained model with n-grams; give spaCy a .vec")
    count = count or min(_USUAL_ROWS, 8 * len(vocabulary))
    rows, taken = new_rows(count, table.vector_size), set(map(str, vocabulary.words))
    given = examples(vocabulary, 0, _EXAMPLES_A_ROW * count, _EMPHASIS)
    targets = targets_of(state, given, listener)
    given, sources = _with_capitals(given, taken)
    targets, recipes = targets[sources], _recipes(given.spellings, count)
    lengths = best_lengths(recipes, table.ngrams, given, targets, listener)
    weights = cosine_weights(targets, given.shares)
    return FloretTable(refit(recipes(*lengths), targets, weights, rows, listener), *lengths)


def _with_capitals(given: Examples, taken: set[str]) -> tuple[Examples, Ints]:
    """Also returns the old example that each new one stands for."""
    tokens, known = given.spellings, len(given.places)
    cased = [
        (form, i, share)
        for change, chosen, share in (
            (str.capitalize, range(known), 1 / 2),
            (str.upper, range(known // 8), 1 / 8),  # the commonest
            (str.capitalize, range(known, len(tokens), 4), 1),
        )
        for i in chosen
        if tokens[i].islower() and (form := change(tokens[i])) not in taken
    ]
    rows = [(token, i, 1.0) for i, token in enumerate(tokens)] + cased
    rows.sort(key=lambda row: row[1] >= known)
    forms, sources, factors = zip(*rows, strict=True)
    old = np.array(sources)
    return Examples(list(forms), given.shares[old] * factors, given.places[old[old < known]]), old


def _recipes(tokens: Sequence[str], rows: int) -> Recipes:
    marked = [f"<{token}>" for token in tokens]
    sizes = np.fromiter(map(len, marked), np.int64, len(marked))

    @cache
    def counts(n: int | None) -> sparse.csr_array:
        """How often each token's n-grams, or with None the whole of it, reach each row."""
        pieces = (w[at : at + n] for w in marked for at in range(len(w) - n + 1)) if n else marked
        digests = bytearray()
        for piece in pieces:
            digests += mmh3_x64_128_digest(piece.encode("utf-8", "replace"), _SEED)
        # A digest holds four hashes. A second doubles the work, and fitted no better.
        found = np.frombuffer(digests, "<u4")[::4] % rows
        each = np.maximum(sizes - n + 1, 0) if n else np.ones_like(sizes)
        parts = found.astype(np.int32), starts_of(each).astype(np.int32)
        return sparse.csr_array((np.ones(len(found), np.float32), *parts), (len(marked), rows))

    def recipes(min_n: int, max_n: int) -> sparse.csr_array:
        total = sum(map(counts, range(min_n, max_n + 1)), counts(None))
        return (sparse.diags_array(1 / total.sum(axis=1)) @ total).tocsr()

    return recipes


def write_table(table: FloretTable, target: BinaryFile, size: int | None = None) -> None:
    """Four digits to a number, or as many as `size` has room for."""
    (count, width), lengths = table.rows.shape, (table.min_n, table.max_n)
    header = b"%d %d %d %d 1 %d < >\n" % (count, width, *lengths, _SEED)  # one hash
    typical = np.sqrt(np.mean(np.square(table.rows))) or 1
    for decimals in range(max(3 - int(np.floor(np.log10(typical))), 0), -1, -1):
        layout = b"%d" + b" %%.%df" % decimals * width + b"\n"
        lines = [header, *(layout % (i, *row.tolist()) for i, row in enumerate(table.rows))]
        if size is None or sum(map(len, lines)) <= size:
            break
    else:
        raise ValueError(f"the model's weights are too large to write in {size:,} bytes of text")
    with writing(target) as stream:
        stream.writelines(lines)


def write_floret(state: ModelState, target: BinaryFile) -> None:
    write_table(fitted(state, None, unheard), target)
