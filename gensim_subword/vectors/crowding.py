"""How crowded a model's bucket table is."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..vocabulary.ngram_index import NgramIndex
from ..weights.allocation import ROWS_A_BATCH
from ..weights.ngram_table import NgramTable
from .explain import is_written

ACCEPTABLE_COLLISIONS = 0.01
_MOST_BUCKETS = 2**31 - 1
_WORST = 10


@dataclass(frozen=True)
class Collision:
    row: int
    uses: dict[str, int]  # each piece in the row, with its words' total count, commonest first


@dataclass(frozen=True)
class Crowding:
    """The known words' pieces, and the rows that they fall in."""

    buckets: int
    pieces: int  # distinct ones
    occupied_rows: int
    shared_rows: int
    unwritten_rows: int
    collision_rate: float  # the share of the pieces that are not alone in their row
    buckets_needed: int | None  # to bring that under 1%; None if no count can
    worst: list[Collision]  # by the uses of all but each row's commonest piece


def crowding(table: NgramTable, index: NgramIndex, counts: Ints) -> Crowding:
    """`counts` says how often each known word occurs."""
    occupied, members, sizes = np.unique(index.buckets, return_inverse=True, return_counts=True)
    stored = occupied if table.index is None else table.index[:, 0]
    written = sum(
        int(is_written(table.bucket_rows(stored[at : at + ROWS_A_BATCH])).sum())
        for at in range(0, len(stored), ROWS_A_BATCH)
    )
    uses, commonest = index.uses(np.maximum(counts, 1)), np.zeros(len(occupied), np.int64)
    np.maximum.at(commonest, members, uses)
    disturbed = np.bincount(members, uses) - commonest
    worst = []
    for place in np.argsort(-disturbed, kind="stable")[:_WORST]:
        numbers = sorted(index.in_bucket(int(occupied[place])), key=lambda n: -uses[n])
        if len(numbers) > 1:
            texts = {index.text(n): int(uses[n]) for n in numbers}
            worst.append(Collision(int(occupied[place]), texts))
    return Crowding(
        buckets=table.ngrams.bucket,
        pieces=len(index),
        occupied_rows=len(occupied),
        shared_rows=int((sizes > 1).sum()),
        unwritten_rows=table.ngrams.bucket - written,
        collision_rate=_collision_rate(sizes),
        buckets_needed=_buckets_needed(index.hashes),
        worst=worst,
    )


def _collision_rate(row_sizes: Ints) -> float:
    return float(row_sizes[row_sizes > 1].sum() / max(row_sizes.sum(), 1))


def _buckets_needed(hashes: Ints) -> int | None:
    """The first round count that does for these very hashes, from what random ones would need."""
    buckets = max(math.ceil((len(hashes) - 1) / -math.log1p(-ACCEPTABLE_COLLISIONS)), 1)
    while True:
        step = 10 ** max(len(str(buckets)) - 2, 0)
        buckets = -(-buckets // step) * step
        if buckets > _MOST_BUCKETS:
            return None
        sizes = np.unique(hashes % buckets, return_counts=True)[1]
        if _collision_rate(sizes) < ACCEPTABLE_COLLISIONS:
            return buckets
        buckets += 1
