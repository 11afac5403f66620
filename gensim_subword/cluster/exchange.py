"""What shards tell one another after a round, and how a worker's tables take it in.

Rows travel in *pieces*, which are the same on every worker. Threads share out the pieces, and so
do the workers that merge them: each takes one *slice* of the list.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..arrays import Floats, Ints
from ..threads import in_batches
from ..weights.allocation import new_rows
from . import changes
from .changes import Changes

Piece = tuple[int, int]  # a table, and a place in the list of its rows that travel
Result = TypeVar("Result")

_ROWS_A_PIECE = 2048  # at the default size, they stay in a core's cache while they are worked on


@dataclass(frozen=True)
class Parcel:
    """The changes to a slice of the pieces, and the ledger of the shards that made them."""

    pieces: dict[Piece, Changes]
    ledger: Floats

    def __sizeof__(self) -> int:
        """Dask asks, to keep its transfers within a worker's memory."""
        return size_of(self.pieces)


class Weights:
    """The tables as the workers have agreed on them. Each shard trains a copy of its own.

    Between full merges only the busy rows move, so a copy of those is enough to go back.
    """

    def __init__(self, agreed: Sequence[Floats], busy: Sequence[Ints], threads: int) -> None:
        self.agreed, self._busy, self._threads = agreed, busy, threads
        self._kept = [table[rows] for table, rows in zip(agreed, busy, strict=True)]

    def new_copy(self) -> list[Floats]:
        copies = [new_rows(*table.shape) for table in self.agreed]
        self.reset(copies)
        return copies

    def reset(self, trained: Sequence[Floats]) -> None:
        for copy, table in zip(trained, self.agreed, strict=True):
            copy[:] = table

    def take(self, trained: Sequence[Floats], full: bool) -> dict[Piece, Changes]:
        """What a copy has learned: in every row, or only in the busy ones."""
        listed = [np.arange(len(table)) for table in self.agreed] if full else self._busy

        # In one array: Dask has malloc return small ones to the system, to be faulted in again.
        rooms = [changes.room_for(len(rows), self.agreed[0]) for rows in listed]

        def find(piece: Piece) -> Changes:
            table, part = piece[0], slice(piece[1], piece[1] + _ROWS_A_PIECE)
            rows, room = listed[table][part], rooms[table][part]
            return changes.find(trained[table], self.agreed[table], rows, room)

        pieces = [
            (table, at)
            for table, rows in enumerate(listed)
            for at in range(0, len(rows), _ROWS_A_PIECE)
        ]
        return _for_each(find, pieces, self._threads)

    def catch_up(
        self,
        merged: dict[Piece, Changes],
        copies: Sequence[tuple[Sequence[Floats], dict[Piece, Changes]]],
    ) -> None:
        """In each copy, put the merged changes in place of those it sent. It keeps any newer."""

        def apply(piece: Piece) -> None:
            changes.add(merged[piece], self.agreed[piece[0]])
            for trained, sent in copies:
                changes.add(merged[piece], trained[piece[0]])
                changes.add(sent[piece], trained[piece[0]], -1)

        _for_each(apply, merged, self._threads)

    def commit(self, merged: dict[Piece, Changes], copies: Sequence[Sequence[Floats]]) -> None:
        """Take in a full merge, after which all the copies are the same."""

        def apply(piece: Piece) -> None:
            changes.add(merged[piece], self.agreed[piece[0]])
            for trained in copies:
                changes.copy_changed(merged[piece], self.agreed[piece[0]], trained[piece[0]])

        _for_each(apply, merged, self._threads)
        for table, rows, kept in zip(self.agreed, self._busy, self._kept, strict=True):
            table.take(rows, axis=0, out=kept, mode="clip")  # the default mode would buffer

    def go_back(self) -> None:
        """To the last full merge."""
        for table, rows, kept in zip(self.agreed, self._busy, self._kept, strict=True):
            table[rows] = kept


def size_of(pieces: dict[Piece, Changes]) -> int:
    return sum(piece.nbytes for piece in pieces.values())


def deal(pieces: dict[Piece, Changes], ledger: Floats, slices: int) -> list[Parcel]:
    listed = list(pieces.items())
    return [Parcel(dict(listed[number::slices]), ledger) for number in range(slices)]


def merge(threads: int, *parcels: Parcel) -> Parcel:
    """One parcel from each shard's for the same slice, in the order of the shards."""
    listed = parcels[0].pieces
    lines = next(iter(listed.values()), np.zeros((0, 0), np.uint32))
    room = np.empty((len(listed), _ROWS_A_PIECE, lines.shape[1]), lines.dtype)
    rooms = dict(zip(listed, room, strict=True))
    pieces = _for_each(
        lambda piece: changes.merge([parcel.pieces[piece] for parcel in parcels], rooms[piece]),
        listed,
        threads,
    )
    return Parcel(pieces, np.concatenate([parcel.ledger for parcel in parcels], axis=1))


def joined(slices: Sequence[Parcel]) -> dict[Piece, Changes]:
    return {piece: found for parcel in slices for piece, found in parcel.pieces.items()}


def _for_each(
    work: Callable[[Piece], Result], pieces: Iterable[Piece], threads: int
) -> dict[Piece, Result]:
    listed, results = list(pieces), {}

    def do(batch: slice) -> None:
        results[listed[batch.start]] = work(listed[batch.start])

    in_batches(do, len(listed), 1, threads)
    return {piece: results[piece] for piece in listed}
