"""Choosing the rows that a worker copies, and how often it merges each with the shared row.

The first worker trains the shared rows themselves. The others all follow one `Copying`.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..foundations.arrays import Bools, Floats, Ints, aligned_zeros, starts_of
from ..foundations.kernels.copies import COPY, Copies
from ..foundations.kernels.plan import Objective
from ..foundations.kernels.workspace import FIRST_FREE_ROW, Network
from ..foundations.machine import require_memory
from ..foundations.settings import Settings
from .schedule import Schedule, crowd, takes_long_steps

# Workers that cannot see one another's changes mend the same error twice. So a copy is merged
# after this many uses of its row over all workers, divided by their `crowd`.
_UNMERGED_USES = 2048
# An output row settles much sooner, so a target counts as several uses: more if a whole window
# trains it, as in skip-gram or as a sum, than if the window's mean does.
_WINDOW_TARGET_USES, _MEAN_TARGET_USES = 48, 8
# An input row with this share of those uses in one block follows the block's topic. Among unlike
# texts its copies drift apart and disturb the rare words that share it, so it is merged more often.
_RESTLESS_SHARE, _RESTLESS_PACE = 1 / 8, 8
# Vectors of fewer dimensions settle sooner too. A shorter block is the sign of a small corpus, or
# of words that share many rows.
_STEADY_SIZE, _STEADY_BLOCK = 100, 16_384
# More workers would overshoot, unless they merged so often that copies saved nothing.
_MOST_THREADS = 3
# Every copy is merged in a cycle of about this many blocks, or fewer if a run would otherwise have
# under about so many cycles: a short run has no time to make up for what workers learn blindly.
_CYCLE, _CYCLES_A_RUN = 32, 16
# Where two workers have each mended an error, their sum is that error reversed. A copy that took on
# all of it would swing to and fro for ever, so it moves by this, divided by the number of workers.
_PULL = 1.5
# In fetches of a shared input row. Another core often takes a target back after its prefetch.
_MERGE_COST, _TARGET_COST = 5, 2
# Of all rows, at most, in all workers' copies together. A tree's plans need more of the memory, and
# fewer rows carry its traffic.
_TABLE_SHARE, _TREE_TABLE_SHARE = 1 / 8, 1 / 12
_MOST_COPIES = 32_768  # in a large vocabulary too, about so many rows have most of the traffic

# The top of a tree is too busy to share at any number of workers. It is the nodes that this share
# of all words pass, and this many words of a block.
_TOP_SHARE, _TOP_USES = 1 / 100, 32
# A block settles such a node, so all workers' changes add up to only this many times one worker's.
# At 2 they overshoot under the sum rule, or with a high alpha.
_TOP_OVERLAP = 1.5
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Traffic(NamedTuple):
    """What training is expected to draw."""

    kept: float  # centres for each position of the corpus
    words: Floats  # each word's share of the centres
    noise: Floats  # and of the negatives


class _Loads(NamedTuple):
    """What a block does to each row: the inputs, and then the outputs."""

    uses: Floats
    fetches: Floats
    passes: Floats  # on paths through the tree


@dataclass(frozen=True)
class Copying:
    """A worker's view of the model: the network and the objective lead to its copies."""

    network: Network
    objective: Objective
    each: np.ndarray  # this and the next two are as in `Copies`
    merges: np.ndarray
    cycle_bits: int

    @classmethod
    def nothing(cls, network: Network, objective: Objective) -> "Copying":
        return cls(network, objective, np.zeros(0, COPY), np.zeros(0, COPY), 0)

    @classmethod
    def choose(
        cls,
        network: Network,
        objective: Objective,
        traffic: Traffic,
        schedule: Schedule,
        settings: Settings,
    ) -> "Copying":
        """The top of the tree, and the rows whose copies save the most fetches."""
        room = _room(settings, network)
        if not room and not settings.hs:
            return cls.nothing(network, objective)
        centres = max(traffic.kept * schedule.block_length, 1)  # in a block
        cycle_bits = round(np.log2(_blocks_a_cycle(settings, schedule) * centres))
        blocks = 2**cycle_bits / centres  # in a cycle
        loads = _loads(network, objective, traffic, centres, schedule.max_uses)

        top = loads.passes >= max(_TOP_SHARE * centres, _TOP_USES)
        pace = np.where(top, 1, _merges_a_block(settings, network, schedule, loads.uses))
        times = np.rint(np.maximum(blocks * pace, 1)).astype(np.int64)  # in a cycle
        savings = np.where(top, np.inf, blocks * loads.fetches - _MERGE_COST * times)
        rows = np.flatnonzero(savings > 0)
        rows = np.sort(rows[np.argsort(-savings[rows])[: max(room, top.sum())]])

        each = _described(rows, top[rows], settings.threads)
        merges = each[_spread_evenly(times[rows])]
        return cls(*_redirected(network, objective, rows), each, merges, cycle_bits)

    def new_copies(self) -> Copies:
        rows, width = len(self.each), self.network.inputs.shape[1]
        require_memory(2 * rows * width * 4, "a worker's copies of busy rows", "Use workers=1.")
        return Copies(self.each, self.merges, self.cycle_bits, aligned_zeros(rows, width))


