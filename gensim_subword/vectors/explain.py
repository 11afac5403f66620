"""Where a word's vector comes from: shared spelling, a hash accident, or nothing."""

import reprlib
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Bools, Floats
from ..corpus.encoded import Word
from ..vocabulary.ngram_index import NgramIndex
from ..weights.compose import InputRows
from ..weights.ngram_table import NOISE_FLOOR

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
    inputs: InputRows, index: NgramIndex, word: Word, own_row: int | None, owned_only: bool
) -> Explanation:
    table, (cut, numbers) = inputs.table, index.find([word])
    texts = [index.text(i, cut) for i in range(len(numbers))]
    buckets = cut.hashes % np.uint32(table.ngrams.bucket or 1)
    owned, rows = numbers >= 0, table.bucket_rows(buckets)
    occupants = {bucket: index.in_bucket(bucket) for bucket in set(buckets.tolist())}
    # An imported table has random values in the rows that none of its words could have trained.
    reachable = [table.index is not None or bool(occupants[b]) for b in buckets.tolist()]
    trained = is_written(rows) & np.array(reachable, bool)
    described: dict[str, Piece] = {}
    for text, bucket, number, flag in zip(texts, buckets.tolist(), numbers, trained, strict=True):
        if text not in described:
            others = sorted(index.text(n) for n in occupants[bucket] if n != number)
            owners = index.owners(number) if number >= 0 else []
            described[text] = Piece(text, bucket, bool(flag), owners, others)
    pieces = [described[text] for text in texts]

    spelt = rows[owned].sum(axis=0, dtype=np.float64)
    if own_row is not None:
        whole = spelt + inputs.own[own_row]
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


def is_written(rows: Floats) -> Bools:
    return np.abs(rows).max(axis=1) >= NOISE_FLOOR


def _length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
