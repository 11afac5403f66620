"""Where a word's vector comes from: shared spelling, a hash accident, or nothing."""

import reprlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..foundations.arrays import Bools, Floats, Ints
from ..foundations.ngrams import Word
from .inputs import NOISE_FLOOR, InputTable
from .piece_index import PieceIndex

Verdict = Literal["known", "spelling", "collision", "empty"]


@dataclass(frozen=True, repr=False)
class Piece:
    """One n-gram of a word."""

    text: str
    row: int  # its bucket
    trained: bool
    owners: list[Word]  # the known words that have this very n-gram
    shared_with: list[str]  # known words' other n-grams in the same row

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={reprlib.repr(value)}" for name, value in vars(self).items())
        return f"Piece({fields})"


@dataclass(frozen=True)
class Explanation:
    """How far to trust a word's vector.

    verdict: "known"; "spelling" if a known word owns a trained piece; "collision" if trained rows
        are reached only by accident; else "empty".
    accident_share: from 0 to 1, the length of what pieces that no known word owns add, over that
        length plus the length of the rest. None if the vector is zero.
    spelling_share: the cosine between a known word's vector with and without its own row.
    length_share: the length without its own row, over the length with it.
    """

    word: Word
    verdict: Verdict
    accident_share: float | None
    spelling_share: float | None
    length_share: float | None
    pieces: list[Piece]


def explain(
    table: InputTable, index: PieceIndex, word: Word, own_row: int | None, owned_only: bool
) -> Explanation:
    texts = table.ngrams.pieces(word) if table.ngrams.bucket else []
    buckets, numbers = index.find(texts)
    owned, rows = numbers >= 0, rows_in(table, buckets)
    occupants = {bucket: index.in_bucket(bucket) for bucket in set(buckets.tolist())}
    # An imported table has random values in the rows that none of its words could have trained.
    reachable = [table.index is not None or bool(occupants[b]) for b in buckets.tolist()]
    trained = is_written(rows) & np.array(reachable, bool)
    described: dict[bytes, Piece] = {}
    for text, bucket, number, flag in zip(texts, buckets.tolist(), numbers, trained, strict=True):
        if text not in described:
            others = sorted(index.spelling(index.text(n)) for n in occupants[bucket] if n != number)
            owners = index.owners(number) if number >= 0 else []
            described[text] = Piece(index.spelling(text), bucket, bool(flag), owners, others)
    pieces = [described[text] for text in texts]

    spelt = rows[owned].sum(axis=0, dtype=np.float64)
    if own_row is not None:
        whole = spelt + table.own_rows[own_row]
        cosine = _ratio(spelt @ whole, _length(spelt) * _length(whole))
        share = _ratio(_length(spelt), _length(whole))
        return Explanation(word, "known", 0.0, min(cosine, 1.0), share, pieces)

    accidents = ~owned & is_written(rows) & (not owned_only)
    accident = _length(rows[accidents].sum(axis=0, dtype=np.float64))
    verdict: Verdict = "empty"
    if (trained & (owned | accidents)).any():
        verdict = "spelling" if (trained & owned).any() else "collision"
    total = accident + _length(spelt)
    return Explanation(word, verdict, accident / total if total else None, None, None, pieces)


def compose_from_owned(table: InputTable, index: PieceIndex, word: Word) -> Floats:
    """An unseen word's vector, as if it had only the pieces that known words own."""
    buckets, numbers = index.find(table.ngrams.pieces(word))
    rows = rows_in(table, buckets[numbers >= 0])
    vector = rows[is_written(rows)].sum(axis=0)
    return vector / np.float32(max(len(rows), 1)) if table.composition == "mean" else vector


def rows_in(table: InputTable, buckets: Ints) -> Floats:
    """A copy of some buckets' rows."""
    places = table.rows_of(buckets)
    rows = np.zeros((len(places), table.vector_size), np.float32)
    rows[places >= 0] = table.data[places[places >= 0], : table.vector_size]
    return rows


def is_written(rows: Floats) -> Bools:
    return np.abs(rows).max(axis=1) >= NOISE_FLOOR


def _length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
