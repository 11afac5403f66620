"""The order of work: blocks, their turns, the step size, and how long rows are held."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..foundations.arrays import Floats
from ..foundations.encoded import EncodedCorpus
from ..foundations.kernels.plan import Epoch, Objective, Text, new_plan, plan_one_block
from ..foundations.kernels.workspace import Network
from ..foundations.settings import Settings

# Longer blocks hold words for longer, which saves memory traffic. Past this it saves little more.
_LONGEST_BLOCK = 49_152
# Below this, words are not held at all, and blocks have this length.
_SHORTEST_BLOCK = 128
# Workers stop between blocks, so heavy settings get short ones: this many multiplications is 0.1 s.
_BLOCK_COST = 500_000_000
# An epoch reads from this many places in turn, so that a sorted corpus arrives well mixed while a
# disk still sees only a few sequential streams.
_STREAMS = 16
# Changes that are held back are blind to one another, and too many overshoot when they are added.
# These bound them over all workers: for one word, and for other words through shared rows.
_HELD_USES, _HELD_CROSSTALK = 64, 48
# Prose has up to this much crosstalk, within small families of words. Any more ties all words
# together, and overshoots far sooner.
_PROSE_CROSSTALK, _EXCESS_WEIGHT = 0.004, 8
# Common words are most of a long block, and are written back after this many uses. So such a block
# holds back only one part in `_SLACK` of its changes. A tree's steps are longer, and allow less.
_MOST_USES, _SLACK, _TREE_SLACK = 8, 6, 2
LONG_STEP = 4  # how many ordinary steps one under the sum rule counts as
_MOST_LONG_USES, _MOST_GENTLE_LONG_USES = 4, 6
# A small corpus is learned in few steps, so a worker holds back at most this share of it.
_HELD_SHARE = 1 / 400
_SMALL_CORPUS = 500_000  # positions; up to here speed matters little, and blocks get no slack
# Centres that one set of negatives serves at gensim's defaults. At 32, GCIDE loses two points.
_NOISE_USES = 8


@dataclass(frozen=True)
class Schedule:
    positions: int  # in the corpus
    block_length: int
    max_uses: int  # occurrences of a word that share one composed vector
    batch: int  # positions between changes of the step size

    @classmethod
    def choose(
        cls, settings: Settings, corpus: EncodedCorpus, network: Network, crosstalk: float
    ) -> "Schedule":
        """For workers that run freely."""
        positions, holders = len(corpus.tokens), settings.threads
        uses = _HELD_USES / crowd(settings, holders)
        most_uses, slack = _MOST_USES, _TREE_SLACK if settings.hs else _SLACK
        if takes_long_steps(settings, network):
            # Such a word settles within a few uses: sooner in skip-gram or a tree, soonest in both.
            uses /= LONG_STEP
            most_uses = _MOST_LONG_USES if settings.sg or settings.hs else _MOST_GENTLE_LONG_USES
            slack = 1 if settings.sg and settings.hs else slack
        span = held_span(settings, positions, crosstalk, holders, slack)
        longest = affordable_length(settings, corpus.longest_sentence)
        return cls(
            positions,
            block_length=min(max(span, _SHORTEST_BLOCK), longest),
            max_uses=min(max(int(uses), 1), most_uses) if span >= _SHORTEST_BLOCK else 1,
            # Long steps need the step size to fall all the way, even in a small corpus.
            batch=1 if takes_long_steps(settings, network) else settings.batch_words,
        )

    def with_blocks(self, fewest: int) -> "Schedule":
        """With shorter blocks, if an epoch would have under `fewest` of them."""
        longest = max(self.positions // fewest, _SHORTEST_BLOCK)
        return replace(self, block_length=min(self.block_length, longest))

    def epoch(self, settings: Settings, number: int, serial: int, pace: float = 1.0) -> Epoch:
        """Epoch `number` of `settings.epochs`, which is the model's `serial`-th ever.

        `pace` is the corpus's size over the size that the caller declared.
        """
        blocks = max(-(-self.positions // self.block_length), 1)
        stride = max(blocks // _STREAMS, 1)
        while math.gcd(stride, blocks) != 1:
            stride += 1
        fall = (settings.alpha - settings.min_alpha) / settings.epochs
        return Epoch(
            key=np.random.SeedSequence([settings.seed, serial]).generate_state(1, np.uint64)[0],
            block_length=self.block_length,
            blocks=blocks,
            stride=stride,
            alpha=settings.alpha - fall * number,
            decay=fall * pace / max(self.positions, 1),
            min_alpha=settings.min_alpha,
            batch=self.batch,
        )


def takes_long_steps(settings: Settings, network: Network) -> bool:
    """Under the sum rule a word moves as many times as far as it has rows."""
    return settings.composition == "sum" and len(network.parts) > len(network.words)


def held_span(
    settings: Settings, positions: int, crosstalk: float, holders: int, slack: int = 1
) -> int:
    """How long each of `holders` blocks may be, if it holds back one change in `slack`."""
    excess = _EXCESS_WEIGHT * max(crosstalk - _PROSE_CROSSTALK, 0)
    pressure = crowd(settings, holders) * max(crosstalk / slack + excess, 1e-9)
    share = _HELD_SHARE * max(min(2 * slack / max(holders, 2), positions / _SMALL_CORPUS), 1)
    return int(min(_HELD_CROSSTALK / pressure, positions * share, _LONGEST_BLOCK / _SLACK * slack))


def crowd(settings: Settings, holders: int) -> float:
    """The holders, each counted by how hard it pushes a word."""
    return max(holders, 2) * _push(settings)


def noise_uses(settings: Settings) -> int:
    """Reuse makes a negative's steps come in bursts, whose noise grows as the push squared."""
    push = target_push(settings)
    return 2 ** int(math.log2(max(_NOISE_USES / push / push, 1)))


def target_push(settings: Settings) -> float:
    """In skip-gram a whole window moves each target at once. In CBOW, one input does."""
    return _push(settings) if settings.sg else 1


def _push(settings: Settings) -> float:
    """How many times harder than in gensim's default skip-gram a row is pushed; at least 1."""
    reach = settings.window * (1 if settings.shrink_windows else 2)
    return max(settings.alpha / 0.025 * (reach / 5 if settings.sg else 1 / 2), 1)


def affordable_length(settings: Settings, longest_sentence: int) -> int:
    inputs = 2 * min(settings.window, longest_sentence)
    targets = settings.negative + 1 + 20 * settings.hs
    width = max(settings.vector_size, 64)  # shorter rows cost no less, and their plan is as large
    cost = width * (inputs * targets if settings.sg else inputs + targets)
    return min(max(_BLOCK_COST // max(cost, 1), 1), _LONGEST_BLOCK)


def crosstalk_of(network: Network, shares: Floats) -> float:
    """How far a change to one token's vector moves another word's, on average.

    It is far above prose's with few buckets, short n-grams or a small alphabet.
    """
    words, parts = network.words, network.parts
    each_part = np.repeat(shares, words["stop"] - words["start"])
    reads = np.bincount(parts["row"], each_part * parts["weight"])
    writes = np.bincount(parts["row"], each_part * parts["rate"])
    moving = shares[words["gain"] > 0]
    return float((reads * writes).sum() - (moving * moving).sum())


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
