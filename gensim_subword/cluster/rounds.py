"""How many shards a corpus can bear, and how long they train between merges."""

import math
from dataclasses import dataclass, replace

from ..training import tuning

# A link of 10 Gbit/s carries this in about the time that it takes to schedule a task.
_BYTES_A_TASK = 1 << 20


@dataclass(frozen=True)
class Round:
    """Every shard trains this part, from 0 to 1, of its own epoch. Then the busy rows are merged.

    A `full` round merges every row. It ends a *stage*, and a job can go on only from there.
    """

    number: int
    epoch: int
    start: float
    stop: float
    full: bool = False

    def turns(self, blocks: int) -> range:
        return range(round(self.start * blocks), round(self.stop * blocks))

    def parted(self) -> tuple["Round", "Round"]:
        """What is trained while the round before is being merged, and the rest."""
        middle = self.start + tuning.HEAD_START * (self.stop - self.start)
        return replace(self, stop=middle), replace(self, start=middle)


def most_shards(words: float, epochs: int) -> int:
    """As many as can each have their number of rounds, at three times the worthwhile length.

    That allows 4 on 16 million words, which kept the quality; 7 did not.
    """
    return max(round((_worthwhile_rounds(words, epochs) / 3) ** (1 / 2)), 1)


def fastest_shards(words: float, epochs: int, threads: int) -> int:
    """Past this many, one more adds more time in merging than it saves in training.

    Training falls as 1 / shards. Merging grows as their square: more rounds, and more in each.
    """
    return max(round((_worthwhile_rounds(words, epochs) / (2 * threads)) ** (1 / 3)), 1)


def _worthwhile_rounds(words: float, epochs: int) -> float:
    return words * epochs / (tuning.ROUNDS_A_SHARD * tuning.WORTHWHILE_ROUND)


def slices_for(size: int, workers: int) -> int:
    """Among how many workers to merge `size` bytes from each shard.

    With more, each has less to receive and to send on, but the scheduler has more tasks. One slice
    needs none to pick it out, so two never pay.
    """
    best = math.isqrt(size // _BYTES_A_TASK)
    return min(best, workers) if best > 2 else 1


def plan(words: int, shards: int, epochs: int, epoch: int = 0, start: float = 0) -> list[Round]:
    """The rounds for a corpus of `words`, from some place on. Lengths are in epochs.

    A young model moves fast, so round i of n ends at (i / n) ** 2 of the job. In a long job even
    that would start too fast, so no round is longer than all those before it.
    """

    def stage(done: float) -> tuple[int, int]:
        share = math.sqrt(done / epochs)
        return int(tuning.STAGES * share), int(done * words / shards / tuning.LONGEST_STAGE)

    average = epochs / (tuning.ROUNDS_A_SHARD * shards)
    rounds: list[Round] = []
    while epoch < epochs:
        done = epoch + start
        length = min(2 * average * math.sqrt(done / epochs), done)
        length = max(length, tuning.SHORTEST_ROUND * shards / words)
        stop = start + length if start + 1.5 * length < 1 else 1.0
        rounds.append(Round(len(rounds), epoch, start, stop, stage(epoch + stop) != stage(done)))
        epoch, start = (epoch, stop) if stop < 1 else (epoch + 1, 0)
    return rounds
