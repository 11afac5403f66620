"""Reproducible training: the three phases of a round.

Each of a round's blocks trains private copies of the vectors that it needs, blind to the others.
Their changes are merged by word, and then spread over the rows. A row's changes are always added in
one order, whichever thread adds them, so the number of threads cannot change a bit.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, aligned_zeros
from .block import Network, Workspace, train_centre
from .compiling import inlined, keep_loops_rolled, kernel
from .lanes import LANES, load, multiply_add, store, total, zeros
from .memory import CACHE_LINE, address_of, prefetch_four, prefetch_row
from .merge import merge_scale
from .plan import Epoch, Objective, Plan, Text, plan_block
from .rows import PART, gather, scatter
from .step import TARGETS

_AHEAD = 4  # keys between a prefetch and its use
_NO_KEY = -1  # of a slot that has nothing to merge


class Round(NamedTuple):
    """What all threads share. Block b has the slots from `b * capacity`, of two rows each.

    A *key* is a word, or the number of words plus an output row. A block's first slot is scratch.
    """

    copies: Floats
    keys: Ints  # for each slot
    used: Ints  # for each block: how many slots
    results: Floats  # for each block: loss, predictions and words kept
    capacity: int


class Ledger(NamedTuple):
    """One thread's scratch memory."""

    latest: Ints  # for each key: its latest slot, or 0 between uses
    earlier: Ints  # for each slot: the one before it with the same key, or 0
    touched: Ints
    parts: np.ndarray  # of PART
    sums: Floats


def new_round(network: Network, plan: Plan, blocks: int) -> Round:
    capacity = 2 + min(len(plan.words), len(network.words))
    capacity += min(plan.targets.size, len(network.outputs))
    return Round(
        copies=aligned_zeros(2 * blocks * capacity, network.inputs.shape[1]),
        keys=np.full(blocks * capacity, _NO_KEY, np.int64),
        used=np.zeros(blocks, np.int64),
        results=np.zeros((blocks, 3)),
        capacity=capacity,
    )


def new_ledger(network: Network, shared: Round) -> Ledger:
    most_parts = int((network.words["stop"] - network.words["start"]).max())
    return Ledger(
        latest=np.zeros(len(network.words) + len(network.outputs), np.uint32),
        earlier=np.zeros(len(shared.keys), np.uint32),
        touched=np.zeros(len(shared.keys), np.int64),
        parts=np.zeros(most_parts + CACHE_LINE, PART),
        sums=aligned_zeros(2, network.inputs.shape[1]),
    )


@inlined
def _slot_for(key: int, keys: Ints, used: int, ledger: Ledger) -> tuple[int, int]:
    """The first row of the key's slot in this block, and how many slots there now are."""
    slot = np.int64(ledger.latest[np.uint64(key)])
    keys[used] = key  # it stays only if it is fresh, which saves a branch
    fresh = slot == 0
    ledger.latest[np.uint64(key)] = slot = slot + fresh * used
    return int(2 * slot), used + int(fresh)


@inlined
def _copy_vectors(network: Network, keys: Ints, held: Floats, ledger: Ledger) -> None:
    keep_loops_rolled()
    words = len(network.words)
    for slot in range(1, len(keys)):
        key, soon = keys[slot], keys[min(slot + _AHEAD, len(keys) - 1)]
        if soon >= words:
            prefetch_row(network.outputs, soon - words)
        else:
            prefetch_four(address_of(network.parts, network.words[soon].start))
        ledger.latest[key] = 0
        if key < words:
            word = network.words[key]
            rows, parts = network.inputs, network.parts[word.start : word.stop]
        else:
            rows, parts = network.outputs, ledger.parts[:1]
            parts[0].row, parts[0].weight = key - words, 1.0
        gather(rows, parts, held, 2 * slot)


@kernel
def train_privately(
    network: Network,
    objective: Objective,
    text: Text,
    epoch: Epoch,
    turn: int,
    block: int,
    plan: Plan,
    work: Workspace,
    shared: Round,
    ledger: Ledger,
) -> None:
    """Train one block on copies. `work.held` must be the block's part of `shared.copies`."""
    keep_loops_rolled()
    first, last, size = 0, 0, 0
    if turn < epoch.blocks:
        first, last, size = plan_block(text, objective, epoch, turn, plan)
    keys, used = shared.keys[block * shared.capacity : (block + 1) * shared.capacity], 1
    for i in range(size):
        work.entries[i] = network.words[plan.words[i]]
        work.slots[i], used = _slot_for(np.int64(plan.words[i]), keys, used, ledger)
    for group in range(plan.groups[last] if last > first else 0):
        for lane in range(TARGETS):
            key = len(network.words) + plan.targets[group, lane]
            plan.targets[group, lane], used = _slot_for(key, keys, used, ledger)
    _copy_vectors(network, keys[:used], work.held, ledger)

    loss, predictions = 0.0, 0
    for i in range(first, last):
        cost, count = train_centre(work.held, objective, plan, i, work)
        loss, predictions = loss + cost, predictions + count
    shared.used[block] = used
    shared.results[block, 0], shared.results[block, 1] = loss, predictions
    shared.results[block, 2] = last - first


