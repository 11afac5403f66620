"""The rows that shards merge in every round.

A few rows take most of the uses. While the shards agree on those, their spaces cannot drift apart,
and what each learns of a rarer row still fits the others' when it is merged, many rounds later.
"""

import numpy as np

from ..arrays import Ints
from ..training.tuning import FEWEST_RARE_USES, RARE_USES
from ..vocabulary.sampling import ALWAYS, noise_shares
from ..weights.state import ModelState


def busy_rows(state: ModelState, shards: int) -> list[Ints]:
    """For each of `Snapshot.tables`: the fewest rows that take their share of the uses."""
    vocabulary, settings, (own, table) = state.vocabulary, state.settings, state.inputs
    share = 1 - max(RARE_USES / shards, FEWEST_RARE_USES)
    words, centres = len(vocabulary), vocabulary.counts * (vocabulary.keep / ALWAYS)
    listed = state.inputs.list_parts(table.ngrams.buckets(vocabulary.words), np.arange(words))
    each_part = np.repeat(centres, np.diff(listed.starts))
    inputs = _busiest(np.bincount(listed.parts["row"], each_part), share)

    targets: np.ndarray = np.zeros(0)
    nodes = targets
    if state.outputs.syn1neg is not None:
        drawn = noise_shares(vocabulary.counts, settings.ns_exponent) * centres.sum()
        targets = centres + settings.negative * drawn
    if (tree := state.outputs.tree) is not None:
        nodes = np.bincount(tree.nodes, np.repeat(centres, np.diff(tree.starts)))
    shared = inputs >= len(own)
    return [
        inputs[~shared],
        inputs[shared] - len(own),
        _busiest(targets, share),
        _busiest(nodes, share),
    ]


def _busiest(uses: np.ndarray, share: float) -> Ints:
    order = np.argsort(-uses, kind="stable")
    count = np.searchsorted(np.cumsum(uses[order]), share * uses.sum()) + 1
    return np.sort(order[:count])
