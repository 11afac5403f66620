"""The order of work: blocks, their turns, the step size, and how long a word is held."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..foundations.kernels.plan import Epoch, Objective, Text, new_plan, plan_one_block
from ..foundations.settings import Settings

# Longer blocks hold words for longer, which saves memory traffic until it starts to cost quality.
_BLOCK_LENGTH = 4096
# Workers stop between blocks, so heavy settings get short ones: this many multiplications is 0.1 s.
_BLOCK_COST = 500_000_000
# An epoch reads from this many places in turn, so that a sorted corpus arrives well mixed while a
# disk still sees only a few sequential streams.
_STREAMS = 16
# Changes held back by all workers together. They are added up later, and too many would overshoot.
_HELD_USES = 32


def max_uses(settings: Settings) -> int:
    """How many of a word's occurrences share one composed vector."""
    return max(_HELD_USES // max(settings.threads, 2), 1)


def block_length(settings: Settings, longest_sentence: int) -> int:
    inputs = 2 * min(settings.window, longest_sentence)
    targets = settings.negative + 1 + 20 * settings.hs
    cost = settings.vector_size * (inputs * targets if settings.sg else inputs + targets)
    return min(max(_BLOCK_COST // max(cost, 1), 1), _BLOCK_LENGTH)


def plan_epoch(
    settings: Settings, positions: int, length: int, number: int, serial: int, pace: float = 1.0
) -> Epoch:
    """Epoch `number` of `settings.epochs`, which is the model's `serial`-th ever.

    `pace` is the corpus's size over the size that the caller declared.
    """
    blocks = max(-(-positions // length), 1)
    stride = max(blocks // _STREAMS, 1)
    while math.gcd(stride, blocks) != 1:
        stride += 1
    fall = (settings.alpha - settings.min_alpha) / settings.epochs
    return Epoch(
        key=np.random.SeedSequence([settings.seed, serial]).generate_state(1, np.uint64)[0],
        block_length=length,
        blocks=blocks,
        stride=stride,
        alpha=settings.alpha - fall * number,
        decay=fall * pace / max(positions, 1),
        min_alpha=settings.min_alpha,
        batch=settings.batch_words,
    )


@dataclass(frozen=True)
class Centre:
    """One prediction target, and every random choice made for it."""

    place: int  # in the block's words, like the window's bounds
    start: int
    stop: int
    alpha: float
    groups: list[list[tuple[int, float]]]  # (output row, label of +1, -1 or 0), for each step


@dataclass(frozen=True)
class Block:
    words: list[int]  # those kept, with margins on either side
    centres: list[Centre]


def drawn_blocks(
    text: Text, objective: Objective, epoch: Epoch, longest_sentence: int
) -> Iterator[Block]:
    """The epoch's random draws, in one worker's order, for checking the kernels against."""
    plan = new_plan(objective, epoch.block_length, longest_sentence)
    for turn in range(epoch.blocks):
        first, last, size = plan_one_block(text, objective, epoch, turn, plan)
        centres = []
        for i in range(first, last):
            groups = [
                list(zip(plan.targets[group].tolist(), plan.labels[group].tolist(), strict=False))
                for group in range(plan.groups[i], plan.groups[i + 1])
            ]
            window = int(plan.starts[i]), int(plan.stops[i])
            centres.append(Centre(i, *window, float(plan.alphas[i]), groups))
        yield Block(plan.words[:size].tolist(), centres)
