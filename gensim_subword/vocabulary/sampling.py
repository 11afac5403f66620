"""Which tokens are dropped, and which words are drawn as negatives."""

from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints, read_only

ALWAYS = 2**32 - 1


def keep_thresholds(counts: Ints, sample: float) -> Ints:
    """Each word's chance of being kept, as a fraction of 2**32 - 1: gensim's `sample_int`."""
    if not sample:
        return np.full(len(counts), ALWAYS, np.uint32)
    # From 1 up, `sample` is the count above which words start to be dropped.
    limit = sample * int(counts.sum()) if sample < 1 else int(sample * (3 + np.sqrt(5)) / 2)
    limit = max(limit, np.finfo(float).eps)
    seen = np.maximum(counts, np.finfo(float).eps)
    chances = (np.sqrt(seen / limit) + 1) * (limit / seen)
    return (np.minimum(chances, 1.0) * ALWAYS).astype(np.uint32)


class Noise:
    """The distribution that negatives are drawn from."""

    def __init__(self, shares: Floats) -> None:
        # With each word's own number in the middle, a draw needs no branch.
        self.shares, self.aliases = (
            shares,
            np.insert(alias_table(shares), 1, np.arange(len(shares)), 1),
        )

    @classmethod
    def from_cum_table(cls, table: Ints, words: int) -> "Noise":
        weights = np.diff(np.asarray(table, np.float64), prepend=0)
        if weights.shape != (words,) or not (weights >= 0).all() or not weights.any():
            raise ValueError(f"cum_table must be {words:,} rising numbers, one for each word")
        return cls(weights / weights.sum())

    @cached_property
    def cum_table(self) -> Ints:
        return read_only(np.round(np.cumsum(self.shares) * (2**31 - 1)).astype(np.uint32))


def noise_shares(counts: Ints, exponent: float) -> Floats:
    """Each word's chance of being a negative. A word that was never seen has none."""
    logs = np.where(counts > 0, exponent * np.log(np.maximum(counts, 1)), -np.inf)
    weights = np.exp(logs - logs.max()) if counts.any() else np.ones(len(counts))
    return weights / weights.sum()


def alias_table(shares: Floats) -> Ints:
    """Walker's table: pick a row evenly, then keep it if a 32-bit draw is below column 0, else
    take the word in column 1.

    The rows that are short of the mean line up, as do those over it, and each gap is filled by the
    surplus that lies beside its start. A donor that gives too much is refilled by the next.
    """
    loads = shares * len(shares)
    rich = loads >= min(1.0, loads.max())
    short, donors = np.flatnonzero(~rich), np.flatnonzero(rich)
    gap_edges = np.concatenate([[0.0], np.cumsum(1 - loads[short])])
    surplus_ends = np.cumsum(loads[donors] - 1)

    keep, alias = loads.copy(), np.arange(len(loads))
    giver = np.searchsorted(surplus_ends, gap_edges[:-1], side="right")
    alias[short] = donors[np.minimum(giver, len(donors) - 1)]
    given = gap_edges[np.minimum(np.searchsorted(gap_edges, surplus_ends), len(short))]
    keep[donors] = 1 - (given - surplus_ends)
    alias[donors[:-1]] = donors[1:]
    return np.stack([np.clip(keep, 0, 1) * ALWAYS, alias], axis=1).astype(np.uint32)
