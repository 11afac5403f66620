"""The binary tree of hierarchical softmax."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, starts_of


@dataclass(frozen=True)
class Tree:
    """Each word's path from the root: the entries `[starts[w], starts[w + 1])` of the others."""

    starts: Ints
    nodes: Ints  # n words have the inner nodes 0 to n - 2
    codes: Ints  # the branch taken; as in gensim, 0 is the one that a high score predicts

    def __len__(self) -> int:
        return len(self.starts) - 1

    def checked(self) -> "Tree":
        """For a tree from outside, whose nodes the kernels will trust."""
        rising = self.starts[0] == 0 and (np.diff(self.starts) >= 0).all()
        complete = rising and self.starts[-1] == len(self.nodes) == len(self.codes)
        if not complete or ((self.nodes < 0) | (self.nodes >= len(self)) | (self.codes > 1)).any():
            raise ValueError("the tree for hierarchical softmax does not fit the vocabulary")
        return self

    @classmethod
    def build(cls, counts: Ints) -> "Tree":
        """Huffman's tree. Ties fall as in fastText, whose files hold its weights but no tree."""
        words = len(counts)
        leaves = np.argsort(-counts, kind="stable").tolist()
        weights = counts.tolist()
        parents, codes = [-1] * (2 * words - 1), [0] * (2 * words - 1)
        oldest = words
        for node in range(words, 2 * words - 1):
            weight = 0
            for code in (1, 0):
                if leaves and (oldest == node or weights[leaves[-1]] < weights[oldest]):
                    child = leaves.pop()
                else:
                    child, oldest = oldest, oldest + 1
                parents[child], codes[child] = node, code
                weight += weights[child]
            weights.append(weight)
        return cls._from_parents(np.array(parents), np.array(codes, np.uint8), words)

    @classmethod
    def _from_parents(cls, parents: Ints, branches: Ints, words: int) -> "Tree":
        levels = []
        climbers: Ints = np.arange(words)
        at = climbers
        depths = np.zeros(words, np.int64)
        while (below_root := parents[at] >= 0).any():
            climbers, at = climbers[below_root], at[below_root]
            levels.append((climbers, at))
            depths[climbers] += 1
            at = parents[at]
        starts = starts_of(depths)
        nodes, codes = np.zeros(starts[-1], np.int32), np.zeros(starts[-1], np.uint8)
        for height, (climbers, at) in enumerate(levels, 1):
            nodes[starts[climbers + 1] - height] = parents[at] - words
            codes[starts[climbers + 1] - height] = branches[at]
        return cls(starts, nodes, codes)

    def path(self, word: int) -> tuple[Ints, Ints]:
        span = slice(self.starts[word], self.starts[word + 1])
        return self.nodes[span], self.codes[span]

    def paths_of(self, words: Ints) -> "Tree":
        lengths = self.starts[words + 1] - self.starts[words]
        starts = starts_of(lengths)
        entries = np.arange(starts[-1]) + np.repeat(self.starts[words] - starts[:-1], lengths)
        return Tree(starts, self.nodes[entries], self.codes[entries])

    def pruned(self, words: Ints) -> tuple["Tree", Ints]:
        """The tree of some words, and the old nodes that it keeps: where they part ways."""
        paths = self.paths_of(words)
        taken = np.zeros((2, len(self)), bool)
        taken[paths.codes, paths.nodes] = True
        forks = taken[0] & taken[1]
        needed = forks[paths.nodes]
        nodes = (np.cumsum(forks, dtype=np.int32) - 1)[paths.nodes[needed]]
        tree = Tree(starts_of(needed)[paths.starts], nodes, paths.codes[needed])
        return tree, np.flatnonzero(forks)

    def grown(self, counts: Ints) -> "Tree":
        """A tree for more words, in which every old path still stands, so its weights do too.

        The new words hang in a tree of their own, in the place of one rare word, which joins them.
        """
        old = len(self)
        if old == len(counts):
            return self
        rare = np.flatnonzero(counts[:old] <= np.median(counts[:old]))
        host = int(rare[np.argmin(np.diff(self.starts)[rare])])
        leaves = np.r_[host, old : len(counts)]
        graft = Tree.build(counts[leaves])
        stems = self.paths_of(np.r_[:old, np.full(len(counts) - old, host)])
        lengths = np.diff(stems.starts)
        lengths[leaves] += np.diff(graft.starts)
        ends = np.repeat(stems.starts[leaves + 1], np.diff(graft.starts))
        nodes = np.insert(stems.nodes, ends, graft.nodes + old - 1)
        return Tree(starts_of(lengths), nodes, np.insert(stems.codes, ends, graft.codes))

    @classmethod
    def from_paths(cls, nodes: tuple[Ints, ...], codes: tuple[Ints, ...]) -> "Tree":
        return cls(
            starts_of(np.array([len(path) for path in nodes])),
            np.concatenate(nodes).astype(np.int32),
            np.concatenate(codes).astype(np.uint8),
        ).checked()