@inlined
def _is_mine(key: int, thread: int, threads: int) -> bool:
    scattered = np.uint64(np.uint32(key * 0x9E3779B1))
    return bool(np.int64(scattered * np.uint64(threads) >> np.uint64(32)) == thread)


@inlined
def _merge_into_latest(latest: int, c: float, shared: Round, ledger: Ledger) -> None:
    """Give a key's latest slot the merged change of all its slots, and retire the others."""
    copies, sums, width = shared.copies, ledger.sums, shared.copies.shape[1]
    apart, together, slot = zeros(), zeros(), latest
    while slot:
        together, at = zeros(), 0
        while at < width:
            change = load(copies, 2 * slot, at) - load(copies, 2 * slot + 1, at)
            so_far = change if slot == latest else load(sums, 0, at) + change
            store(sums, 0, at, so_far)
            apart = multiply_add(change, change, apart)
            together = multiply_add(so_far, so_far, together)
            at += LANES
        if slot != latest:
            shared.keys[slot] = _NO_KEY
        slot = int(np.int64(ledger.earlier[slot]))
    scale, at = merge_scale(total(apart), total(together), c), 0
    while at < width:
        store(copies, 2 * latest, at, scale * load(sums, 0, at))
        store(copies, 2 * latest + 1, at, zeros())
        at += LANES


@kernel
def merge_blocks(
    network: Network, shared: Round, ledger: Ledger, c: float, thread: int, threads: int
) -> None:
    """Merge this thread's keys over the blocks: into the output rows, or into one slot a word."""
    keep_loops_rolled()
    count, words = 0, len(network.words)
    for block in range(len(shared.used)):
        base = block * shared.capacity
        for slot in range(base + 1, base + shared.used[block]):
            key = shared.keys[slot]
            if key != _NO_KEY and _is_mine(key, thread, threads):
                ledger.earlier[slot], ledger.touched[count] = ledger.latest[key], key
                count += ledger.latest[key] == 0
                ledger.latest[key] = slot
    for i in range(count):
        key, soon = ledger.touched[i], ledger.touched[min(i + _AHEAD, count - 1)]
        if soon >= words:
            prefetch_row(network.outputs, soon - words)
            prefetch_row(shared.copies, 2 * ledger.latest[soon])
            prefetch_row(shared.copies, 2 * ledger.latest[soon] + 1)
        latest = np.int64(ledger.latest[key])
        ledger.latest[key] = 0
        if ledger.earlier[latest]:
            _merge_into_latest(latest, c, shared, ledger)
        if key >= words:
            ledger.parts[0].row, ledger.parts[0].rate = key - words, 1.0
            scatter(network.outputs, ledger.parts[:1], shared.copies, 2 * latest)


@kernel
def spread_words(
    network: Network, shared: Round, ledger: Ledger, thread: int, threads: int
) -> None:
    """Add the words' merged changes to this thread's input rows."""
    keep_loops_rolled()
    words = len(network.words)
    for block in range(len(shared.used)):
        stop = block * shared.capacity + shared.used[block]
        for slot in range(block * shared.capacity + 1, stop):
            key, soon = shared.keys[slot], shared.keys[min(slot + _AHEAD, stop - 1)]
            if 0 <= soon < words:
                prefetch_four(address_of(network.parts, network.words[soon].start))
                prefetch_row(shared.copies, 2 * (slot + _AHEAD))
                prefetch_row(shared.copies, 2 * (slot + _AHEAD) + 1)
            if 0 <= key < words:
                mine = 0
                for at in range(network.words[key].start, network.words[key].stop):
                    ledger.parts[mine] = network.parts[at]
                    mine += _is_mine(np.int64(network.parts[at].row), thread, threads)
                scatter(network.inputs, ledger.parts[:mine], shared.copies, 2 * slot)
