"""The model between the client and the workers, with the account of what went into it."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..weights.compose import InputRows
from ..weights.state import ModelState

# The columns of a ledger, which has a row for each epoch and shard.
COLUMNS = 6
LOSS, PREDICTIONS, KEPT, BYTES_SENT, BYTES_RECEIVED, BLOCK_LENGTH = range(COLUMNS)


@dataclass(frozen=True)
class Snapshot:
    """As a full merge left it, or as the job begins."""

    state: ModelState
    rounds: int
    ledger: Floats
    busy: list[Ints]  # for each table, the rows that are merged in every round

    @property
    def tables(self) -> list[Floats]:
        """The words' own rows, the n-grams', `syn1neg` and `syn1`. Some may be empty."""
        (own, table), outputs = self.state.inputs, self.state.outputs[:2]
        return [own, table.rows, *(own[:0] if rows is None else rows for rows in outputs)]

    def holding(self, tables: list[Floats], copy: bool = False) -> "Snapshot":
        """The same with other tables, which may be padded."""
        state, size = self.state, self.state.settings.vector_size
        own, shared, syn1neg, syn1 = (
            np.array(rows, order="C") if copy else rows
            for rows in (tables[0][:, :size], tables[1], tables[2][:, :size], tables[3][:, :size])
        )
        inputs = InputRows(own, dataclasses.replace(state.inputs.table, data=shared))
        outputs = state.outputs._replace(
            syn1neg=syn1neg if len(syn1neg) else None, syn1=syn1 if len(syn1) else None
        )
        state = dataclasses.replace(state, inputs=inputs, outputs=outputs)
        return dataclasses.replace(self, state=state)
