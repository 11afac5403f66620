"""The random choices have the distributions that gensim's have."""

from collections import Counter

import numpy as np
import pytest
from core.twin import Twin

from gensim_subword import FastText
from gensim_subword.training import schedule
from gensim_subword.vocabulary.huffman import Tree
from gensim_subword.vocabulary.sampling import ALWAYS, alias_table


def planned(sentences, **settings):
    model = FastText(vector_size=4, bucket=10, workers=1, **settings)
    model.build_vocab(sentences)
    return model, Twin(model, sentences).blocks()


@pytest.mark.parametrize("window", [1, 4, 10**9])
def test_every_pair_is_planned_once_across_block_edges(window, monkeypatch):
    monkeypatch.setattr(schedule, "affordable_length", lambda *_: 7)
    words = iter(range(100))
    sentences = [[str(next(words)) for _ in range(n)] for n in (1, 30, 0, 2, 6, 7, 13)]
    model, blocks = planned(sentences, window=window, shrink_windows=False, sample=0, min_count=1)
    name = model.wv.index_to_key
    pairs = [
        (name[block.words[centre.place]], name[block.words[j]])
        for block in blocks
        for centre in block.centres
        for j in range(centre.start, centre.stop)
    ]
    near = [(a, b) for s in sentences for a in s for b in s if abs(int(a) - int(b)) <= window]
    assert sorted(pairs) == sorted(near)


def test_subsampling_windows_negatives_and_step_sizes(lee):
    model, blocks = planned([[word for sentence in lee for word in sentence]] * 2, epochs=2)
    counts = model.wv.expandos["count"]
    centres = [(block.words[c.place], c) for block in blocks for c in block.centres]

    kept = np.bincount([word for word, _ in centres])
    ratio = 1e-3 * counts.sum() / counts[:10]
    np.testing.assert_allclose(kept[:10] / counts[:10], ratio**0.5 + ratio, rtol=0.12)

    reaches = Counter(centre.stop - centre.place - 1 for _, centre in centres)
    assert [reaches[n] / len(centres) for n in range(1, 6)] == pytest.approx([0.2] * 5, abs=0.01)

    negatives = np.array([row for _, c in centres for row, _ in c.groups[0][1:]])
    for top in 1, 30, 1000:
        share = (counts[:top] ** 0.75).sum() / (counts**0.75).sum()
        assert (negatives < top).mean() == pytest.approx(share, rel=0.08)
    assert all(label == 0 for w, c in centres for row, label in c.groups[0][1:] if row == w)

    alphas = [centre.alpha for _, centre in centres]
    assert alphas == sorted(alphas, reverse=True)
    assert (alphas[0], alphas[-1]) == pytest.approx((0.025, 0.01255), abs=0.0012)


@pytest.mark.parametrize("seed", range(30))
def test_alias_table_gives_back_its_shares(seed):
    random = np.random.default_rng(seed)
    weights = random.integers(0, [2, 4, 1000][seed % 3], random.integers(1, 60)) ** 2.0
    weights[0] += 1
    shares = weights / weights.sum()
    threshold, alias = alias_table(shares).T
    keep = threshold / ALWAYS
    found = (keep + np.bincount(alias, 1 - keep, len(shares))) / len(shares)
    np.testing.assert_allclose(found, shares, atol=1e-8)


def chances(tree, scores):
    paths = (tree.path(word) for word in range(len(tree)))
    return np.array([np.prod(1 / (1 + np.exp((2.0 * c - 1) * scores[n]))) for n, c in paths])


def test_huffman_tree_is_optimal_and_grows_without_moving_old_words():
    counts = np.array([45, 13, 12, 16, 9, 5])  # the textbook example, which costs 224 bits
    tree = Tree.build(counts)
    assert np.diff(tree.starts) @ counts == 224
    scores = np.random.default_rng(0).normal(size=9)
    before, after = (
        chances(tree, scores),
        chances(tree.grown(np.append(counts, [7, 1, 90])), scores),
    )
    assert before.sum() == pytest.approx(1) == after.sum()
    assert np.isclose(before, after[:6]).sum() == 5  # one shares its chance with the new words
