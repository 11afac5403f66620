"""Paragraph vectors: the same plans and the same step, with a document's tags among the inputs.

In DBOW the tags alone predict each word. In DM they join its window, as one more context word each.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from .block import predict, train_block
from .compiling import inlined, keep_loops_rolled, kernel
from .epoch import BLOCKS, KEPT, LOSS, NEXT_TURN, PREDICTIONS, STOP
from .memory import claim_row, fetch_add, peek, prefetch_row
from .plan import Epoch, Objective, Plan, Text, draw, plan_block
from .rows import gather, scatter
from .step import MAX_INPUTS, TARGETS
from .workspace import CONTEXT, Network, Workspace


class Documents(NamedTuple):
    """Document i ends at corpus position `ends[i]`, and has `tags[starts[i] : starts[i + 1]]`."""

    vectors: Floats
    ends: Ints
    starts: Ints
    tags: np.ndarray  # of PART, with weights of 1


# Plain integers would each be a type of their own to numba, and compile their callees again.
_CONTEXT, _TAGS = np.int64(CONTEXT), np.int64(2)
FIRST_WORD_SLOT = 4
_AHEAD = 3  # words between a prefetch and its use


@inlined
def _fetch_targets(network: Network, plan: Plan, i: int, last: int, learn: bool) -> None:
    if i + _AHEAD < last:
        for lane in range(TARGETS):
            row = plan.targets[plan.groups[i + _AHEAD], lane]
            if learn:
                claim_row(network.outputs, row)
            else:
                prefetch_row(network.outputs, row)


@inlined
def _bag_of_words(
    network: Network,
    plan: Plan,
    first: int,
    last: int,
    vectors: Floats,
    tags: np.ndarray,
    work: Workspace,
    learn: bool,
) -> float:
    keep_loops_rolled()
    loss = 0.0
    for start in range(0, len(tags), MAX_INPUTS):
        count = min(len(tags) - start, MAX_INPUTS)
        for member in range(count):
            tag = tags[start + member]
            work.members[member], work.gains[member] = tag.row, tag.rate
        for i in range(first, last):
            _fetch_targets(network, plan, i, last, learn)
            loss += predict(network.outputs, plan, i, vectors, count, work, learn)
    return loss


@inlined
def _memory(
    network: Network,
    objective: Objective,
    plan: Plan,
    first: int,
    last: int,
    vectors: Floats,
    tags: np.ndarray,
    work: Workspace,
    learn: bool,
) -> float:
    # A word is composed into a ring of slots while some window may reach it.
    keep_loops_rolled()
    left, end = first, last
    for i in range(first, last):
        left, end = min(left, plan.starts[i]), max(end, plan.stops[i])
    entered, ring = left, 1
    while ring < min(2 * objective.window + 1, end - left):
        ring *= 2
    loss = 0.0
    for i in range(first, last):
        while entered < min(i + objective.window + 1, end):
            slot = FIRST_WORD_SLOT + 2 * (entered & (ring - 1))
            word = network.words[plan.words[entered]]
            gather(network.inputs, network.parts[word.start : word.stop], work.held, slot)
            entered += 1
        _fetch_targets(network, plan, i, last, learn)

        context = work.context[: plan.stops[i] - plan.starts[i]]
        # As in gensim, either the input or its gradient is divided by the number of vectors.
        one, share = np.float32(1), np.float32(1 / max(len(context) - 1 + len(tags), 1))
        weight, work.gains[0] = (share, one) if objective.average_context else (one, share)
        gather(vectors, tags, work.held, _TAGS)
        context[0].row, context[0].weight, context[0].rate = _TAGS, weight, 1
        for member in range(1, len(context)):
            j = plan.starts[i] + member - (plan.starts[i] + member <= i)
            part = context[member]
            part.row, part.weight = FIRST_WORD_SLOT + 2 * (j & (ring - 1)), weight
            part.rate = network.words[plan.words[j]].gain
        gather(work.held, context, work.held, _CONTEXT)
        work.members[0] = _CONTEXT
        loss += predict(network.outputs, plan, i, work.held, 1, work, learn)
        scatter(vectors, tags, work.held, _CONTEXT)
        if learn:
            scatter(work.held, context[1:], work.held, _CONTEXT)
            while left < (entered if i == last - 1 else i + 1 - objective.window):
                slot = FIRST_WORD_SLOT + 2 * (left & (ring - 1))
                word = network.words[plan.words[left]]
                scatter(network.inputs, network.parts[word.start : word.stop], work.held, slot)
                left += 1
    return loss


@inlined
def _train_run(
    network: Network,
    objective: Objective,
    plan: Plan,
    first: int,
    last: int,
    documents: Documents,
    document: int,
    window: int | None,
    work: Workspace,
    learn: bool,
) -> tuple[float, int]:
    """Train words [first, last) of the plan, of one document; without `learn`, its tags alone."""
    vectors = documents.vectors
    tags = documents.tags[documents.starts[document] : documents.starts[document + 1]]
    if window is None:  # DBOW. numba compiles only the branch that a test for None takes.
        loss = _bag_of_words(network, plan, first, last, vectors, tags, work, learn)
        return loss, (last - first) * len(tags)
    loss = _memory(network, objective, plan, first, last, vectors, tags, work, learn)
    return loss, last - first


@inlined
def _document_at(ends: Ints, position: int) -> int:
    low, high = 0, len(ends) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] < position else (low, middle)
    return low


@kernel
def train_documents(
    network: Network,
    objective: Objective,
    text: Text,
    documents: Documents,
    epoch: Epoch,
    last_turn: int,
    window: int | None,
    max_uses: int | None,
    plan: Plan,
    work: Workspace,
    control: Ints,
    tally: Floats,
) -> None:
    """Train blocks until none is left. With `max_uses`, each is also trained as a skip-gram."""
    while not peek(control, STOP):
        turn = fetch_add(control, NEXT_TURN, 1)
        if turn >= last_turn:
            break
        first, last, size = plan_block(text, objective, epoch, turn, plan)
        tally[KEPT] += last - first
        if max_uses is not None:
            loss, count = train_block(
                network, objective, plan, first, last, size, max_uses, None, 0, work
            )
            tally[LOSS] += loss
            tally[PREDICTIONS] += count
        while first < last:
            document, stop = _document_at(documents.ends, plan.positions[first]), first + 1
            while stop < last and plan.positions[stop] < documents.ends[document]:
                stop += 1
            loss, count = _train_run(
                network, objective, plan, first, stop, documents, document, window, work, True
            )
            tally[LOSS] += loss
            tally[PREDICTIONS] += count
            first = stop
        tally[BLOCKS] += 1


@kernel
def infer_documents(
    network: Network,
    objective: Objective,
    text: Text,
    documents: Documents,
    key: np.uint64,
    block_length: int,
    alphas: Floats,
    window: int | None,
    plan: Plan,
    work: Workspace,
    control: Ints,
) -> None:
    """Fit each document's vector, for an epoch at each of `alphas`, and change nothing else.

    A document is planned as a corpus of its own, so its draws do not depend on its neighbours.
    """
    while not peek(control, STOP):
        document = fetch_add(control, NEXT_TURN, 1)
        if document >= len(documents.ends):
            break
        begin = documents.ends[document - 1] + 1 if document else 0
        alone = Text(text.tokens[begin : documents.ends[document] + 1], text.types)
        blocks = (len(alone.tokens) + block_length - 1) // block_length
        for number, alpha in enumerate(alphas):
            epoch = Epoch(
                draw(key, number, 0), block_length, blocks, 1, alpha, 0.0, 0.0, block_length
            )
            for turn in range(blocks):
                if peek(control, STOP):
                    return
                first, last, _ = plan_block(alone, objective, epoch, turn, plan)
                _train_run(
                    network, objective, plan, first, last, documents, document, window, work, False
                )
