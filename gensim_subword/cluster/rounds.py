"""How many shards a corpus can bear, and how long they train between merges."""

import math
from dataclasses import dataclass

# Shards learn blind to one another, so the more there are, the more often they must merge.
_ROUNDS_FOR_EACH_OTHER_SHARD = 40
# A shard should train this many words in an average round, or merging takes longer than training.
_WORTHWHILE_ROUND = 40_000
# Even when more shards are demanded, it trains this many, and never much less than a block.
_SHORTEST_AVERAGE, _SHORTEST_ROUND = 16_000, 4_000
# A young model moves fast, so copies soon part. Round i ends at (i / rounds) ** this of the job.
_LENGTHENING = 1.6
# In a long job even those first rounds would be too long: none adds more than this to what is done.
_MOST_GROWTH = 0.25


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
    pairs = words * epochs / (_ROUNDS_FOR_EACH_OTHER_SHARD * _WORTHWHILE_ROUND)
    return int(0.5 + math.sqrt(0.25 + pairs))  # solves shards * (shards - 1) = pairs


def plan(words: int, shards: int, epochs: int) -> list[Round]:
    """The rounds for a corpus of `words`. Lengths are in epochs."""
    wanted = _ROUNDS_FOR_EACH_OTHER_SHARD * max(shards - 1, 1)
    average = max(epochs / wanted, _SHORTEST_AVERAGE * shards / words)
    rounds: list[Round] = []
    for epoch in range(epochs):
        start = 0.0
        while start < 1:
            done = epoch + start
            length = average * _LENGTHENING * (done / epochs) ** (1 - 1 / _LENGTHENING)
            length = max(min(length, done * _MOST_GROWTH), _SHORTEST_ROUND * shards / words)
            stop = start + length if start + 1.5 * length < 1 else 1.0
            rounds.append(Round(len(rounds), epoch, start, stop))
            start = stop
    return rounds
