"""Reproducible training: the three phases of a round.

Each of a round's blocks trains private copies of the vectors that it needs, blind to the others.
Their changes are merged by word, and then spread over the rows. A row's changes are always added in
one order, whichever thread adds them, so the number of threads cannot change a bit.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import row_address
from ..simd.compiling import inlined, keep_loops_rolled, kernel
from ..simd.lanes import padded_zeros
from ..simd.memory import address_of, claim_row, fetch_add, peek, prefetch_row, prefetch_six
from ..simd.rows import TARGETS, add_row, copy_row, gather
from .backend import BLOCKS, KEPT, LOSS, PREDICTIONS, STOP
from .job import Network
from .merge import merge
from .modes import train_centre
from .plan import Plan, plan_block
from .schedule import Epoch, Schedule
from .tuning import BLOCKS_A_ROUND
from .workspace import FIRST_FREE_SLOT, Task

PHASES = 3
# Cells of `control`, each on its own cache line: sums over the threads.
_PHASES_DONE, _TICKETS = 16, 24
# Looks at `_PHASES_DONE`, for each position of a block, before a thread gives up its core. It is
# about as long as the block takes.
_PATIENCE = 1000
_AHEAD = 12  # rows between a prefetch and its use
_NO_KEY = -1  # of a slot that has been merged into another
_ONE = np.float32(1)

# Input row `row` moves by `rate` times the change in `slot`.
_MOVE = np.dtype([("row", np.uint32), ("slot", np.uint32), ("rate", np.float32)])


class Round(NamedTuple):
    """What all threads share. Block b has the slots from `b * capacity`.

    A *key* is a word, or the number of words plus an output row. A slot holds a block's copy of a
    key's vector; once it is trained, it holds the change. A block's first slots are scratch.
    """

    copies: Floats
    keys: Ints  # for each slot
    uses: Ints  # for each slot: how often its block met it
    used: Ints  # for each block: how many slots
    results: Floats  # for each block: loss, predictions and words kept
    capacity: int
    overlap: float  # of `merge_scale`, for rows that their blocks have settled
    settling: float  # the uses in which a block settles a row
    threads: int


class Scratch(NamedTuple):
    """One thread's scratch memory."""

    thread: int
    latest: Ints  # for each key: its latest slot, or 0 between uses
    earlier: Ints  # for each slot: the one before it with the same key, or 0
    touched: Ints  # the keys or words to clear from `latest` or `places`
    composed: Floats  # from row 1, words as the round found them: this thread composes each once
    places: Ints  # for each word: its row of `composed`, or 0
    moves: np.ndarray  # of _MOVE


def new_round(network: Network, plan: Plan, schedule: Schedule, threads: int) -> Round:
    blocks, capacity = (
        BLOCKS_A_ROUND,
        FIRST_FREE_SLOT + 1 + min(len(plan.words), len(network.words)),
    )
    capacity += min(plan.targets.size, sum(map(len, network.outputs)))
    return Round(
        copies=padded_zeros(blocks * capacity, network.width),
        keys=np.full(blocks * capacity, _NO_KEY, np.int64),
        uses=np.zeros(blocks * capacity, np.uint32),
        used=np.zeros(blocks, np.int64),
        results=np.zeros((blocks, 3)),
        capacity=capacity,
        overlap=schedule.overlap,
        settling=schedule.settling,
        threads=threads,
    )


def new_scratch(network: Network, plan: Plan, shared: Round, thread: int) -> Scratch:
    words = min(len(shared.used) * len(plan.words), len(network.words))
    most_parts = np.sort(network.words["stop"] - network.words["start"])[-words:].sum()
    return Scratch(
        thread=thread,
        latest=np.zeros(len(network.words) + sum(map(len, network.outputs)), np.uint32),
        earlier=np.zeros(len(shared.keys), np.uint32),
        touched=np.zeros(len(shared.keys), np.int64),
        composed=padded_zeros(1 + words, network.width),
        places=np.zeros(len(network.words), np.uint32),
        moves=np.zeros(int(most_parts) + 1, _MOVE),
    )


@inlined
def _slot_for(
    key: int, keys: Ints, uses: Ints, used: int, scratch: Scratch, times: int
) -> tuple[int, int]:
    """The key's slot in this block, and how many slots there now are."""
    slot = np.int64(scratch.latest[np.uint64(key)])
    keys[used], uses[used] = key, 0  # they stay only if it is fresh, which saves a branch
    fresh = slot == 0
    scratch.latest[np.uint64(key)] = slot = slot + fresh * used
    uses[np.uint64(slot)] += times
    return int(slot), used + int(fresh)


