"""Planning a block of the corpus: which words are kept, their windows, targets and learning rates.

Every random draw is a hash of the epoch's key and a corpus position, so a plan does not depend on
which thread makes it, or when.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..simd.compiling import inlined, keep_loops_rolled
from ..simd.lanes import SCORE_LANES
from ..simd.memory import address_of, prefetch
from ..simd.rows import TARGETS
from .job import Job, Objective, Text
from .schedule import Epoch
from .tuning import NEGATIVE_SETS

Span = tuple[int, int, int]  # words [first, last) of a plan's `size` are its block's own


class Plan(NamedTuple):
    """A block's kept words, with enough of the text on either side to fill their windows."""

    words: Ints
    positions: Ints
    starts: Ints  # the window of word i is [starts[i], stops[i])
    stops: Ints
    alphas: Floats
    groups: Ints  # its targets are rows [groups[i], groups[i + 1]) of the next two
    targets: Ints
    labels: Floats
    negatives: Ints  # the sets of negatives that are in use


def new_plan(job: Job, block_length: int) -> Plan:
    block_length = min(block_length, len(job.corpus.tokens))
    size = block_length + 2 * min(job.settings.window, job.corpus.longest_sentence) + 2
    groups = block_length * -(-job.most_targets // TARGETS)
    return Plan(
        words=np.zeros(size, np.uint32),
        positions=np.zeros(size, np.int64),
        starts=np.zeros(size, np.int32),
        stops=np.zeros(size, np.int32),
        alphas=np.zeros(size, np.float32),
        groups=np.zeros(size, np.int32),
        targets=np.zeros((groups, TARGETS), np.uint32),
        labels=np.zeros((groups, SCORE_LANES), np.float32),
        negatives=np.zeros((NEGATIVE_SETS, job.settings.negative), np.uint32),
    )


_DRAWS_A_POSITION = 1 << 14  # above the limit on `negative`, so that no two draws share a counter
_KEEP, _WINDOW, _NOISE = 0, 1, 2
_AHEAD = 12  # centres between a prefetch and its use


@inlined
def draw(key: np.uint64, position: int, purpose: int) -> np.uint64:
    """64 random bits: the SplitMix64 generator, started at `key`, at a place of our choosing."""
    counter = np.uint64(position * _DRAWS_A_POSITION + purpose)
    bits = key + counter * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def _below(bits: np.uint64, limit: int) -> int:
    return int(np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32)))


@inlined
def _is_kept(text: Text, key: np.uint64, position: int) -> bool:
    chance = np.int64(draw(key, position, _KEEP) >> np.uint64(33))
    return bool(chance <= text.types[text.tokens[np.uint64(position)], 1])


@inlined
def _close_sentence(plan: Plan, start: int, stop: int) -> None:
    keep_loops_rolled()
    for i in range(start, stop):
        plan.starts[i], plan.stops[i] = start, stop


@inlined
def _keep_words(text: Text, key: np.uint64, begin: int, end: int, window: int, plan: Plan) -> Span:
    """Subsample positions [begin, end) and their margins; bound each word by its sentence."""
    tokens = text.tokens
    position, first = begin, 0
    while position > 0 and tokens[position - 1] != 0 and first < window:
        position -= 1
        first += _is_kept(text, key, position)

    size = sentence = 0
    last = -1
    while position < len(tokens):
        if position == end:
            last = size
        token = tokens[np.uint64(position)]
        prefetch(address_of(text.types, tokens[np.uint64(min(position + 24, len(tokens) - 1))]))
        if last >= 0 and (token == 0 or size - last >= window):
            break
        if token == 0:
            _close_sentence(plan, sentence, size)
            sentence = size
        plan.words[np.uint64(size)] = text.types[token, 0]
        plan.positions[np.uint64(size)] = position
        size += _is_kept(text, key, position)
        position += 1
    _close_sentence(plan, sentence, size)
    return first, size if last < 0 else last, size


@inlined
def draws_negatives(objective: Objective, centre: int) -> bool:
    """Whether a block's centre gets new negatives, or those of the one `NEGATIVE_SETS` before."""
    return centre // NEGATIVE_SETS & (objective.negative_reuse - 1) == 0


