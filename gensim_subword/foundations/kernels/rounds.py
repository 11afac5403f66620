"""Reproducible training: the three phases of a round.

Each of a round's blocks trains private copies of the rows that it needs, blind to the others. Their
changes are then merged, by word and then by row. A row's changes are always added in one order,
whichever thread adds them, so the number of threads cannot change a bit.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, aligned_zeros
from .block import WORD, Network, Workspace, train_block
from .compiling import inlined, keep_loops_rolled, kernel
from .lanes import LANES, load, multiply_add, store, total, zeros
from .memory import CACHE_LINE, address_of, prefetch_four, prefetch_row
from .merge import merge_scale
from .plan import Epoch, Objective, Plan, Text, plan_block
from .rows import PART, gather
from .step import TARGETS

# A change to merge: `rate` times the slot whose first row is `row`. `earlier` links to the change
# before it for the same key, plus 1.
CHANGE = np.dtype([("row", np.uint32), ("rate", np.float32), ("earlier", np.uint32)])

_AHEAD = 4  # keys between a prefetch and its use
_MERGED = -1  # the key of a slot whose change has been added to another's


class Round(NamedTuple):
    """What all threads share. Block b has the slots from `b * capacity`, of two rows each.

    A *key* is a word, or the number of words plus an output row.
    """

    copies: Floats
    keys: Ints  # for each slot, like the next
    squared_lengths: Floats
    used: Ints  # for each block: how many slots
    results: Floats  # for each block: loss, predictions and words kept
    capacity: int


class Ledger(NamedTuple):
    """One thread's scratch memory."""

    latest: Ints  # for each key or input row: its latest slot or change, plus 1; zero between uses
    touched: Ints
    changes: np.ndarray  # of CHANGE
    parts: np.ndarray  # of PART
    words: np.ndarray  # of WORD, and the next of PART: the private network
    own_parts: np.ndarray
    sums: Floats


def new_round(network: Network, plan: Plan, blocks: int) -> Round:
    capacity = min(len(plan.words), len(network.words))
    capacity += min(plan.targets.size, len(network.outputs))
    return Round(
        copies=aligned_zeros(2 * blocks * capacity, network.inputs.shape[1]),
        keys=np.zeros(blocks * capacity, np.int64),
        squared_lengths=np.zeros(blocks * capacity, np.float32),
        used=np.zeros(blocks, np.int64),
        results=np.zeros((blocks, 3)),
        capacity=capacity,
    )


def new_ledger(network: Network, plan: Plan, shared: Round) -> Ledger:
    sizes = np.sort(network.words["stop"] - network.words["start"])
    changes = max(int(sizes[-len(shared.used) * len(plan.words) :].sum()), len(shared.keys))
    keys = max(len(network.words) + len(network.outputs), len(network.inputs))
    return Ledger(
        latest=np.zeros(keys, np.uint32),
        touched=np.zeros(changes + 1, np.uint32),
        changes=np.zeros(changes + 1, CHANGE),
        parts=np.zeros(len(shared.keys) + CACHE_LINE, PART),
        words=np.zeros(len(plan.words), WORD),
        own_parts=np.zeros(len(plan.words), PART),
        sums=aligned_zeros(2, network.inputs.shape[1]),
    )


@inlined
def _combine(rows: Floats, row: int, own: float, scale: float, other: Floats, at: int) -> float:
    """Make a row `own` times itself plus `scale` times `other[at]`; return its squared length."""
    squares, column = zeros(), 0
    while column < rows.shape[1]:
        value = multiply_add(scale, load(other, at, column), own * load(rows, row, column))
        store(rows, row, column, value)
        squares = multiply_add(value, value, squares)
        column += LANES
    return total(squares)


@inlined
def _slot_for(key: int, base: int, used: int, shared: Round, ledger: Ledger) -> tuple[int, int]:
    """The key's place among the block's slots, and how many there now are."""
    if ledger.latest[key] == 0:
        shared.keys[base + used] = key
        used += 1
        ledger.latest[key] = used
    return ledger.latest[key] - 1, used


@inlined
def _copy_rows(network: Network, base: int, used: int, shared: Round, ledger: Ledger) -> None:
    keep_loops_rolled()
    words, keys = len(network.words), shared.keys[base : base + used]
    for place in range(used):
        far, near = keys[min(place + _AHEAD, used - 1)], keys[min(place + 1, used - 1)]
        if far >= words:
            prefetch_row(network.outputs, far - words)
        else:
            prefetch_four(address_of(network.parts, network.words[far].start))
        if near < words:
            for part in range(network.words[near].start, network.words[near].stop):
                prefetch_row(network.inputs, network.parts[part].row)

        key, row = keys[place], 2 * (base + place)
        ledger.latest[key] = 0
        if key < words:
            word = network.words[key]
            rows, parts = network.inputs, network.parts[word.start : word.stop]
            ledger.words[place] = word
            ledger.words[place].start, ledger.words[place].stop = place, place + 1
            own = ledger.own_parts[place]
            own.row, own.weight, own.rate = row, 1.0, 1.0
        else:
            rows, parts = network.outputs, ledger.parts[:1]
            parts[0].row, parts[0].weight = key - words, 1.0
        gather(rows, parts, shared.copies, row)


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
    """Train one block on copies, and leave each copy's change in its slot's first row."""
    keep_loops_rolled()
    first, last, size = 0, 0, 0
    if turn < epoch.blocks:
        first, last, size = plan_block(text, objective, epoch, turn, plan)
    base, used = block * shared.capacity, 0
    for i in range(size):
        plan.words[i], used = _slot_for(np.int64(plan.words[i]), base, used, shared, ledger)
    for group in range(plan.groups[last] if last > first else 0):
        for lane in range(TARGETS):
            key = len(network.words) + plan.targets[group, lane]
            place, used = _slot_for(key, base, used, shared, ledger)
            plan.targets[group, lane] = 2 * (base + place)
    _copy_rows(network, base, used, shared, ledger)

    private = Network(shared.copies, shared.copies, ledger.words, ledger.own_parts)
    loss, predictions = train_block(private, objective, plan, first, last, size, size, work)
    for slot in range(base, base + used):
        length = _combine(shared.copies, 2 * slot, 1.0, -1.0, shared.copies, 2 * slot + 1)
        shared.squared_lengths[slot] = length
    shared.used[block] = used
    shared.results[block, 0], shared.results[block, 1] = loss, predictions
    shared.results[block, 2] = last - first


