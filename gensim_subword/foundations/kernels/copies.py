"""A worker's own copies of busy rows, and merging them with the shared rows.

A row that two cores write in turn travels between their caches each time, which is slow from one
die to another. A copy stays with its core, and only its merges travel.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .compiling import inlined, keep_loops_rolled
from .lanes import LANES, load, multiply_add, row_of, store
from .memory import claim_row
from .pacing import request
from .rows import copy_row
from .workspace import FIRST_FREE_ROW, Network, Workspace

# The shared row, with the inputs and then the outputs numbered as one table, and the share of the
# copy's change that a merge adds to it.
COPY = np.dtype([("row", np.uint32), ("share", np.float32)])

_AHEAD = 3  # merges between a prefetch and its use


class Copies(NamedTuple):
    """Copy k is row `FIRST_FREE_ROW + k` of a workspace's `held`."""

    sources: np.ndarray  # of COPY
    merges: Ints  # copies to merge, in order, at an even pace
    cycle_bits: int  # `merges` starts again after 2 ** this many centres
    origins: Floats  # each copy as its last merge left it


@inlined
def take_copies(network: Network, copies: Copies, work: Workspace) -> None:
    keep_loops_rolled()
    for k in range(len(copies.sources)):
        soon = copies.sources[min(k + _AHEAD, len(copies.sources) - 1)]
        claim_row(row_of(network.inputs, network.outputs, soon.row), 0)
        shared = row_of(network.inputs, network.outputs, copies.sources[k].row)
        copy_row(shared, 0, copies.origins, k)
        copy_row(copies.origins, k, work.held, FIRST_FREE_ROW + k)


@inlined
def _merge(network: Network, copies: Copies, k: int, work: Workspace) -> None:
    """Add a copy's change to the shared row, and take on the other workers' changes."""
    source = copies.sources[k]
    shared, share = row_of(network.inputs, network.outputs, source.row), source.share
    for at in range(0, shared.shape[1], LANES):
        change = load(work.held, FIRST_FREE_ROW + k, at) - load(copies.origins, k, at)
        merged = multiply_add(share, change, load(shared, 0, at))
        store(shared, 0, at, merged)
        store(work.held, FIRST_FREE_ROW + k, at, merged)
        store(copies.origins, k, at, merged)


@inlined
def merge_due(network: Network, copies: Copies, trained: int, work: Workspace) -> None:
    """Do the merges that follow a worker's `trained`-th centre, counted from 0."""
    keep_loops_rolled()
    count, bits = len(copies.merges), copies.cycle_bits
    phase = trained & ((1 << bits) - 1)
    for turn in range(phase * count >> bits, (phase + 1) * count >> bits):
        soon = np.int64(copies.merges[min(turn + _AHEAD, count - 1)])
        request(work.queue, row_of(network.inputs, network.outputs, copies.sources[soon].row), 0)
        request(work.queue, work.held, FIRST_FREE_ROW + soon)
        request(work.queue, copies.origins, soon)
        _merge(network, copies, np.int64(copies.merges[turn]), work)


@inlined
def merge_all(network: Network, copies: Copies, work: Workspace) -> None:
    keep_loops_rolled()
    for k in range(len(copies.sources)):
        soon = copies.sources[min(k + _AHEAD, len(copies.sources) - 1)]
        claim_row(row_of(network.inputs, network.outputs, soon.row), 0)
        _merge(network, copies, k, work)
