"""Fewer dimensions, by principal components."""

import dataclasses

import numpy as np

from ..arrays import Floats, unit_rows
from ..weights.allocation import new_rows
from ..weights.compose import InputRows
from ..weights.exporting import Rows, known_rows, slices_of
from ..weights.outputs import OutputRows
from ..weights.state import ModelState
from .examples import known_places
from .solver import Listener, finite_lengths


def principal_axes(rows: Floats) -> Floats:
    """Unit vectors, the one along which the rows' directions reach farthest first.

    The mean is not taken out: a word is a sum of rows, and cosines are about the origin.
    """
    finite_lengths(rows)
    directions = unit_rows(rows)
    axes = np.linalg.eigh((directions.T @ directions).astype(np.float64))[1]
    return np.ascontiguousarray(axes.T[::-1], np.float32)


def projected(state: ModelState, size: int, listener: Listener) -> tuple[ModelState, Floats]:
    """The model in `size` dimensions, and their axes in the old space."""
    axes = principal_axes(known_rows(state)[known_places(state.vocabulary)])[:size]

    def project(rows: Rows) -> Floats:
        narrow = new_rows(len(rows), size)
        for batch in slices_of(rows):
            listener("projecting", batch.start / len(rows))
            narrow[batch] = rows[batch] @ axes.T
        return narrow

    own, table = state.inputs
    table = dataclasses.replace(table, data=project(table.rows), vector_size=size)
    syn1neg, syn1, vectors = (
        None if rows is None else project(rows) for rows in (*state.outputs[:2], state.vectors)
    )
    return dataclasses.replace(
        state,
        settings=state.settings.replace(vector_size=size),
        inputs=InputRows(project(own), table),
        outputs=OutputRows(syn1neg, syn1, state.outputs.tree),
        vectors=vectors,
    ), axes