@inlined
def _noise_draw(
    objective: Objective, key: np.uint64, position: int, n: int
) -> tuple[int, np.uint32]:
    """For a position's n-th negative: a word of the alias table, and 32 bits for its threshold."""
    bits = draw(key, position, _NOISE + n)
    return _below(bits, len(objective.aliases)), np.uint32(bits)


@inlined
def _draw_negatives(objective: Objective, key: np.uint64, position: int, negatives: Ints) -> None:
    keep_loops_rolled()
    for n in range(objective.negative):
        word, chance = _noise_draw(objective, key, position, n)
        aliased = chance >= objective.aliases[word, 0]
        negatives[n] = objective.aliases[word, 1 + aliased]  # a branch would wait for the table


@inlined
def _fetch_noise(objective: Objective, key: np.uint64, plan: Plan, i: int, first: int) -> None:
    """Training has pushed the alias table out of the cache since the last plan."""
    keep_loops_rolled()
    prefetch(address_of(objective.aliases, objective.indexes[plan.words[i]]))
    if draws_negatives(objective, i - first):
        for n in range(objective.negative):
            word, _ = _noise_draw(objective, key, plan.positions[i], n)
            prefetch(address_of(objective.aliases, word))


@inlined
def _put(plan: Plan, at: int, row: int, label: float) -> None:
    group = np.uint64(at) // np.uint64(TARGETS)
    lane = np.uint64(at) - group * np.uint64(TARGETS)
    plan.targets[group, lane], plan.labels[group, lane] = row, label


@inlined
def _list_targets(objective: Objective, negatives: Ints, plan: Plan, i: int) -> None:
    keep_loops_rolled()
    word, row = np.int64(plan.words[i]), 0
    at = plan.groups[i] * TARGETS
    if len(objective.path_rows):
        for node in range(objective.path_starts[word], objective.path_starts[word + 1]):
            row = objective.path_rows[node]
            _put(plan, at, row, objective.path_labels[node])
            at += 1
    if len(negatives):
        own = objective.aliases[objective.indexes[word], 1]
        _put(plan, at, own, np.float32(1))
        for n in range(len(negatives)):
            row = negatives[n]
            _put(plan, at + 1 + n, row, np.float32(-1 if row != own else 0))
        at += 1 + len(negatives)
    plan.groups[i + 1] = np.uint64(at + TARGETS - 1) // np.uint64(TARGETS)
    for unused in range(at, plan.groups[i + 1] * TARGETS):
        _put(plan, unused, row, np.float32(0))


@inlined
def plan_block(text: Text, objective: Objective, epoch: Epoch, turn: int, plan: Plan) -> Span:
    """Plan the block whose turn it is."""
    keep_loops_rolled()
    begin = turn * epoch.stride % epoch.blocks * epoch.block_length
    end = begin + epoch.block_length
    first, last, size = _keep_words(text, epoch.key, begin, end, objective.window, plan)

    plan.groups[first] = 0
    alpha, next_batch = epoch.alpha, 0
    for i in range(first, last):
        reach = objective.window
        if objective.shrink_windows:
            reach -= _below(draw(epoch.key, plan.positions[i], _WINDOW), reach)
        plan.starts[i] = max(plan.starts[i], i - reach)
        plan.stops[i] = min(plan.stops[i], i + reach + 1)

        trained = turn * epoch.block_length + plan.positions[i] - begin
        if trained >= next_batch:
            batch_start = trained - trained % epoch.batch
            alpha = max(epoch.min_alpha, epoch.alpha - epoch.decay * batch_start)
            next_batch = batch_start + epoch.batch
        plan.alphas[i] = alpha

        _fetch_noise(objective, epoch.key, plan, min(i + _AHEAD, last - 1), first)
        negatives = plan.negatives[(i - first) % NEGATIVE_SETS]
        if draws_negatives(objective, i - first):
            _draw_negatives(objective, epoch.key, plan.positions[i], negatives)
        _list_targets(objective, negatives, plan, i)
    return first, last, size
