"""Training one planned block.

Composing a word reads some twenty rows, and that traffic is what makes FastText slow. So a word's
vector is *held*: composed when the word enters a window, trained as one vector for several of the
word's occurrences, and only then is its change spread over the rows.
"""

import numpy as np

from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.prefetch_queue import fetch_next
from .lookahead import look_ahead
from .modes import train_centre
from .plan import Plan, Span
from .workspace import FIRST_FREE_SLOT, Task, Workspace, hold, write_back


@inlined
def _link_occurrences(plan: Plan, size: int, max_uses: int, span: int, work: Workspace) -> None:
    """Past `max_uses` too if they can meet in a window, where two vectors would mend one error."""
    keep_loops_rolled()
    for i in range(size):
        word = plan.words[i]
        before: int = min(i, np.int64(work.last_seen[word]))  # type: ignore[assignment]
        has_room = (work.uses[before] < max_uses) | (i - before <= span)
        # `before` may be left from another block, and then it points at some other word.
        shares = (before < i) & (plan.words[before] == word) & has_room
        work.earlier[i] = before if shares else -1
        work.uses[i] = 1 + shares * work.uses[before]
        work.releases[before] &= not shares
        work.releases[i] = True
        work.last_seen[word] = i


@inlined
def train_block(task: Task, span: Span, max_uses: int) -> tuple[float, int]:
    """Train the planned words. Return their loss and the number of predictions."""
    (network, objective, _, plan, work), (first, last, size) = task, span
    keep_loops_rolled()
    for i in range(size):
        work.entries[i] = network.words[plan.words[i]]
    _link_occurrences(plan, size, max_uses, objective.span, work)
    needed_from = size
    for i in range(last - 1, first - 1, -1):
        work.needed_from[i] = needed_from
        needed_from = min(needed_from, plan.starts[i])

    loss, predictions = 0.0, 0
    entered = left = free = 0
    unused_slot = FIRST_FREE_SLOT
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
                hold(network.inputs, parts, network.width, work.held, np.int64(work.slots[entered]))
                fetch_next(work.batch.queue)
            entered += 1

        look_ahead(task, span, i)
        cost, count = train_centre(
            objective.skip_gram, objective.cbow, task, work.held, network.outputs, i
        )
        loss, predictions = loss + cost, predictions + count

        fetch_next(work.batch.queue)
        while left < work.needed_from[i]:
            if work.releases[left]:
                parts = network.parts[work.entries[left].start : work.entries[left].stop]
                write_back(
                    network.inputs, parts, network.width, work.held, np.int64(work.slots[left])
                )
                fetch_next(work.batch.queue)
                work.free_slots[free] = work.slots[left]
                free += 1
            left += 1
    return loss, predictions
