"""Training one planned block.

Composing a word reads some twenty rows, and that traffic is what makes FastText slow. So a word's
vector is *held*: composed when the word enters a window, trained as one vector for several of the
word's occurrences, and only then is its change spread over the rows.
"""

import numpy as np

from ..arrays import Floats
from .compiling import inlined, keep_loops_rolled
from .copies import Copies, merge_due
from .lanes import total, zero_scores
from .lookahead import look_ahead
from .pacing import fetch_next
from .plan import Objective, Plan
from .rows import gather, scatter
from .step import MAX_INPUTS, step
from .workspace import CONTEXT, FIRST_FREE_ROW, Network, Workspace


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
    gather(held, context, held, CONTEXT)
    work.members[0], work.gains[0] = CONTEXT, gradient_share
    loss = predict(outputs, plan, i, held, 1, work, True)
    fetch_next(work.queue)
    scatter(held, context, held, CONTEXT)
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
    copies: Copies | None,
    trained: int,
    work: Workspace,
) -> tuple[float, int]:
    """Train words [first, last) of the plan. Return their loss and the number of predictions.

    A worker with `copies` has `trained` centres behind it since it took them.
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
    unused_slot = FIRST_FREE_ROW if copies is None else FIRST_FREE_ROW + len(copies.each)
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

        look_ahead(network, objective, plan, i, (first, last, size), work)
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
        if copies is not None:
            merge_due(network, copies, trained + i - first, work)
    return loss, predictions
