"""The nearest rows to some queries, exactly. Each query keeps a heap of the best so far."""

import numpy as np
from numba import types

from ..arrays import Floats, Ints, aligned_zeros, read_only
from ..machine import usable_cores
from ..simd.addresses import load, row_address, strip_access
from ..simd.compiling import inlined, kernel
from ..simd.lanes import LANES, ROW, at_least, multiply_add, total, zeroer, zeros
from ..threads import in_batches

# A *tile* of queries lies across the registers, which also hold its products with six rows.
_REGISTERS, _ROWS_A_STEP = LANES // 4, 6
_TILE = _REGISTERS * LANES
_load_tile, _store_tile = strip_access(_REGISTERS)[:2]
_zero_tile = zeroer(types.UniTuple(ROW, _REGISTERS))
_QUERIES_A_BATCH, _NUMBERS_A_BLOCK = 256, 1 << 17  # a block of rows stays in the cache for a batch
_RUN = 64  # scores that are passed over at once if none is good enough


def nearest_rows(queries: Floats, rows: Floats, norms: Floats, count: int) -> tuple[Ints, Floats]:
    """For each unit query, the places and cosines of the nearest rows, the nearest first.

    A zero row is never among them. Where there are too few, the places are -1.
    """
    if len(norms) != len(rows):
        raise ValueError("norms and vectors differ in length; call fill_norms(force=True)")
    places = np.empty((len(queries), count), np.int64)
    cosines, norms = np.empty(places.shape, np.float32), np.ascontiguousarray(norms, np.float32)
    if len(queries) < _TILE // 4:  # a tile would be mostly padding
        _keep_nearest(np.asarray(queries @ rows.T, np.float32), norms, places, cosines)
        return places, cosines

    def search(batch: slice) -> None:
        _search(queries[batch], rows, norms, places[batch], cosines[batch])

    threads = usable_cores()
    size = min(-(-len(queries) // (threads * _TILE)) * _TILE, _QUERIES_A_BATCH)
    in_batches(search, len(queries), size, threads)
    return places, cosines


def highest(scores: Floats, count: int) -> Ints:
    """The places of the highest scores, the highest first."""
    places = np.empty((1, max(min(count, len(scores)), 0)), np.int64)
    if places.size:
        ones, found = np.ones(len(scores), np.float32), np.empty(places.shape, np.float32)
        _keep_nearest(np.asarray(scores[None], np.float32), ones, places, found)
    return places[0]


def _search(queries: Floats, rows: Floats, norms: Floats, places: Ints, cosines: Floats) -> None:
    tiles, width = -(-len(queries) // _TILE), queries.shape[1]
    columns = aligned_zeros(tiles * width, _TILE).reshape(tiles, width, _TILE)
    for tile, across in enumerate(columns):
        some = queries[tile * _TILE : (tile + 1) * _TILE]
        across[:, : len(some)] = some.T
    bars = np.full((tiles, _TILE), np.inf, np.float32)  # that a row's cosine must pass
    places[:], cosines[:], bars.flat[: len(queries)] = -1, -np.inf, -np.inf
    products, step = aligned_zeros(_ROWS_A_STEP, _TILE), _NUMBERS_A_BLOCK // width + 1
    for at in range(0, len(rows), step):
        block = read_only(np.ascontiguousarray(rows[at : at + step], np.float32))
        _offer_block(columns, block, read_only(norms), at, bars, products, places, cosines)
    _sort_heaps(places, cosines)


@inlined
def _multiply(across: Floats, rows: Floats, first: int, products: Floats) -> None:
    """A tile's products with six rows. Past the last row, that one is used again."""
    last = len(rows) - 1
    r0, r1, r2 = rows[first], rows[min(first + 1, last)], rows[min(first + 2, last)]
    r3, r4, r5 = rows[min(first + 3, last)], rows[min(first + 4, last)], rows[min(first + 5, last)]
    a = b = c = d = e = f = _zero_tile()
    for column in range(rows.shape[1]):
        tile, at = _load_tile(row_address(across, column), 0), np.uint64(column)
        a, b = multiply_add(r0[at], tile, a), multiply_add(r1[at], tile, b)
        c, d = multiply_add(r2[at], tile, c), multiply_add(r3[at], tile, d)
        e, f = multiply_add(r4[at], tile, e), multiply_add(r5[at], tile, f)
    _store_tile(row_address(products, 0), 0, a)
    _store_tile(row_address(products, 1), 0, b)
    _store_tile(row_address(products, 2), 0, c)
    _store_tile(row_address(products, 3), 0, d)
    _store_tile(row_address(products, 4), 0, e)
    _store_tile(row_address(products, 5), 0, f)


@kernel
def _offer_block(
    columns: Floats,
    rows: Floats,
    norms: Floats,
    offset: int,
    bars: Floats,
    products: Floats,
    places: Ints,
    cosines: Floats,
) -> None:
    for tile in range(len(columns)):
        for first in range(0, len(rows), _ROWS_A_STEP):
            _multiply(columns[tile], rows, first, products)
            for k in range(min(_ROWS_A_STEP, len(rows) - first)):
                place, excess = offset + first + k, zeros()
                for at in range(0, _TILE, LANES):
                    bar, found = (
                        load(row_address(bars, tile), at),
                        load(row_address(products, k), at),
                    )
                    excess = excess + at_least(0.0, multiply_add(-norms[place], bar, found))
                for lane in range(0 if total(excess) == 0 else _TILE):
                    if products[k, lane] > bars[tile, lane] * norms[place]:
                        query, cosine = tile * _TILE + lane, products[k, lane] / norms[place]
                        count = places.shape[1]
                        _replace_farthest(places[query], cosines[query], count, place, cosine)
                        bars[tile, lane] = cosines[query, 0]


@inlined
def _replace_farthest(places: Ints, cosines: Floats, size: int, place: int, cosine: float) -> None:
    """In a heap of `size`, whose first is the farthest. Of equals, the later row is farther."""
    at = 0
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            tie = cosines[child + 1] == cosines[child] and places[child + 1] > places[child]
            child += cosines[child + 1] < cosines[child] or tie
        if cosines[child] > cosine or (cosines[child] == cosine and places[child] <= place):
            break
        places[at], cosines[at], at = places[child], cosines[child], child
    places[at], cosines[at] = place, cosine


@inlined
def _sort_heap(places: Ints, cosines: Floats) -> None:
    for size in range(len(places) - 1, 0, -1):
        farthest = places[0], cosines[0]
        _replace_farthest(places, cosines, size, places[size], cosines[size])
        places[size], cosines[size] = farthest


@kernel
def _sort_heaps(places: Ints, cosines: Floats) -> None:
    for query in range(len(places)):
        _sort_heap(places[query], cosines[query])


@kernel
def _keep_nearest(products: Floats, norms: Floats, best: Ints, scores: Floats) -> None:
    """The whole search, from each query's product with every row."""
    for query in range(len(products)):
        places, cosines = best[query], scores[query]
        for i in range(len(places)):
            places[i], cosines[i] = -1, -np.inf
        for start in range(0, len(norms), _RUN):
            run, lengths = products[query, start : start + _RUN], norms[start:]
            bar, promising = cosines[0], 0
            for i in range(len(run)):
                promising |= run[i] > bar * lengths[i]
            for i in range(len(run) if promising else 0):
                if run[i] > cosines[0] * lengths[i]:
                    _replace_farthest(places, cosines, len(places), start + i, run[i] / lengths[i])
        _sort_heap(places, cosines)
