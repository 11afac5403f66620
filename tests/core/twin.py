"""The schedule in slow, obvious NumPy, around the update's twin, with a row for every bucket."""

from collections import Counter, defaultdict

import numpy as np
from gensim.models.fasttext import compute_ngrams_bytes, ft_hash_bytes

from gensim_subword.training import draws, update_twin
from gensim_subword.training.tuning import LONG_STEP, MINIBATCH, MINIBATCH_PUSH


def step(vectors, gains, outputs, group, alpha, running=True):
    rows, labels = (np.array(column) for column in zip(*group, strict=True))
    return update_twin.update(vectors, gains, outputs, rows, labels, alpha, running)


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
        self.rates = np.ones(len(self.inputs))
        self.rows = [
            np.array([i, *(len(wv) + b for b in buckets_of(word, model))])
            for i, word in enumerate(wv.index_to_key)
        ]

    def mass(self, word):
        rows = max(len(self.rows[word]) - self.model.sg, 1)
        return rows if self.model.composition == "mean" else 1

    def gain(self, word):
        return self.moves(word) @ np.bincount(self.rows[word])[self.rows[word]] / self.mass(word)

    def moves(self, word):
        """How far each of its rows takes a gradient."""
        return self.rates[self.rows[word]]

    def write_back(self, word, change):
        np.add.at(
            self.inputs, self.rows[word], np.outer(self.moves(word), change) / self.gain(word)
        )

    def bound_loads(self, limit, blocks, uses):
        """A bucket's load, as docs/training.md states it. Buckets with the same owners are one."""
        job, loads, owners = self.backend.job, np.zeros(len(self.inputs)), {}
        step = job.relative_step
        share = min(self.backend.schedule.block_length / len(job.corpus.tokens), 1)
        run = np.expm1(job.centres / len(job.corpus.tokens) * (2 * self.model.window + 1))
        held, cap = np.minimum(job.centres * share, uses + run), limit
        if self.model.composition == "sum":
            held *= [min(LONG_STEP / self.gain(word), 1) for word in job.objective.indexes]
        for word, times_held in zip(job.objective.indexes, held, strict=True):
            for row, times in zip(*np.unique(self.rows[word], return_counts=True), strict=True):
                loads[row] += blocks * step * times_held * times**2 / self.mass(word)
                owners.setdefault(row, []).append((word, times))
        same = Counter(tuple(each) for row, each in owners.items() if row >= len(self.rows))
        for row, each in owners.items():
            loads[row] *= same[tuple(each)] if row >= len(self.rows) else 1
        rows = [np.unique(self.rows[word]) for word in job.objective.indexes]
        copies = np.array([same[tuple(owners.get(row, ()))] or 1 for row in range(len(loads))])
        copies[: len(self.rows)] = 1
        while (
            np.average([(loads[r].clip(0, cap) / copies[r]).sum() for r in rows], weights=held)
            > 4 * limit
        ):
            cap /= 2
        self.rates = cap / np.maximum(loads, cap)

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
            loss, running = 0.0, self.backend.job.running_targets
            while vectors:
                pushes = centre.alpha * np.square(vectors[:MINIBATCH]).sum(axis=1).cumsum()
                size = max((pushes <= MINIBATCH_PUSH).sum(), 1)
                for group in centre.groups:
                    loss += step(
                        vectors[:size], gains[:size], outputs, group, centre.alpha, running
                    )
                vectors, gains = vectors[size:], gains[size:]
            return loss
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
        latest, waiting, active, held, loss = {}, [], [], {}, 0.0
        for place, word in enumerate(block.words):
            hold = latest.get(word)
            if not hold or (
                len(hold) >= max_uses and place - hold[-1] > self.backend.job.objective.span
            ):
                waiting.append(hold := [])
            hold.append(place)
            latest[word] = hold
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
                self.write_back(word, held[last] - start)
            active = [hold for hold in active if hold[0] >= needed]
        return loss

    def train_in_rounds(self, blocks_a_round, overlap, settling):
        def merged(changes):
            """Of (change, uses) from each block that met the row."""
            changes, uses = zip(*changes, strict=True)
            total, c = np.sum(changes, axis=0), overlap * max(settling / np.mean(uses), 1)
            return total * min(1, c * np.square(changes).sum() / max(total @ total, 1e-300))

        blocks, loss = self.blocks(), 0.0
        for at in range(0, len(blocks), blocks_a_round):
            by_word, by_output = defaultdict(list), defaultdict(list)
            for block in blocks[at : at + blocks_a_round]:
                vectors = {word: self.compose(word) for word in block.words}
                held, outputs = [vectors[word] for word in block.words], self.outputs.copy()
                loss += sum(self.predict(block, centre, held, outputs) for centre in block.centres)
                targets = (t for centre in block.centres for group in centre.groups for t in group)
                for row, uses in Counter(row for row, label in targets if label).items():
                    by_output[row].append((outputs[row] - self.outputs[row], uses))
                for word, uses in Counter(block.words).items():
                    by_word[word].append((vectors[word] - self.compose(word), uses))
            for row, changes in by_output.items():
                self.outputs[row] += merged(changes)
            for word, changes in by_word.items():
                self.write_back(word, merged(changes))
        return loss
