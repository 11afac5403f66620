"""Reproducible training: the three phases of a round.

Each of a round's blocks trains private copies of the vectors that it needs, blind to the others.
Their changes are merged by word, and then spread over the rows. A row's changes are always added in
one order, whichever thread adds them, so the number of threads cannot change a bit.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, aligned_zeros
from .block import train_centre
from .compiling import inlined, keep_loops_rolled, kernel
from .epoch import BLOCKS, KEPT, LOSS, PREDICTIONS, STOP
from .lanes import LANES, load, multiply_add, store, total, zeros
from .memory import address_of, claim_row, fetch_add, peek, prefetch_row, prefetch_six
from .merge import merge_scale
from .plan import Epoch, Objective, Plan, Text, plan_block
from .rows import add_row, compose, copy_row
from .step import TARGETS
from .workspace import FIRST_FREE_ROW, Network, Workspace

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
    key's vector; once a word's is trained, it holds the change. A block's first slots are scratch.
    """

    copies: Floats
    keys: Ints  # for each slot
    used: Ints  # for each block: how many slots
    results: Floats  # for each block: loss, predictions and words kept
    capacity: int
    overlap: float  # the `c` of `merge_scale`
    threads: int


class Ledger(NamedTuple):
    """One thread's scratch memory."""

    thread: int
    latest: Ints  # for each key: its latest slot, or 0 between uses
    earlier: Ints  # for each slot: the one before it with the same key, or 0
    touched: Ints  # the keys or words to clear from `latest` or `places`
    composed: Floats  # zeros, then words as the round found them: this thread composes each once
    places: Ints  # for each word: its row of `composed`, or 0
    merged: Floats  # the changes of one key, so far
    moves: np.ndarray  # of _MOVE


def new_round(network: Network, plan: Plan, blocks: int, overlap: float, threads: int) -> Round:
    capacity = FIRST_FREE_ROW + 1 + min(len(plan.words), len(network.words))
    capacity += min(plan.targets.size, len(network.outputs))
    return Round(
        copies=aligned_zeros(blocks * capacity, network.inputs.shape[1]),
        keys=np.full(blocks * capacity, _NO_KEY, np.int64),
        used=np.zeros(blocks, np.int64),
        results=np.zeros((blocks, 3)),
        capacity=capacity,
        overlap=overlap,
        threads=threads,
    )


def new_ledger(network: Network, plan: Plan, shared: Round, thread: int) -> Ledger:
    words = min(len(shared.used) * len(plan.words), len(network.words))
    most_parts = np.sort(network.words["stop"] - network.words["start"])[-words:].sum()
    return Ledger(
        thread=thread,
        latest=np.zeros(len(network.words) + len(network.outputs), np.uint32),
        earlier=np.zeros(len(shared.keys), np.uint32),
        touched=np.zeros(len(shared.keys), np.int64),
        composed=aligned_zeros(1 + words, network.inputs.shape[1]),
        places=np.zeros(len(network.words), np.uint32),
        merged=aligned_zeros(1, network.inputs.shape[1]),
        moves=np.zeros(int(most_parts) + 1, _MOVE),
    )


@inlined
def _slot_for(key: int, keys: Ints, used: int, ledger: Ledger) -> tuple[int, int]:
    """The key's slot in this block, and how many slots there now are."""
    slot = np.int64(ledger.latest[np.uint64(key)])
    keys[used] = key  # it stays only if it is fresh, which saves a branch
    fresh = slot == 0
    ledger.latest[np.uint64(key)] = slot = slot + fresh * used
    return int(slot), used + int(fresh)


