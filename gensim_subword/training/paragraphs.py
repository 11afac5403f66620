"""Paragraph vectors: the same plans and the same update, with a document's tags among the inputs.

In DBOW the tags alone predict each word. In DM they join its window, as one more context word each.
The window's vectors are then averaged, summed or, with `dm_concat`, laid end to end.
"""

import numpy as np

from ..arrays import Floats, Ints
from ..simd.addresses import row_address
from ..simd.compiling import inlined, keep_loops_rolled, kernel
from ..simd.memory import fetch_add, peek
from .backend import NEXT_TURN, STOP
from .concatenation import train_concatenated
from .job import Documents, Job, Objective, Padding, Text
from .lookahead import fetch_targets
from .modes import predict
from .plan import Span, draw, plan_block
from .schedule import Epoch
from .tuning import MINIBATCH, REUSE
from .workspace import CONTEXT, FIRST_FREE_SLOT, TAGS, Task, hold, write_back


@inlined
def _bag_of_words(
    task: Task, first: int, last: int, vectors: Floats, tags: np.ndarray, learn: bool
) -> float:
    network, _, _, plan, work = task
    keep_loops_rolled()
    loss, batch, tag = 0.0, work.batch, work.context[:1]
    tag[0].weight = tag[0].rate = 1  # a held tag moves at its own rate already
    for start in range(0, len(tags), MINIBATCH):
        size = min(len(tags) - start, MINIBATCH)
        for k in range(size):
            batch.inputs[k] = row_address(work.held, FIRST_FREE_SLOT + 2 * k)
            batch.rates[k] = tags[start + k].rate
        # Other documents may share a tag, so it is held for no longer than a word is.
        for begin in range(first, last, REUSE):
            for k in range(size):
                tag[0].row = tags[start + k].row
                hold(vectors, tag, network.width, work.held, FIRST_FREE_SLOT + 2 * k)
            for i in range(begin, min(begin + REUSE, last)):
                fetch_targets(network, plan, i, last, learn)
                loss += predict(network.outputs, plan, i, batch, size, learn)
            for k in range(size):
                tag[0].row = tags[start + k].row
                write_back(vectors, tag, network.width, work.held, FIRST_FREE_SLOT + 2 * k)
    return loss


@inlined
def _averaged(
    task: Task, first: int, last: int, vectors: Floats, tags: np.ndarray, learn: bool
) -> float:
    network, objective, _, plan, work = task
    # A word is composed into a ring of slots while some window may reach it.
    keep_loops_rolled()
    left, end = first, last
    for i in range(first, last):
        left, end = min(left, plan.starts[i]), max(end, plan.stops[i])
    entered, ring, width, held = left, 1, network.width, work.held
    while ring < min(2 * objective.window + 1, end - left):
        ring *= 2
    loss = 0.0
    for i in range(first, last):
        while entered < min(i + objective.window + 1, end):
            slot = FIRST_FREE_SLOT + 2 * (entered & (ring - 1))
            word = network.words[plan.words[entered]]
            hold(network.inputs, network.parts[word.start : word.stop], width, held, slot)
            entered += 1
        fetch_targets(network, plan, i, last, learn)

        context = work.context[: plan.stops[i] - plan.starts[i]]
        # As in gensim, either the input or its gradient is divided by the number of vectors.
        one, share = np.float32(1), np.float32(1 / max(len(context) - 1 + len(tags), 1))
        weight, work.batch.rates[0] = (share, one) if objective.average_context else (one, share)
        hold(vectors, tags, width, held, TAGS)
        context[0].row, context[0].weight, context[0].rate = TAGS, weight, 1
        for member in range(1, len(context)):
            j = plan.starts[i] + member - (plan.starts[i] + member <= i)
            part = context[member]
            part.row, part.weight = FIRST_FREE_SLOT + 2 * (j & (ring - 1)), weight
            part.rate = network.words[plan.words[j]].gain
        hold(held, context, held.shape[1], held, CONTEXT)
        work.batch.inputs[0] = row_address(held, CONTEXT)
        loss += predict(network.outputs, plan, i, work.batch, 1, learn)
        write_back(vectors, tags, width, held, CONTEXT)
        if learn:
            write_back(held, context[1:], held.shape[1], held, CONTEXT)
            while left < (entered if i == last - 1 else i + 1 - objective.window):
                slot = FIRST_FREE_SLOT + 2 * (left & (ring - 1))
                word = network.words[plan.words[left]]
                write_back(network.inputs, network.parts[word.start : word.stop], width, held, slot)
                left += 1
    return loss


@inlined
def _memory(
    task: Task,
    first: int,
    last: int,
    vectors: Floats,
    tags: np.ndarray,
    padding: Padding | None,
    learn: bool,
) -> float:
    keep_loops_rolled()
    if padding is None:
        return _averaged(task, first, last, vectors, tags, learn)
    return train_concatenated(task, first, last, vectors, tags, padding, learn)


@inlined
def _train_run(
    task: Task, span: Span, documents: Documents, document: int, window: int | None, learn: bool
) -> tuple[float, int]:
    """Train some planned words of one document; without `learn`, its tags alone."""
    keep_loops_rolled()
    first, last, _ = span
    vectors = documents.vectors
    tags = documents.tags[documents.starts[document] : documents.starts[document + 1]]
    if window is None:  # DBOW. numba compiles only the branch that a test for None takes.
        loss = _bag_of_words(task, first, last, vectors, tags, learn)
        return loss, (last - first) * len(tags)
    return _memory(task, first, last, vectors, tags, documents.padding, learn), last - first


@inlined
def _document_at(ends: Ints, position: int) -> int:
    low, high = 0, len(ends) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if ends[middle] < position else (low, middle)
    return low


@inlined
def train_documents(
    task: Task, span: Span, documents: Documents, window: int | None
) -> tuple[float, int]:
    keep_loops_rolled()
    (first, last, size), positions, loss, predictions = span, task.plan.positions, 0.0, 0
    while first < last:
        document, stop = _document_at(documents.ends, positions[first]), first + 1
        while stop < last and positions[stop] < documents.ends[document]:
            stop += 1
        cost, count = _train_run(task, (first, stop, size), documents, document, window, True)
        loss, predictions, first = loss + cost, predictions + count, stop
    return loss, predictions


@inlined
def _key_of_text(key: np.uint64, text: Text, objective: Objective) -> np.uint64:
    """With the same negatives, all texts would err in one direction, and seem more alike."""
    for token in text.tokens:
        if text.types[token, 0] >= 0:
            key = draw(key, np.int64(objective.indexes[text.types[token, 0]]), 0)
    return key


@kernel
def infer_documents(
    task: Task,
    documents: Documents,
    window: int | None,
    key: np.uint64,
    block_length: int,
    alphas: Floats,
    own_draws: bool,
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
        alone = Text(task.text.tokens[begin : documents.ends[document] + 1], task.text.types)
        blocks = (len(alone.tokens) + block_length - 1) // block_length
        own_key = _key_of_text(key, alone, task.objective) if own_draws else key
        for number, alpha in enumerate(alphas):
            epoch = Epoch(
                draw(own_key, number, 0), block_length, blocks, 1, alpha, 0.0, 0.0, block_length
            )
            for turn in range(blocks):
                if peek(control, STOP):
                    return
                span = plan_block(alone, task.objective, epoch, turn, task.plan)
                _train_run(task, span, documents, document, window, False)


def dm_window(job: Job) -> int | None:
    """None, but in DM."""
    return None if job.documents is None or job.settings.sg else job.settings.window
