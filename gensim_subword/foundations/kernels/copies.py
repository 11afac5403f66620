"""A worker's own copies of busy rows, and merging them with the shared rows.

A row that two cores write in turn travels between their caches each time, which is slow from one
die to another. A copy stays with its core, and only its merges travel.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from .compiling import inlined, keep_loops_rolled
from .lanes import LANES, load, multiply_add, row_of, store
from .memory import address_of, claim_row, prefetch
from .pacing import request
from .rows import copy_row
from .workspace import FIRST_FREE_ROW, Network, Workspace

# Row `FIRST_FREE_ROW + number` of a workspace is a copy of `row`, which counts the inputs and then
# the outputs. A merge adds `share` of the copy's change to that row, and then moves the copy by
# `pull` of the way to it.
COPY = np.dtype(
    [("number", np.uint32), ("row", np.uint32), ("share", np.float32), ("pull", np.float32)]
)

_AHEAD = 3  # merges between a prefetch and its use


class Copies(NamedTuple):
    each: np.ndarray  # of COPY, by number
    merges: np.ndarray  # of COPY: they are done in order, at an even pace
    cycle_bits: int  # `merges` starts again after 2 ** this many centres
    origins: Floats  # each copy as its last merge left it


@inlined
def _claim_ahead(network: Network, copies: Copies, k: int) -> None:
    """Prefetch the shared row of a copy soon after the k-th."""
    soon = copies.each[min(k + _AHEAD, len(copies.each) - 1)]
    claim_row(row_of(network.inputs, network.outputs, soon.row), 0)


@inlined
def take_copies(network: Network, copies: Copies, work: Workspace) -> None:
    keep_loops_rolled()
    for k in range(len(copies.each)):
        _claim_ahead(network, copies, k)
        copy_row(row_of(network.inputs, network.outputs, copies.each[k].row), 0, copies.origins, k)
        copy_row(copies.origins, k, work.held, FIRST_FREE_ROW + k)


@inlined
def _merge(network: Network, copy: np.record, origins: Floats, work: Workspace) -> None:
    """Add a copy's change to the shared row, and take on some of the other workers' changes."""
    shared, k = row_of(network.inputs, network.outputs, copy.row), copy.number
    share, pull = copy.share, copy.pull
    for at in range(0, shared.shape[1], LANES):
        own = load(work.held, FIRST_FREE_ROW + k, at)
        merged = multiply_add(share, own - load(origins, k, at), load(shared, 0, at))
        store(shared, 0, at, merged)
        own = multiply_add(pull, merged - own, own)
        store(work.held, FIRST_FREE_ROW + k, at, own)
        store(origins, k, at, own)


@inlined
def merge_due(network: Network, copies: Copies, trained: int, work: Workspace) -> None:
    """Do the merges that follow a worker's `trained`-th centre, counted from 0."""
    keep_loops_rolled()
    count, bits = len(copies.merges), copies.cycle_bits
    phase = trained & ((1 << bits) - 1)
    for turn in range(phase * count >> bits, (phase + 1) * count >> bits):
        prefetch(address_of(copies.merges, turn + 4 * _AHEAD))
        soon = copies.merges[min(turn + _AHEAD, count - 1)]
        request(work.queue, row_of(network.inputs, network.outputs, soon.row), 0)
        request(work.queue, work.held, FIRST_FREE_ROW + soon.number)
        request(work.queue, copies.origins, soon.number)
        _merge(network, copies.merges[turn], copies.origins, work)


@inlined
def merge_all(network: Network, copies: Copies, work: Workspace) -> None:
    keep_loops_rolled()
    for k in range(len(copies.each)):
        _claim_ahead(network, copies, k)
        _merge(network, copies.each[k], copies.origins, work)