@inlined
def _copy_words(network: Network, keys: Ints, held: Floats, ledger: Ledger, composed: int) -> int:
    """Returns how many words this thread has now composed in the round."""
    keep_loops_rolled()
    for slot in range(FIRST_FREE_ROW, len(keys)):
        later = keys[min(slot + _AHEAD, len(keys) - 1)]
        prefetch_six(address_of(network.parts, network.words[later].start))
        soon = keys[min(slot + 1, len(keys) - 1)]
        if not ledger.places[soon]:
            for part in range(network.words[soon].start, network.words[soon].stop):
                prefetch_row(network.inputs, network.parts[part].row)
        word = keys[slot]
        if ledger.places[word]:
            copy_row(ledger.composed, ledger.places[word], held, slot)
        else:
            ledger.touched[composed] = word
            composed += 1
            ledger.places[word] = composed
            parts = network.parts[network.words[word].start : network.words[word].stop]
            compose(network.inputs, parts, held, slot, ledger.composed, composed)
    return composed


@inlined
def _train_blocks(
    network: Network,
    objective: Objective,
    text: Text,
    epoch: Epoch,
    turn: int,
    plan: Plan,
    work: Workspace,
    shared: Round,
    ledger: Ledger,
    control: Ints,
) -> None:
    """Take the round's next block and train it on copies, until none is left.

    A fixed share of the blocks would make every thread wait for the slowest core.
    """
    keep_loops_rolled()
    words, composed = len(network.words), 0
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

        used = FIRST_FREE_ROW
        for i in range(size):
            work.entries[i] = network.words[plan.words[i]]
            work.slots[i], used = _slot_for(np.int64(plan.words[i]), keys, used, ledger)
        first_output = used
        for group in range(plan.groups[last] if last > first else 0):
            for lane in range(TARGETS):
                key = words + plan.targets[group, lane]
                plan.targets[group, lane], used = _slot_for(key, keys, used, ledger)

        composed = _copy_words(network, keys[:first_output], held, ledger, composed)
        for slot in range(first_output, used):
            prefetch_row(network.outputs, keys[min(slot + _AHEAD, used - 1)] - words)
            copy_row(network.outputs, keys[slot] - words, held, slot)

        loss, predictions = 0.0, 0
        for i in range(first, last):
            cost, count = train_centre(
                objective.skip_gram, objective.average_context, held, held, plan, i, work
            )
            loss, predictions = loss + cost, predictions + count

        for slot in range(FIRST_FREE_ROW, used):
            ledger.latest[keys[slot]] = 0
        for slot in range(FIRST_FREE_ROW, first_output):
            add_row(-_ONE, ledger.composed, np.int64(ledger.places[keys[slot]]), held, slot)
        shared.used[block] = used
        shared.results[block, 0], shared.results[block, 1] = loss, predictions
        shared.results[block, 2] = last - first
    for i in range(composed):
        ledger.places[ledger.touched[i]] = 0


@inlined
def _is_mine(row: int, shared: Round, ledger: Ledger) -> bool:
    # Eight rows are a whole number of cache lines, so no line is written by two threads.
    scattered = np.uint64(np.uint32((row >> 3) * 0x9E3779B1))
    return bool(np.int64(scattered * np.uint64(shared.threads) >> np.uint64(32)) == ledger.thread)


@inlined
def _merge(latest: int, origin: Floats, into: Floats, shared: Round, ledger: Ledger) -> None:
    """Merge what a key's slots differ by from `origin`, add it, and retire all but the latest."""
    copies, width = shared.copies, shared.copies.shape[1]
    apart = together = zeros()
    for at in range(0, width, LANES):
        change = load(copies, latest, at) - load(origin, 0, at)
        store(ledger.merged, 0, at, change)
        apart = multiply_add(change, change, apart)
    slot = ledger.earlier[latest]
    while slot:
        together = alone = zeros()
        for at in range(0, width, LANES):
            change = load(copies, slot, at) - load(origin, 0, at)
            so_far = load(ledger.merged, 0, at) + change
            store(ledger.merged, 0, at, so_far)
            alone = multiply_add(change, change, alone)
            together = multiply_add(so_far, so_far, together)
        apart = apart + alone
        shared.keys[slot], slot = _NO_KEY, ledger.earlier[slot]
    scale = merge_scale(total(apart), total(together), shared.overlap)
    for at in range(0, width, LANES):
        store(into, 0, at, multiply_add(scale, load(ledger.merged, 0, at), load(origin, 0, at)))