@inlined
def _copy_words(network: Network, keys: Ints, held: Floats, scratch: Scratch, composed: int) -> int:
    """Returns how many words this thread has now composed in the round."""
    keep_loops_rolled()
    for slot in range(FIRST_FREE_SLOT, len(keys)):
        later = keys[min(slot + _AHEAD, len(keys) - 1)]
        prefetch_six(address_of(network.parts, network.words[later].start))
        soon = keys[min(slot + 1, len(keys) - 1)]
        if not scratch.places[soon]:
            for part in range(network.words[soon].start, network.words[soon].stop):
                prefetch_row(row_address(network.inputs, network.parts[part].row), network.width)
        word, copy = keys[slot], row_address(held, slot)
        if scratch.places[word]:
            copy_row(row_address(scratch.composed, scratch.places[word]), copy, held.shape[1])
        else:
            scratch.touched[composed] = word
            composed += 1
            scratch.places[word] = composed
            parts = network.parts[network.words[word].start : network.words[word].stop]
            gather(
                network.inputs, parts, network.width, copy, row_address(scratch.composed, composed)
            )
    return composed


@inlined
def _train_blocks(
    task: Task, epoch: Epoch, turn: int, shared: Round, scratch: Scratch, control: Ints
) -> None:
    """Take the round's next block and train it on copies, until none is left.

    A fixed share of the blocks would make every thread wait for the slowest core.
    """
    keep_loops_rolled()
    network, objective, text, plan, work = task
    words, width, composed = len(network.words), network.width, 0
    tickets = len(shared.used) + shared.threads  # a round's: each thread's last one is a blank
    while True:
        block = fetch_add(control, _TICKETS, 1) % tickets
        if block >= len(shared.used):
            break
        first, last, size = 0, 0, 0
        if turn + block < epoch.blocks:
            first, last, size = plan_block(text, objective, epoch, turn + block, plan)
        base = block * shared.capacity
        keys, held = shared.keys[base : base + shared.capacity], shared.copies[base:]

        used, uses = FIRST_FREE_SLOT, shared.uses[base:]
        for i in range(size):
            work.entries[i] = network.words[plan.words[i]]
            work.slots[i], used = _slot_for(
                np.int64(plan.words[i]), keys, uses, used, scratch, np.int64(1)
            )
        first_output = used
        for group in range(plan.groups[last] if last > first else 0):
            for lane in range(TARGETS):
                key, real = (
                    words + plan.targets[group, lane],
                    np.int64(plan.labels[group, lane] != 0),
                )
                plan.targets[group, lane], used = _slot_for(key, keys, uses, used, scratch, real)

        composed = _copy_words(network, keys[:first_output], held, scratch, composed)
        for slot in range(first_output, used):
            soon = keys[min(slot + _AHEAD, used - 1)] - words
            prefetch_row(row_address(network.outputs, soon), width)
            copy_row(
                row_address(network.outputs, keys[slot] - words), row_address(held, slot), width
            )

        loss, predictions = 0.0, 0
        for i in range(first, last):
            cost, count = train_centre(objective.skip_gram, objective.cbow, task, held, held, i)
            loss, predictions = loss + cost, predictions + count

        for slot in range(FIRST_FREE_SLOT, used):
            scratch.latest[keys[slot]] = 0
            if slot < first_output:
                origin = row_address(scratch.composed, scratch.places[keys[slot]])
            else:
                origin = row_address(network.outputs, keys[slot] - words)
            add_row(-_ONE, origin, row_address(held, slot), width)
        shared.used[block] = used
        shared.results[block, 0], shared.results[block, 1] = loss, predictions
        shared.results[block, 2] = last - first
    for i in range(composed):
        scratch.places[scratch.touched[i]] = 0


@inlined
def _is_mine(row: int, shared: Round, scratch: Scratch) -> bool:
    # Rows are dealt in runs, so that few cache lines are written by two threads.
    scattered = np.uint64(np.uint32((row >> 3) * 0x9E3779B1))
    return bool(np.int64(scattered * np.uint64(shared.threads) >> np.uint64(32)) == scratch.thread)


