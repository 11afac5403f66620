"""The bounds on what is held back. They follow from each row's *load*, whatever the corpus.

Held words cannot see one another's changes, so those that share a row all mend the same error in
it. A row's load is the most uses that are held back from it at once, each counted by how far it
moves its own word through that row. A row with too much takes shorter steps, in proportion. Such a
row is among the busiest, and has steps to spare.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from . import tuning
from .job import Job
from .schedule import Schedule


def bounded(job: Job, schedule: Schedule) -> Job:
    """The job, with the steps that are safe under this schedule. Its rates are lowered in place."""
    if schedule.positions > tuning.SHORTEST_BLOCK and len(job.network.words):
        _bound_loads(job, schedule)
    if job.sums_rows:
        # Its steps are too long for running targets, which pull by their square. And one use
        # settles a word, so a hold must not grow.
        return replace(job, running_targets=False, objective=job.objective._replace(span=0))
    return job


def _bound_loads(job: Job, schedule: Schedule) -> None:
    if job.settings.reproducible:
        # A round holds every word from end to end, but merges one word's changes.
        blocks, most_in_a_word = tuning.BLOCKS_A_ROUND, tuning.STALE_IN_A_ROUND
        uses: Floats | float = tuning.STALE_USES / blocks / max(job.relative_step, 1)
    else:
        blocks, most_in_a_word = max(job.settings.threads, 2), tuning.STALE_IN_A_WORD
        uses = _uses_held(job, schedule)
    held = np.minimum(job.centres * min(schedule.block_length / schedule.positions, 1), uses)
    if job.sums_rows:
        # A word then settles within one use, which counts as a long step and not once a row.
        held *= tuning.LONG_STEP / np.maximum(job.network.words["gain"], tuning.LONG_STEP)
    _lower_rates(job, blocks * job.relative_step * held, most_in_a_word)


def _uses_held(job: Job, schedule: Schedule) -> Floats:
    """Of each word. With m of its occurrences in a window, e^m that meet in one share a vector."""
    in_a_window = job.centres * ((job.objective.span + 1) / schedule.positions)
    run = np.expm1(np.minimum(in_a_window, np.log1p(schedule.block_length)))
    return run + schedule.max_uses * (schedule.max_uses > 1)


def _lower_rates(job: Job, held: np.ndarray, most_in_a_word: float) -> None:
    words, parts = job.network.words, job.network.parts
    sizes = words["stop"] - words["start"]
    loads = np.repeat((held * words["gain"]).astype(np.float32), sizes)
    loads *= parts["rate"] * parts["weight"]
    if job.has_ngrams:
        loads = np.bincount(parts["row"], loads).astype(np.float32)[parts["row"]]
    # With few buckets or a small alphabet, all of a word's rows are busy, and their loads add up.
    shares = np.repeat((held / max(held.sum(), 1e-9)).astype(np.float32), sizes)
    limit = float(tuning.STALE_USES)
    while (shares * np.minimum(loads, limit)).sum() > most_in_a_word:
        limit /= 2
    if loads.max() > limit:
        parts["rate"] *= limit / np.maximum(loads, limit)
        kept = np.add.reduceat(parts["rate"] * parts["weight"], words["start"].astype(np.int64))
        words["gain"] *= kept
        parts["rate"] /= np.repeat(np.where(kept, kept, 1), sizes)
