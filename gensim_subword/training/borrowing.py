"""Borrowing the busiest rows for the length of a run, in a layout that trains about 15% faster.

gensim's rows lie end to end, so they straddle cache lines and share some. Results are the same.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import row_address
from ..simd.compiling import kernel
from ..simd.lanes import padded_zeros
from ..simd.memory import CACHE_LINE
from ..simd.rows import copy_row
from .job import Job

# Of each table; rarer rows come from main memory anyway. A model without n-grams borrows a quarter
# as many, or it would need more memory than gensim's.
_MOST_ROWS = 1 << 15


class Borrowing:
    """`job` is the same job, but leads to the borrowed rows."""

    def __init__(self, job: Job) -> None:
        self.job, network, objective = job, job.network, job.objective
        self._loans: list[tuple[Floats, Ints, Floats]] = []
        (own, shared, _), (syn1neg, syn1, _, top) = network.inputs, network.outputs
        if len(job.corpus.tokens) < len(own):  # this would cost more than the batch
            return
        if not any(map(_straddles, (own, syn1neg, syn1))):
            return
        most = _MOST_ROWS if job.has_ngrams else _MOST_ROWS // 4
        words, nodes = objective.indexes[_busiest(job.centres, most)], _busiest(job.node_uses, most)
        targets = words[: len(words) * bool(objective.negative)]
        inputs = padded_zeros(len(words), network.width)
        outputs = padded_zeros(len(targets) + len(nodes), network.output_width)
        self._loans = [
            (own, words.astype(np.int64), inputs),
            (syn1neg, targets.astype(np.int64), outputs[: len(targets)]),
            (syn1, nodes - len(syn1neg), outputs[len(targets) :]),
        ]
        parts, aliases = network.parts.copy(), objective.aliases.copy()
        parts["row"] = redirection(len(own) + len(shared), words)[parts["row"]]
        places = redirection(len(syn1neg) + len(syn1), np.concatenate([targets, nodes]))
        aliases[:, 1:] = places[aliases[:, 1:]]  # a tree alone has as many rows, and draws none
        network = network._replace(
            inputs=(own, shared, inputs), outputs=(syn1neg, syn1, outputs, top), parts=parts
        )
        objective = objective._replace(aliases=aliases, path_rows=places[objective.path_rows])
        self.job = replace(job, network=network, objective=objective)

    @contextmanager
    def lasting(self) -> Iterator[None]:
        for loan in self._loans:
            _copy_rows(*loan, False)
        try:
            yield
        finally:
            for loan in self._loans:
                _copy_rows(*loan, True)


def redirection(count: int, rows: Ints) -> Ints:
    """Each of `count` rows' number, once these have copies that are numbered after them all."""
    places = np.arange(count, dtype=np.uint32)
    places[rows] = count + np.arange(len(rows))
    return places


def _straddles(table: Floats) -> bool:
    return len(table) > 0 and (table.ctypes.data | table.strides[0]) % CACHE_LINE != 0


def _busiest(uses: Floats, most: int) -> Ints:
    rows = np.argsort(-uses, kind="stable")[:most]
    return rows[uses[rows] > 0]


@kernel
def _copy_rows(table: Floats, rows: Ints, copies: Floats, back: bool) -> None:
    for k in range(len(rows)):
        row, copy = row_address(table, rows[k]), row_address(copies, k)
        copy_row(copy if back else row, row if back else copy, table.shape[1])
