"""A slow, obvious NumPy twin of the kernels, in float64, with a row for every bucket."""

import itertools

import numpy as np

from gensim_subword.foundations.kernels.step import MAX_INPUTS
from gensim_subword.training import schedule


def cost(inputs, targets, labels):
    margins = inputs @ targets.T * labels
    return (np.logaddexp(0, -margins) * np.abs(labels)).sum()


def errors(inputs, targets, labels):
    """Minus the cost's derivative by each score."""
    return labels / (1 + np.exp(inputs @ targets.T * labels))


def step(vectors, gains, outputs, group, alpha):
    """Vectors and outputs change in place. A vector may be listed twice, and so may a row."""
    rows, labels = (np.array(column) for column in zip(*group, strict=True))
    targets = outputs[rows]
    loss = cost(np.array(vectors), targets, labels)
    steps = alpha * errors(np.array(vectors), targets, labels)
    for vector, gain, error in zip(vectors, gains, steps, strict=True):
        np.add.at(outputs, rows, np.outer(error, vector))
        vector += gain * error @ targets
    return loss


class Twin:
    """Starts from a model's weights, and follows its next `train()` call."""

    def __init__(self, model, sentences):
        self.model = model
        self.trainer = model._new_trainer(model._read(sentences, None))
        wv = model.wv
        self.inputs = np.concatenate([wv.vectors_vocab, wv.vectors_ngrams]).astype(float)
        self.outputs = model._outputs.data[:, : wv.vector_size].astype(float)
        self.rows = [
            np.array([i, *(len(wv) + b for b in wv.table.ngrams.buckets(word))])
            for i, word in enumerate(wv.index_to_key)
        ]

    def mass(self, word):
        return len(self.rows[word]) if self.model.composition == "mean" else 1

    def gain(self, word):
        return (np.bincount(self.rows[word]) ** 2).sum() / self.mass(word)

    def compose(self, word):
        return self.inputs[self.rows[word]].sum(axis=0) / self.mass(word)

    def blocks(self):
        epoch = self.model._plan_epoch(self.trainer, 0)
        text, objective = self.trainer.text, self.trainer.objective
        return list(
            schedule.drawn_blocks(text, objective, epoch, self.trainer.corpus.longest_sentence)
        )

    def predict(self, block, centre, held, outputs):
        """`held` maps a place in the block to its vector."""
        places = [j for j in range(centre.start, centre.stop) if j != centre.place]
        vectors, gains = [held[j] for j in places], [self.gain(block.words[j]) for j in places]
        if self.model.sg or not places:
            return sum(
                step(
                    vectors[at : at + MAX_INPUTS],
                    gains[at : at + MAX_INPUTS],
                    outputs,
                    group,
                    centre.alpha,
                )
                for at in range(0, len(places), MAX_INPUTS)
                for group in centre.groups
            )
        masses = np.array([self.mass(block.words[j]) for j in places])
        context = masses @ vectors / (masses.sum() if self.model.cbow_mean else 1)
        before, share = context.copy(), 1 if self.model.cbow_mean else 1 / masses.sum()
        loss = sum(
            step([context], [share], outputs, group, centre.alpha) for group in centre.groups
        )
        for vector, gain in zip(vectors, gains, strict=True):
            vector += gain * (context - before)
        return loss

    def train_freely(self, max_uses, after_centre=lambda trained: None):
        trained = itertools.count()
        return sum(
            self._train_block(block, max_uses, lambda: after_centre(next(trained)))
            for block in self.blocks()
        )

    def _train_block(self, block, max_uses, after_centre):
        seen, holds = {}, {}
        for place, word in enumerate(block.words):
            seen[word] = seen.get(word, -1) + 1
            holds.setdefault((word, seen[word] // max_uses), []).append(place)
        waiting, active, held, loss = sorted(holds.values()), [], {}, 0.0
        for i, centre in enumerate(block.centres):
            needed = min(
                (later.start for later in block.centres[i + 1 :]), default=len(block.words)
            )
            while waiting and waiting[0][0] < max(centre.stop, needed):
                places = waiting.pop(0)
                vector = self.compose(block.words[places[0]])
                held.update(dict.fromkeys(places, vector))
                active.append((places[-1], vector.copy()))
            loss += self.predict(block, centre, held, self.outputs)
            for last, start in [hold for hold in active if hold[0] < needed]:
                word = block.words[last]
                np.add.at(self.inputs, self.rows[word], (held[last] - start) / self.gain(word))
            active = [hold for hold in active if hold[0] >= needed]
            after_centre()
        return loss

    def train_in_rounds(self, blocks_a_round, overlap):
        blocks, loss = self.blocks(), 0.0
        for at in range(0, len(blocks), blocks_a_round):
            by_word, by_output = {}, []
            for block in blocks[at : at + blocks_a_round]:
                vectors = {word: self.compose(word) for word in block.words}
                held, outputs = [vectors[word] for word in block.words], self.outputs.copy()
                loss += sum(self.predict(block, centre, held, outputs) for centre in block.centres)
                by_output.append(outputs - self.outputs)
                for word, vector in vectors.items():
                    by_word.setdefault(word, []).append(vector - self.compose(word))
            self.outputs += [merged(row, overlap) for row in np.stack(by_output, axis=1)]
            for word, changes in by_word.items():
                np.add.at(self.inputs, self.rows[word], merged(changes, overlap) / self.gain(word))
        return loss


def merged(changes, c):
    total = np.sum(changes, axis=0)
    return total * min(1, c * np.square(changes).sum() / max(total @ total, 1e-300))
