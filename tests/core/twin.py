"""The schedule in slow, obvious NumPy, around the update's twin, with a row for every bucket."""

import numpy as np
from gensim.models.fasttext import compute_ngrams_bytes, ft_hash_bytes

from gensim_subword.training import draws, update_twin
from gensim_subword.training.tuning import MINIBATCH


def step(vectors, gains, outputs, group, alpha):
    rows, labels = (np.array(column) for column in zip(*group, strict=True))
    return update_twin.update(vectors, gains, outputs, rows, labels, alpha)


def outputs_of(model):
    return np.concatenate([getattr(model, n) for n in ("syn1neg", "syn1") if hasattr(model, n)])


def buckets_of(word, model):
    ngrams = compute_ngrams_bytes(word, model.min_n, model.max_n)
    whole = [] if model.whole_word_ngram else [f"<{word}>".encode()]
    return [ft_hash_bytes(ngram) % model.bucket for ngram in ngrams if ngram not in whole]


class Twin:
    """Starts from a model's weights, and follows its next `train()` call."""

    def __init__(self, model, sentences):
        self.model = model
        self.backend = model._backend(model.read_corpus(sentences))
        wv = model.wv
        self.inputs = np.concatenate([wv.vectors_vocab, wv.vectors_ngrams]).astype(float)
        self.outputs = outputs_of(model).astype(float)
        self.rows = [
            np.array([i, *(len(wv) + b for b in buckets_of(word, model))])
            for i, word in enumerate(wv.index_to_key)
        ]

    def mass(self, word):
        return len(self.rows[word]) if self.model.composition == "mean" else 1

    def gain(self, word):
        return (np.bincount(self.rows[word]) ** 2).sum() / self.mass(word)

    def compose(self, word):
        return self.inputs[self.rows[word]].sum(axis=0) / self.mass(word)

    def blocks(self):
        job = self.backend.job
        epoch = self.backend.schedule.epoch(job.settings, 0, len(self.model.epoch_losses))
        return list(draws.drawn_blocks(job, epoch))

    def predict(self, block, centre, held, outputs):
        """`held` maps a place in the block to its vector."""
        places = [j for j in range(centre.start, centre.stop) if j != centre.place]
        vectors, gains = [held[j] for j in places], [self.gain(block.words[j]) for j in places]
        if self.model.sg or not places:
            return sum(
                step(
                    vectors[at : at + MINIBATCH],
                    gains[at : at + MINIBATCH],
                    outputs,
                    group,
                    centre.alpha,
                )
                for at in range(0, len(places), MINIBATCH)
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

    def train_freely(self, max_uses):
        return sum(self.train_block(block, max_uses) for block in self.blocks())

    def train_block(self, block, max_uses):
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