@inlined
def _is_mine(key: int, thread: int, threads: int) -> bool:
    scattered = np.uint64(np.uint32(key * 0x9E3779B1))
    return bool(np.int64(scattered * np.uint64(threads) >> np.uint64(32)) == thread)


@inlined
def _note(
    ledger: Ledger, key: int, row: int, rate: float, counts: tuple[int, int]
) -> tuple[int, int]:
    """Record a change for a key. `counts` are those of the changes and the keys so far."""
    changes, keys = counts
    change = ledger.changes[changes]
    change.row, change.rate, change.earlier = row, rate, ledger.latest[key]
    ledger.touched[keys] = key
    ledger.latest[key] = changes + 1
    return changes + 1, keys + (change.earlier == 0)


@inlined
def _add_changes(key: int, c: float, shared: Round, ledger: Ledger) -> tuple[int, float]:
    """Add a key's changes into `ledger.sums[0]`. Returns how many, and what to scale them by."""
    count, squares, link = 0, 0.0, np.int64(ledger.latest[key])
    ledger.latest[key] = 0
    while link:
        change = ledger.changes[link - 1]
        ledger.parts[count].row, ledger.parts[count].weight = change.row, change.rate
        squares += change.rate * change.rate * shared.squared_lengths[change.row >> 1]
        count, link = count + 1, np.int64(change.earlier)
    gather(shared.copies, ledger.parts[:count], ledger.sums, 0)
    if count <= c:  # so few cannot overshoot
        return count, 1.0
    return count, merge_scale(squares, _combine(ledger.sums, 1, 1.0, 0.0, ledger.sums, 0), c)


@kernel
def merge_blocks(
    network: Network, shared: Round, ledger: Ledger, c: float, thread: int, threads: int
) -> None:
    """Merge this thread's keys over the blocks: into the output rows, or into one slot a word."""
    keep_loops_rolled()
    counts, words = (0, 0), len(network.words)
    for block in range(len(shared.used)):
        for slot in range(block * shared.capacity, block * shared.capacity + shared.used[block]):
            key = shared.keys[slot]
            if key != _MERGED and _is_mine(key, thread, threads):
                counts = _note(ledger, key, 2 * slot, np.float32(1), counts)
    for i in range(counts[1]):
        soon = np.int64(ledger.touched[min(i + _AHEAD, counts[1] - 1)])
        prefetch_row(shared.copies, ledger.changes[ledger.latest[soon] - 1].row)
        if soon >= words:
            prefetch_row(network.outputs, soon - words)
        key = np.int64(ledger.touched[i])
        count, scale = _add_changes(key, c, shared, ledger)
        if key >= words:
            _combine(network.outputs, key - words, 1.0, scale, ledger.sums, 0)
        elif count > 1:
            row = np.int64(ledger.parts[0].row)
            shared.squared_lengths[row >> 1] = _combine(
                shared.copies, row, 0.0, scale, ledger.sums, 0
            )
            for other in range(1, count):
                shared.keys[ledger.parts[other].row >> 1] = _MERGED


@kernel
def merge_words(
    network: Network, shared: Round, ledger: Ledger, c: float, thread: int, threads: int
) -> None:
    """Merge the words' changes into this thread's input rows."""
    keep_loops_rolled()
    counts, words = (0, 0), len(network.words)
    for block in range(len(shared.used)):
        stop = block * shared.capacity + shared.used[block]
        for slot in range(block * shared.capacity, stop):
            key, soon = shared.keys[slot], shared.keys[min(slot + _AHEAD, stop - 1)]
            if 0 <= soon < words:
                prefetch_four(address_of(network.parts, network.words[soon].start))
            if 0 <= key < words:
                for at in range(network.words[key].start, network.words[key].stop):
                    part = network.parts[at]
                    if _is_mine(np.int64(part.row), thread, threads):
                        counts = _note(ledger, np.int64(part.row), 2 * slot, part.rate, counts)
    for i in range(counts[1]):
        prefetch_row(network.inputs, ledger.touched[min(i + _AHEAD, counts[1] - 1)])
        row = np.int64(ledger.touched[i])
        _, scale = _add_changes(row, c, shared, ledger)
        _combine(network.inputs, row, 1.0, scale, ledger.sums, 0)