def _room(settings: Settings, network: Network) -> int:
    """How many rows one worker may copy. The top of a tree is copied even without room."""
    if settings.threads > _MOST_THREADS:
        return 0
    share = _TREE_TABLE_SHARE if settings.hs else _TABLE_SHARE
    most = min(int((len(network.inputs) + len(network.outputs)) * share), _MOST_COPIES)
    return most // (settings.threads - 1)


def _blocks_a_cycle(settings: Settings, schedule: Schedule) -> float:
    own_blocks = settings.epochs * schedule.positions / schedule.block_length / settings.threads
    return min(max(own_blocks / _CYCLES_A_RUN, 1), _CYCLE)


def _merges_a_block(
    settings: Settings, network: Network, schedule: Schedule, uses: Floats
) -> Floats:
    wear = uses / _unmerged_uses(settings, network, schedule)
    wear[np.flatnonzero(wear[: len(network.inputs)] > _RESTLESS_SHARE)] *= _RESTLESS_PACE
    return settings.threads * wear


def _unmerged_uses(settings: Settings, network: Network, schedule: Schedule) -> float:
    uses = _UNMERGED_USES / crowd(settings, settings.threads)
    uses *= min(settings.vector_size / _STEADY_SIZE, 1)
    uses *= min(schedule.block_length / _STEADY_BLOCK, 1)
    return uses / 2 if takes_long_steps(settings, network) else uses


def _described(rows: Ints, top: Bools, threads: int) -> np.ndarray:
    each = np.empty(len(rows), COPY)
    each["number"], each["row"] = np.arange(len(rows)), rows
    each["share"] = np.where(top, (_TOP_OVERLAP - 1) / (threads - 1), 1)
    each["pull"] = np.where(top, 1, _PULL / threads)
    return each


def _loads(
    network: Network, objective: Objective, traffic: Traffic, centres: float, max_uses: int
) -> _Loads:
    def over_inputs(by_word: Floats) -> Floats:
        by_part = np.repeat(by_word, network.words["stop"] - network.words["start"])
        return np.bincount(network.parts["row"], by_part, len(network.inputs)).astype(float)

    seen = traffic.words * centres
    holds = 1 - np.exp(-seen) + seen / max_uses  # its first, and one whenever a hold is used up
    by_node = np.repeat(seen, np.diff(objective.path_starts))
    passes = np.bincount(objective.path_rows, by_node, len(network.outputs))
    targets = passes.astype(float)
    if objective.negative:
        negatives = centres * objective.negative / objective.noise_uses
        targets[: len(seen)] += seen + traffic.noise * negatives
    by_mean = objective.average_context and not objective.skip_gram
    target_uses = _MEAN_TARGET_USES if by_mean else _WINDOW_TARGET_USES
    return _Loads(
        uses=np.concatenate([over_inputs(seen), target_uses * targets]),
        fetches=np.concatenate([over_inputs(holds), _TARGET_COST * targets]),
        passes=np.concatenate([np.zeros(len(network.inputs)), passes]),
    )


def _spread_evenly(times: Ints) -> Ints:
    """A cycle in which k comes `times[k]` times, at even intervals."""
    copies = np.repeat(np.arange(len(times)), times)
    repeats = np.arange(len(copies)) - starts_of(times)[copies]
    offsets = copies * _GOLDEN_RATIO % 1  # neighbours are alike, and would otherwise come in bursts
    return copies[np.argsort((repeats + offsets) / times[copies])]


def _redirected(network: Network, objective: Objective, rows: Ints) -> tuple[Network, Objective]:
    """Kernels find a row that is numbered past the end of its table in their own workspace."""
    inputs, outputs = len(network.inputs), len(network.outputs)
    places = np.concatenate([np.arange(inputs), np.arange(outputs)]).astype(np.uint32)
    places[rows] = np.where(rows < inputs, inputs, outputs) + FIRST_FREE_ROW + np.arange(len(rows))
    if (rows < inputs).any():
        network = network._replace(parts=network.parts.copy())
        network.parts["row"] = places[network.parts["row"]]
    targets, noise = places[inputs:], objective.noise.copy()
    noise[:, 1:] = targets[noise[:, 1:]]
    return network, objective._replace(noise=noise, path_rows=targets[objective.path_rows])
