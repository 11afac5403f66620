"""How many shards a corpus can bear, and how long they train between merges."""

import math
from dataclasses import dataclass

from ..training.tuning import ROUNDS_A_SHARD, SHORTEST_ROUND, WORTHWHILE_ROUND


@dataclass(frozen=True)
class Round:
    """Every shard trains this part, from 0 to 1, of its own epoch."""

    number: int
    epoch: int
    start: float
    stop: float

    def turns(self, blocks: int) -> range:
        return range(round(self.start * blocks), round(self.stop * blocks))


def most_shards(words: float, epochs: int) -> int:
    """As many as can each have their number of rounds, all of a worthwhile length."""
    pairs = words * epochs / (ROUNDS_A_SHARD * WORTHWHILE_ROUND)
    return int(0.5 + math.sqrt(0.25 + pairs))  # solves shards * (shards - 1) = pairs


def plan(words: int, shards: int, epochs: int, epoch: int = 0, start: float = 0) -> list[Round]:
    """The rounds for a corpus of `words`, from some place on. Lengths are in epochs.

    A young model moves fast, so round i of n ends at (i / n) ** 2 of the job. In a long job even
    that would start too fast, so no round is longer than all those before it.
    """
    average = epochs / (ROUNDS_A_SHARD * max(shards - 1, 1))
    rounds: list[Round] = []
    while epoch < epochs:
        done = epoch + start
        length = min(2 * average * math.sqrt(done / epochs), done)
        length = max(length, SHORTEST_ROUND * shards / words)
        stop = start + length if start + 1.5 * length < 1 else 1.0
        rounds.append(Round(len(rounds), epoch, start, stop))
        epoch, start = (epoch, stop) if stop < 1 else (epoch + 1, 0)
    return rounds
