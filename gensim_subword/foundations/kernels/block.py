"""Training one planned block.

Composing a word reads some twenty rows, and that traffic is what makes FastText slow. So a word's
vector is *held*: composed when the word enters a window, trained as one vector for several of the
word's occurrences, and only then is its change spread over the rows.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Bools, Floats, Ints, aligned_zeros
from .compiling import inlined, keep_loops_rolled
from .lanes import SCORE_LANES, total, zero_scores
from .memory import CACHE_LINE, address_of, prefetch, prefetch_four, prefetch_row
from .pacing import catch_up, fetch_next, new_queue, request
from .plan import Objective, Plan, draws_negatives
from .rows import PART, gather, scatter
from .step import MAX_INPUTS, TARGETS, step

# A word is `parts[start:stop]`. A gradient moves its vector by `gain` times itself, and `mass` is
# its share in a CBOW context.
WORD = np.dtype(
    [("start", np.uint32), ("stop", np.uint32), ("gain", np.float32), ("mass", np.float32)]
)


class Network(NamedTuple):
    """The weights, and how words are made of input rows."""

    inputs: Floats
    outputs: Floats
    words: np.ndarray  # of WORD
    parts: np.ndarray  # of PART


class Workspace(NamedTuple):
    """One thread's scratch memory."""

    held: Floats
    free_slots: Ints
    slots: Ints  # for each word of the plan, like the next six
    entries: np.ndarray  # of WORD
    earlier: Ints  # the occurrence whose slot it takes over, or -1
    uses: Ints
    releases: Bools
    needed_from: Ints  # no later window starts before this
    context: np.ndarray  # of PART: a CBOW window
    last_seen: Ints  # for each word of the vocabulary
    members: Ints  # the inputs of one step
    gains: Floats
    errors: Floats
    queue: Ints  # of rows to prefetch


# Words between the request for something and its use: a held vector, a row, and the plan itself.
_HELD_AHEAD, _AHEAD, _PLAN_AHEAD = 3, 10, 20
_CONTEXT = 0  # the slot in which CBOW averages a window
FIRST_FREE_ROW = 2


def new_workspace(plan: Plan, words: int, width: int, extra_slots: int = 0) -> Workspace:
    size = len(plan.words)
    return Workspace(
        held=aligned_zeros(2 * (size + 1 + extra_slots), width),
        free_slots=np.zeros(size, np.uint32),
        slots=np.zeros(size, np.uint32),
        entries=np.zeros(size, WORD),
        earlier=np.zeros(size, np.int32),
        uses=np.zeros(size, np.int32),
        releases=np.zeros(size, np.bool_),
        needed_from=np.zeros(size, np.int32),
        context=np.zeros(size, PART),
        last_seen=np.zeros(words, np.uint32),
        # Longer than needed, so that two threads' arrays never share a cache line.
        members=np.zeros(MAX_INPUTS + CACHE_LINE, np.uint32),
        gains=np.zeros(MAX_INPUTS + CACHE_LINE, np.float32),
        errors=aligned_zeros(MAX_INPUTS, SCORE_LANES),
        queue=new_queue(width),
    )


@inlined
def _link_occurrences(plan: Plan, size: int, max_uses: int, work: Workspace) -> None:
    keep_loops_rolled()
    for i in range(size):
        word = plan.words[i]
        before: int = min(i, np.int64(work.last_seen[word]))  # type: ignore[assignment]
        # `before` may be left from another block, and then it points at some other word.
        shares = (before < i) & (plan.words[before] == word) & (work.uses[before] < max_uses)
        work.earlier[i] = before if shares else -1
        work.uses[i] = 1 + shares * work.uses[before]
        work.releases[before] &= not shares
        work.releases[i] = True
        work.last_seen[word] = i


@inlined
def _fetch_plan(plan: Plan, centre: int, window: int, work: Workspace) -> None:
    """A long plan has left the cache by its use, and the CPU does not see these reads coming."""
    group, i = plan.groups[centre] + _PLAN_AHEAD, centre + window + _PLAN_AHEAD
    prefetch(address_of(plan.targets, group))
    prefetch(address_of(plan.labels, group))
    prefetch(address_of(work.entries, i))
    if centre & 15 == 0:  # sixteen of these fit a cache line
        i += 16
        prefetch(address_of(plan.groups, i))
        prefetch(address_of(plan.words, i))
        prefetch(address_of(plan.starts, i))
        prefetch(address_of(plan.stops, i))
        prefetch(address_of(plan.alphas, i))
        prefetch(address_of(work.slots, i))
        prefetch(address_of(work.earlier, i))
        prefetch(address_of(work.releases, i))
        prefetch(address_of(work.needed_from, i))


@inlined
def _request_parts(network: Network, work: Workspace, i: int) -> None:
    for part in range(work.entries[i].start, work.entries[i].stop):
        request(work.queue, network.inputs, network.parts[part].row)


