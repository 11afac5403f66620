"""Prefetching what a block's coming centres will need."""

from ..simd.addresses import row_address
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.memory import address_of, claim_row, prefetch, prefetch_row, prefetch_six
from ..simd.prefetch_queue import catch_up, request
from ..simd.rows import TARGETS
from .job import Network
from .plan import Plan, Span, draws_negatives
from .workspace import Task, Workspace

# Words between the request for something and its use: a held vector, a row, and the plan itself.
_HELD_AHEAD, _AHEAD, _PLAN_AHEAD = 4, 14, 24
_TARGETS_AHEAD = 3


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
        request(work.batch.queue, row_address(network.inputs, network.parts[part].row))


@inlined
def look_ahead(task: Task, span: Span, i: int) -> None:
    """Prefetch for a centre soon after i: its targets, and what enters and leaves its window."""
    keep_loops_rolled()
    (network, objective, _, plan, work), (first, last, size) = task, span
    centre = i + _AHEAD
    if centre < last:
        _fetch_plan(plan, centre, objective.window, work)
        new_targets = draws_negatives(objective, centre - first) or len(objective.path_rows) > 0
        for group in range(plan.groups[centre], plan.groups[centre + 1]):
            for lane in range(TARGETS if new_targets else 1):
                request(work.batch.queue, row_address(network.outputs, plan.targets[group, lane]))
            if not new_targets:
                break
    entering, leaving = centre + objective.window, centre - objective.window
    if entering + _AHEAD < size:
        prefetch_six(address_of(network.parts, work.entries[entering + _AHEAD].start))
        earlier = work.earlier[entering - _AHEAD + _HELD_AHEAD]
        if earlier >= 0:
            prefetch_row(address_of(work.held, work.slots[earlier]), network.width)
        if work.earlier[entering] < 0:
            _request_parts(network, work, entering)
    if 0 <= leaving < size and work.releases[leaving] and work.earlier[leaving] >= 0:
        _request_parts(network, work, leaving)
        request(work.batch.queue, address_of(work.held, work.slots[work.earlier[leaving]] + 1))
    catch_up(work.batch.queue)


@inlined
def fetch_targets(network: Network, plan: Plan, i: int, last: int, learn: bool) -> None:
    """For documents, whose inputs are at hand and whose centres are quickly done."""
    if i + _TARGETS_AHEAD < last:
        for lane in range(TARGETS):
            row = row_address(network.outputs, plan.targets[plan.groups[i + _TARGETS_AHEAD], lane])
            if learn:
                claim_row(row, network.output_width)
            else:
                prefetch_row(row, network.output_width)
