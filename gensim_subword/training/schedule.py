"""The order of work: blocks, their turns, the learning rate, and how stale a change may get."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..settings import Settings
from . import tuning
from .job import Job

_PATH_LENGTH = 20  # about, in a large vocabulary's tree
_NARROWEST_ROW = 64  # shorter rows cost no less, and their plan is as large


class Epoch(NamedTuple):
    """One pass over the corpus."""

    key: np.uint64  # of its random draws
    block_length: int  # in corpus positions
    blocks: int
    stride: int  # the block trained in turn t is t * stride % blocks
    alpha: float  # the learning rate at the start
    decay: float  # what it loses for each position trained
    min_alpha: float
    batch: int  # positions between changes of the learning rate


@dataclass(frozen=True)
class Schedule:
    positions: int  # in the corpus
    block_length: int
    max_uses: int  # occurrences of a word that share one composed vector
    batch: int
    overlap: float  # of `merge_scale`
    settling: float = 0.0  # the uses in which a block settles a row

    @classmethod
    def for_hogwild(cls, job: Job) -> "Schedule":
        workers, step = max(job.settings.threads, 2), _sum_rule_step(job)
        span = _longest_block(job, workers)
        uses = tuning.STALE_USES / (workers * max(job.relative_step, 1) * step)
        uses = min(uses, tuning.REUSE / step**0.5) if span >= tuning.SHORTEST_BLOCK else 1
        return cls._of(job, max(span, tuning.SHORTEST_BLOCK), uses)

    @classmethod
    def for_rounds(cls, job: Job) -> "Schedule":
        """It must not depend on `workers`."""
        # CBOW gives each word of a window the whole gradient. In longer rounds its cosines fall.
        step = max(job.relative_step, 1) * (1 if job.settings.sg else 2)
        longest = max(tuning.ROUND_BLOCK / step / _sum_rule_step(job) ** 1.5, tuning.SHORTEST_BLOCK)
        # Outputs are held back too, and blind changes to them lower the cosines. In a small corpus
        # that is felt, and short rounds cost little.
        length = _small_corpus_block(job, 2) / 2 / tuning.BLOCKS_A_ROUND / _sum_rule_step(job)
        return cls._of(job, min(max(length, tuning.NEGATIVE_SETS), longest), 1)

    @classmethod
    def _of(cls, job: Job, length: float, uses: float) -> "Schedule":
        length = min(length, affordable_length(job.settings, job.corpus.longest_sentence))
        settling = tuning.SETTLING_USES / job.relative_step
        settling /= tuning.LONG_STEP if job.settings.hs else 1
        # Under the sum rule one use settles a word, so parallel changes come to their mean. And
        # its long steps need the learning rate to fall all the way, even in a small corpus.
        shape = len(job.corpus.tokens), max(int(length), 1), max(int(uses), 1)
        if job.sums_rows:
            return cls(*shape, batch=1, overlap=1.0)
        return cls(*shape, job.settings.batch_words, tuning.OVERLAP, settling)

    def epoch(self, settings: Settings, number: int, serial: int, pace: float = 1.0) -> Epoch:
        """Epoch `number` of `settings.epochs`, which is the model's `serial`-th ever.

        `pace` is the corpus's size over the size that the caller declared.
        """
        blocks = max(-(-self.positions // self.block_length), 1)
        stride = max(blocks // tuning.STREAMS, 1)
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


def affordable_length(settings: Settings, longest_sentence: int) -> int:
    inputs = 2 * min(settings.window, longest_sentence)
    targets = settings.negative + 1 + _PATH_LENGTH * settings.hs
    width = max(settings.vector_size, _NARROWEST_ROW)
    cost = width * (inputs * targets if settings.sg else inputs + targets)
    return min(max(tuning.BLOCK_COST // max(cost, 1), 1), tuning.LONGEST_BLOCK)


def _longest_block(job: Job, workers: int) -> float:
    """All the workers together hold as much as two do, and less if their steps are long."""
    step = max(job.relative_step, 1) * _sum_rule_step(job) ** 0.5
    # Without n-grams, holding a rare word saves nothing and only takes memory.
    step *= tuning.LONG_STEP if job.settings.hs or not job.has_ngrams else 1
    return min(tuning.LONGEST_BLOCK * 2 / workers / step, _small_corpus_block(job, workers))


def _small_corpus_block(job: Job, workers: int) -> float:
    """A small corpus is learned in few steps."""
    words = job.corpus.total_words
    length = tuning.LONGEST_BLOCK * 2 / workers * (words / tuning.LARGE_CORPUS) ** 3
    return max(length, words / tuning.FEWEST_BLOCKS)


def _sum_rule_step(job: Job) -> int:
    return tuning.LONG_STEP if job.sums_rows else 1