@inlined
def _merge_blocks(network: Network, shared: Round, ledger: Ledger) -> None:
    """Merge this thread's keys over the blocks: into the output rows, or into one slot a word."""
    keep_loops_rolled()
    count, words = 0, len(network.words)
    for block in range(len(shared.used)):
        base = block * shared.capacity
        for slot in range(base + FIRST_FREE_ROW, base + shared.used[block]):
            key = shared.keys[slot]
            if key != _NO_KEY and _is_mine(key - words, shared, ledger):
                ledger.earlier[slot], ledger.touched[count] = ledger.latest[key], key
                count += ledger.latest[key] == 0
                ledger.latest[key] = slot
    for i in range(count):
        soon = ledger.touched[min(i + _AHEAD, count - 1)]
        slot = ledger.latest[soon]
        if soon >= words:
            claim_row(network.outputs, soon - words)
        if soon >= words or ledger.earlier[slot]:
            while slot:
                prefetch_row(shared.copies, slot)
                slot = ledger.earlier[slot]
        key = ledger.touched[i]
        latest = np.int64(ledger.latest[key])
        ledger.latest[key] = 0
        if ledger.earlier[latest]:
            origin, into = ledger.composed[:1], shared.copies[latest:]
            if key >= words:
                origin = into = network.outputs[key - words :]
            _merge(latest, origin, into, shared, ledger)
        elif key >= words:
            copy_row(shared.copies, latest, network.outputs, key - words)


@inlined
def _spread_words(network: Network, shared: Round, ledger: Ledger) -> None:
    """Add the words' merged changes to this thread's input rows."""
    keep_loops_rolled()
    words, moves, count = len(network.words), ledger.moves, 0
    for block in range(len(shared.used)):
        stop = block * shared.capacity + shared.used[block]
        for slot in range(block * shared.capacity + FIRST_FREE_ROW, stop):
            word, soon = shared.keys[slot], shared.keys[min(slot + _AHEAD, stop - 1)]
            if 0 <= soon < words:
                prefetch_six(address_of(network.parts, network.words[soon].start))
            if 0 <= word < words:
                for at in range(network.words[word].start, network.words[word].stop):
                    part, move = network.parts[at], moves[count]
                    move.row, move.slot, move.rate = part.row, slot, part.rate
                    count += _is_mine(np.int64(part.row), shared, ledger)
    for i in range(count):
        move, soon = moves[i], moves[min(i + _AHEAD, count - 1)]
        claim_row(network.inputs, soon.row)
        if soon.slot != moves[min(i + _AHEAD, count) - 1].slot:
            prefetch_row(shared.copies, soon.slot)
        add_row(move.rate, shared.copies, np.int64(move.slot), network.inputs, np.int64(move.row))


@kernel
def run_rounds(
    network: Network,
    objective: Objective,
    text: Text,
    epoch: Epoch,
    first_turn: int,
    phase: int,
    phases: int,
    plan: Plan,
    work: Workspace,
    shared: Round,
    ledger: Ledger,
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
            _train_blocks(
                network, objective, text, epoch, turn, plan, work, shared, ledger, control
            )
        elif phase % PHASES == 1:
            _merge_blocks(network, shared, ledger)
        else:
            _spread_words(network, shared, ledger)
            for block in range(0 if ledger.thread else min(len(shared.used), epoch.blocks - turn)):
                tally[LOSS] += shared.results[block, 0]
                tally[PREDICTIONS] += shared.results[block, 1]
                tally[KEPT] += shared.results[block, 2]
                tally[BLOCKS] += 1
        fetch_add(control, _PHASES_DONE, 1)
        phase += 1
    return phase
