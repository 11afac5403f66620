"""One part of the corpus, which trains its own copy of the model."""

import dataclasses

from ..arrays import Floats
from ..corpus.encoded import EncodedCorpus
from ..training.backends import backend_for
from ..training.job import Job
from ..training.tuning import ROUNDS_A_SHARD, SHORTEST_BLOCK
from .rounds import Round
from .snapshot import BLOCK_LENGTH, KEPT, LOSS, PREDICTIONS, Snapshot

_BLOCKS_A_THREAD = 8  # in an average round


class Shard:
    def __init__(
        self,
        number: int,
        corpus: EncodedCorpus,
        model: Snapshot,
        tables: list[Floats],
        threads: int,
    ) -> None:
        self.tables, self._number, self._shards = tables, number, model.ledger.shape[1]
        settings = model.state.settings.replace(workers=threads, reproducible=False)
        state = dataclasses.replace(model.state, settings=settings)
        job = Job.of_state(state, corpus)
        network = job.network._replace(
            inputs=(*tables[:2], *job.network.inputs[2:]),
            outputs=(*tables[2:], *job.network.outputs[2:]),
        )
        # Merging undoes much of the targets' changes, but not what inputs had made of them.
        job = dataclasses.replace(job, network=network, running_targets=self._shards == 1)
        self.backend = backend_for(job)
        # A round is made of whole blocks, and should have some for every thread.
        average = len(corpus.tokens) * settings.epochs // (ROUNDS_A_SHARD * self._shards)
        longest = max(average // (_BLOCKS_A_THREAD * threads), SHORTEST_BLOCK)
        chosen = min(self.backend.schedule.block_length, longest)
        self.backend.keep_block_length(int(model.ledger[0, number, BLOCK_LENGTH]) or chosen)
        self.open_ledger(model.ledger)

    def open_ledger(self, ledger: Floats) -> None:
        """Go on from this shard's rows of it."""
        self.ledger = ledger[:, [self._number]]
        self.ledger[0, 0, BLOCK_LENGTH] = self.backend.schedule.block_length

    def train(self, step: Round) -> None:
        serial = step.epoch * self._shards + self._number
        epoch = self.backend.schedule.epoch(self.backend.job.settings, step.epoch, serial)
        tally = self.backend.run(epoch, step.turns(epoch.blocks))
        entry = tally.loss, tally.predictions, tally.kept
        self.ledger[step.epoch, 0, [LOSS, PREDICTIONS, KEPT]] += entry