@inlined
def _look_ahead(
    network: Network,
    objective: Objective,
    plan: Plan,
    centre: int,
    span: tuple[int, int, int],
    work: Workspace,
) -> None:
    """Prefetch a coming centre's targets, and the words that enter and leave its window."""
    keep_loops_rolled()
    first, last, size = span
    if centre < last:
        _fetch_plan(plan, centre, objective.window, work)
        if draws_negatives(objective, centre - first) or len(objective.path_rows):
            for group in range(plan.groups[centre], plan.groups[centre + 1]):
                for lane in range(TARGETS):
                    if plan.targets[group, lane] < len(network.outputs):
                        request(work.queue, network.outputs, plan.targets[group, lane])
        else:
            request(work.queue, network.outputs, plan.words[centre])
    entering, leaving = centre + objective.window, centre - objective.window
    if entering + _AHEAD < size:
        prefetch_four(address_of(network.parts, work.entries[entering + _AHEAD].start))
        earlier = work.earlier[entering - _AHEAD + _HELD_AHEAD]
        if earlier >= 0:
            prefetch_row(work.held, work.slots[earlier])
        if work.earlier[entering] < 0:
            _request_parts(network, work, entering)
    if 0 <= leaving < size and work.releases[leaving] and work.earlier[leaving] >= 0:
        _request_parts(network, work, leaving)
    catch_up(work.queue)


@inlined
def predict(
    outputs: Floats, plan: Plan, i: int, inputs: Floats, count: int, work: Workspace, learn: bool
) -> float:
    """Train the members, rows of `inputs`, to predict word i; with `learn`, its targets too."""
    keep_loops_rolled()
    losses = zero_scores()
    for group in range(plan.groups[i], plan.groups[i + 1]):
        losses = losses + step(
            inputs, work.members, work.gains, count, outputs,
            plan.targets, plan.labels, group, plan.alphas[i], work.errors, work.queue, learn,
        )  # fmt: skip
    return total(losses)


@inlined
def _skip_gram(held: Floats, outputs: Floats, plan: Plan, i: int, work: Workspace) -> float:
    keep_loops_rolled()
    loss = 0.0
    start, stop = plan.starts[i], plan.stops[i] - 1
    while start < stop:
        count = min(stop - start, MAX_INPUTS)
        for member in range(count):
            j = np.uint64(start + member + (start + member >= i))
            work.members[member], work.gains[member] = work.slots[j], work.entries[j].gain
        loss += predict(outputs, plan, i, held, count, work, True)
        start += count
    return loss


@inlined
def _cbow(
    held: Floats, outputs: Floats, plan: Plan, i: int, average: bool, work: Workspace
) -> float:
    keep_loops_rolled()
    context = work.context[: plan.stops[i] - plan.starts[i] - 1]
    mass = np.float32(0)
    for member in range(len(context)):
        j = np.uint64(plan.starts[i] + member + (plan.starts[i] + member >= i))
        part, entry = context[member], work.entries[j]
        part.row, part.weight, part.rate = work.slots[j], entry.mass, entry.gain
        mass += entry.mass
    # As in gensim, either the input or its gradient is divided by the number of rows.
    one = np.float32(1)
    input_share, gradient_share = (one / mass, one) if average else (one, one / mass)
    for part in context:
        part.weight *= input_share

    fetch_next(work.queue)
    gather(held, context, held, _CONTEXT)
    work.members[0], work.gains[0] = _CONTEXT, gradient_share
    loss = predict(outputs, plan, i, held, 1, work, True)
    fetch_next(work.queue)
    scatter(held, context, held, _CONTEXT)
    return loss


@inlined
def train_centre(
    skip_gram: bool | None,
    average: bool,
    held: Floats,
    outputs: Floats,
    plan: Plan,
    i: int,
    work: Workspace,
) -> tuple[float, int]:
    """Train word i against its window, which is held. Returns the loss and the predictions."""
    keep_loops_rolled()
    context = int(np.int64(plan.stops[i] - plan.starts[i] - 1))
    if skip_gram is None:
        return (_cbow(held, outputs, plan, i, average, work), 1) if context else (0.0, 0)
    return _skip_gram(held, outputs, plan, i, work), context


@inlined
def train_block(
    network: Network,
    objective: Objective,
    plan: Plan,
    first: int,
    last: int,
    size: int,
    max_uses: int,
    first_slot: int,
    work: Workspace,
) -> tuple[float, int]:
    """Train words [first, last) of the plan. Return their loss and the number of predictions.

    Words are held in the slots from row `first_slot` on.
    """
    keep_loops_rolled()
    for i in range(size):
        work.entries[i] = network.words[plan.words[i]]
    _link_occurrences(plan, size, max_uses, work)
    needed_from = size
    for i in range(last - 1, first - 1, -1):
        work.needed_from[i] = needed_from
        needed_from = min(needed_from, plan.starts[i])

    loss, predictions = 0.0, 0
    entered = left = free = 0
    unused_slot = first_slot
    for i in range(first, last):
        while entered < max(plan.stops[i], work.needed_from[i]):
            if work.earlier[entered] >= 0:
                work.slots[entered] = work.slots[work.earlier[entered]]
            else:
                if free:
                    free -= 1
                    work.slots[entered] = work.free_slots[free]
                else:
                    work.slots[entered] = unused_slot
                    unused_slot += 2
                parts = network.parts[work.entries[entered].start : work.entries[entered].stop]
                gather(network.inputs, parts, work.held, np.int64(work.slots[entered]))
                fetch_next(work.queue)
            entered += 1

        _look_ahead(network, objective, plan, i + _AHEAD, (first, last, size), work)
        cost, count = train_centre(
            objective.skip_gram,
            objective.average_context,
            work.held,
            network.outputs,
            plan,
            i,
            work,
        )
        loss, predictions = loss + cost, predictions + count

        fetch_next(work.queue)
        while left < work.needed_from[i]:
            if work.releases[left]:
                parts = network.parts[work.entries[left].start : work.entries[left].stop]
                scatter(network.inputs, parts, work.held, np.int64(work.slots[left]))
                fetch_next(work.queue)
                work.free_slots[free] = work.slots[left]
                free += 1
            left += 1
    return loss, predictions
