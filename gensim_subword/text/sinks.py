"""Writing vectors to `.npy` or Parquet as they come, without knowing how many there will be."""

from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..corpus.tables import import_parquet, is_parquet

Writer = Callable[[Path, Iterable[Floats], int], None]


def choose_writer(path: Path) -> Writer:
    if is_parquet(path):
        import_parquet()
        return _write_parquet
    if path.suffix.lower() == ".npy":
        return _write_npy
    raise ValueError(f"cannot tell the format of {path}; end its name with .npy or .parquet")


def _write_npy(path: Path, batches: Iterable[Floats], width: int) -> None:
    header = {"descr": np.dtype(np.float32).str, "fortran_order": False}
    rows = 0
    with path.open("wb") as file:
        # NumPy pads the header, so that the count of rows can grow in place.
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (0, width)})
        for batch in batches:
            file.write(batch.data)
            rows += len(batch)
        file.seek(0)
        np.lib.format.write_array_header_1_0(file, {**header, "shape": (rows, width)})


def _write_parquet(path: Path, batches: Iterable[Floats], width: int) -> None:
    import pyarrow as pa

    schema = pa.schema([("vector", pa.list_(pa.float32(), width))])
    # Floats this varied gain nothing from a dictionary or from compression.
    options = {"use_dictionary": False, "compression": "none", "write_statistics": False}
    with import_parquet().ParquetWriter(path, schema, **options) as writer:
        for batch in batches:
            column = pa.FixedSizeListArray.from_arrays(batch.ravel(), width)
            writer.write_table(pa.table([column], schema=schema))