@inlined
def _overlap(shared: Round, scratch: Scratch, slot: int) -> float:
    """Blocks that have mended only a part of a row's error can add up to that much more."""
    blocks = uses = 0
    while slot:
        blocks, uses = blocks + (shared.uses[slot] > 0), uses + shared.uses[slot]
        slot = scratch.earlier[slot]
    return shared.overlap * max(shared.settling * blocks / max(uses, 1), 1.0)


@inlined
def _merge_blocks(network: Network, shared: Round, scratch: Scratch) -> None:
    """Merge this thread's keys over the blocks: into the output rows, or into one slot a word."""
    keep_loops_rolled()
    count, words = 0, len(network.words)
    for block in range(len(shared.used)):
        base = block * shared.capacity
        for slot in range(base + FIRST_FREE_SLOT, base + shared.used[block]):
            key = shared.keys[slot]
            if key != _NO_KEY and _is_mine(key - words, shared, scratch):
                scratch.earlier[slot], scratch.touched[count] = scratch.latest[key], key
                count += scratch.latest[key] == 0
                if scratch.latest[key]:
                    shared.keys[scratch.latest[key]] = _NO_KEY
                scratch.latest[key] = slot
    for i in range(count):
        soon = scratch.touched[min(i + _AHEAD, count - 1)]
        slot = scratch.latest[soon]
        if soon >= words:
            claim_row(row_address(network.outputs, soon - words), network.width)
        if soon >= words or scratch.earlier[slot]:
            while slot:
                prefetch_row(row_address(shared.copies, slot), network.width)
                slot = scratch.earlier[slot]
        key = scratch.touched[i]
        latest = np.int64(scratch.latest[key])
        scratch.latest[key] = 0
        if scratch.earlier[latest]:
            merge(shared.copies, scratch.earlier, latest, _overlap(shared, scratch, latest))
        if key >= words:
            row = row_address(network.outputs, key - words)
            add_row(_ONE, row_address(shared.copies, latest), row, network.width)


@inlined
def _spread_words(network: Network, shared: Round, scratch: Scratch) -> None:
    """Add the words' merged changes to this thread's input rows."""
    keep_loops_rolled()
    words, moves, count = len(network.words), scratch.moves, 0
    for block in range(len(shared.used)):
        stop = block * shared.capacity + shared.used[block]
        for slot in range(block * shared.capacity + FIRST_FREE_SLOT, stop):
            word, soon = shared.keys[slot], shared.keys[min(slot + _AHEAD, stop - 1)]
            if 0 <= soon < words:
                prefetch_six(address_of(network.parts, network.words[soon].start))
            if 0 <= word < words:
                for at in range(network.words[word].start, network.words[word].stop):
                    part, move = network.parts[at], moves[count]
                    move.row, move.slot, move.rate = part.row, slot, part.rate
                    count += _is_mine(np.int64(part.row), shared, scratch)
    for i in range(count):
        move, soon = moves[i], moves[min(i + _AHEAD, count - 1)]
        claim_row(row_address(network.inputs, soon.row), network.width)
        if soon.slot != moves[min(i + _AHEAD, count) - 1].slot:
            prefetch_row(row_address(shared.copies, soon.slot), network.width)
        change = row_address(shared.copies, move.slot)
        add_row(move.rate, change, row_address(network.inputs, move.row), network.width)


@kernel
def run_rounds(
    task: Task,
    scratch: Scratch,
    shared: Round,
    epoch: Epoch,
    first_turn: int,
    phase: int,
    phases: int,
    control: Ints,
    tally: Floats,
) -> int:
    """Do this thread's share of phases [phase, phases), each once all have done the one before.

    Returns the next phase, which is short of `phases` if the others kept it waiting.
    """
    keep_loops_rolled()
    while phase < phases and not peek(control, STOP):
        patience = _PATIENCE * epoch.block_length
        while peek(control, _PHASES_DONE) < phase * shared.threads:
            patience -= 1
            if not patience:
                return phase
        turn = first_turn + phase // PHASES * len(shared.used)
        if phase % PHASES == 0:
            _train_blocks(task, epoch, turn, shared, scratch, control)
        elif phase % PHASES == 1:
            _merge_blocks(task.network, shared, scratch)
        else:
            _spread_words(task.network, shared, scratch)
            for block in range(0 if scratch.thread else min(len(shared.used), epoch.blocks - turn)):
                tally[LOSS] += shared.results[block, 0]
                tally[PREDICTIONS] += shared.results[block, 1]
                tally[KEPT] += shared.results[block, 2]
                tally[BLOCKS] += 1
        fetch_add(control, _PHASES_DONE, 1)
        phase += 1
    return phase
