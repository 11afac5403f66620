"""`embed`: a column of texts to a folder of Parquet files, on a cluster.

A file's name holds its place and a digest of the encoder and of its own input. So the folder's
listing alone says what is done, and shows any file that another job wrote.
"""

import copy
import dataclasses
import hashlib
import logging
import os
import re
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import dask
import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from dask.tokenize import tokenize
from distributed import Client, KilledWorker, as_completed

from ..corpus.records import Records
from ..corpus.tables import check_holds_text, find_column
from ..files import PathLike, replacing
from ..keyed.tables import ngram_table_of
from ..text.encoder import TextEncoder
from ..text.tally import Tally
from .connection import connected, live_workers
from .partitions import TEXT_COLUMN, Frame, Lines, Partition, partition_files

logger = logging.getLogger(__name__)

_PART = re.compile(r"part-([0-9]{7})-[0-9a-f]{16}\.parquet")
_UNFINISHED = re.compile(r"\.[0-9a-f]+\." + _PART.pattern)
_COMPLETE = "_SUCCESS"


class Embedded(NamedTuple):
    """What one run did. Rows and tokens of partitions that were already there are not counted."""

    partitions: int
    skipped: int
    rows: int
    empty: int  # rows with no usable word, whose vectors are zero
    tally: Tally


class _Written(NamedTuple):
    number: int
    name: str
    rows: int
    empty: int
    tally: Tally


class _Job(NamedTuple):
    folder: Path
    column: str | None
    vector_column: str
    digest: str


def embed(
    encoder: TextEncoder,
    source: Any,
    output: PathLike,
    client: Client | str,
    *,
    column: str | None = None,
    vector_column: str = "vector",
    encoding: str = "utf-8-sig",
    progress: Callable[[int, int], None] | None = None,
) -> Embedded:
    """Write `source`, with a column of vectors added, to the folder `output`.

    Args:
        source: A Dask DataFrame, a file, a folder of files, or `Records` of a file or a folder.
        output: A folder that this machine and every worker see at the same path. If it holds part
            of the same job, only the rest is done; if of another, nothing is.
        client: A Dask client, or a scheduler's address.
        column: The column of texts, unless there is only one.
        progress: Called with the number of partitions done, and their total.
    """
    if not isinstance(encoder, TextEncoder):
        raise TypeError(f"expected a TextEncoder, such as TextEncoder(model.wv); got {encoder!r}")
    encoder = copy.copy(encoder)
    encoder.workers = 1  # Dask runs a partition on each thread.
    encoder.encode([])  # A bad option fails here, and not on every worker.
    folder = Path(output).expanduser().absolute()
    partitions, column = _partitions(source, column, encoding, folder)
    job = _Job(folder, column, vector_column, _digest_of(encoder, column, vector_column))

    with connected(client) as client:
        live_workers(client)
        folder.mkdir(exist_ok=True)
        if not all(client.run(os.path.isdir, str(folder)).values()):
            raise FileNotFoundError(f"a worker cannot find {folder}; they all need it at that path")
        names = _already_done(client, job, partitions)
        missing = [number for number in range(len(partitions)) if number not in names]
        rows, empty, tally = 0, 0, Tally()
        for part in _write_all(client, job, encoder, partitions, missing):
            names[part.number] = part.name
            rows, empty, tally = rows + part.rows, empty + part.empty, tally + part.tally
            if progress is not None:
                progress(len(names), len(partitions))
        _check_written(folder, set(names.values()))
        _match_schemas(client, [folder / names[number] for number in sorted(names)])
    _mark_complete(folder)
    if empty:
        logger.warning("%d of %d texts have no usable word, so their rows are zero", empty, rows)
    tally.warn_if_many()
    return Embedded(len(partitions), len(partitions) - len(missing), rows, empty, tally)


def _partitions(
    source: Any, column: str | None, encoding: str, folder: Path
) -> tuple[list[Any], str | None]:
    if isinstance(source, str | os.PathLike | Records):
        records = Records.of(source, encoding)
        records = dataclasses.replace(records, column=column or records.column)
        if not isinstance(path := records.source, str | os.PathLike):
            raise TypeError("a cluster embeds one file or one folder")
        if folder.resolve().is_relative_to(Path(path).resolve()):
            raise ValueError(f"the output {folder} must lie outside the input {path}")
        partitions = partition_files(Path(path), records)
        return partitions, TEXT_COLUMN if isinstance(partitions[0], Lines) else records.column
    if not (dask.is_dask_collection(source) and hasattr(source, "map_partitions")):
        raise TypeError(f"source must be a path or a Dask DataFrame, not {type(source).__name__}")
    frame = source if hasattr(source, "columns") else source.to_frame(source.name or TEXT_COLUMN)
    return [dask.delayed(Frame)(part) for part in frame.to_delayed()], column


def _digest_of(encoder: TextEncoder, *facts: object) -> str:
    wv = encoder.wv
    table = ngram_table_of(wv)
    digest = hashlib.sha256(ascii([wv.index_to_key, facts, version("gensim-subword")]).encode())
    for array in wv.vectors, wv.expandos.get("count"), table.data, table.index:
        digest.update(b"" if array is None else np.ascontiguousarray(array).ravel().data)
    cutting = [getattr(wv, name, None) for name in ("tokenizer", "owned_pieces_only")]
    cutting += [repr(table.ngrams), table.composition]
    if phrases := getattr(wv, "phrase_table", None):  # sorted, since a set's order varies
        cutting += [sorted(phrases["phrases"] or ()), sorted(phrases["connectors"])]
    options = {k: v for k, v in vars(encoder).items() if k != "wv" and not k.startswith("_")}
    options = {"component_": None, "counts_": None} | options
    digest.update(tokenize(cutting, options).encode())
    return digest.hexdigest()


def _already_done(client: Client, job: _Job, partitions: list[Any]) -> dict[int, str]:
    """The names of the finished files, after checking that every one belongs to this job."""
    found = sorted(_listing(job.folder))
    places = [int(match[1]) for match in map(_PART.fullmatch, found) if match]
    names = [dask.delayed(_name)(job, at, partitions[at]) for at in places if at < len(partitions)]
    _refuse_strangers(job.folder, set(found) - set(client.gather(client.compute(names))))
    if len(found) < len(partitions):
        (job.folder / _COMPLETE).unlink(missing_ok=True)
    return dict(zip(places, found, strict=True))


def _write_all(
    client: Client, job: _Job, encoder: TextEncoder, partitions: list[Any], numbers: list[int]
) -> Iterator[_Written]:
    if not numbers:
        return
    (shared,) = client.scatter([encoder], broadcast=True, hash=False)
    write, run = dask.delayed(_write), uuid.uuid4().hex
    futures = client.compute(
        [
            write(job, at, partitions[at], shared, dask_key_name=f"embed-{run}-{at}")
            for at in numbers
        ]
    )
    waiting = as_completed(futures, loop=client.loop)
    del futures  # A finished task that is still wanted would run again if its worker died.
    try:
        for future in waiting:
            yield future.result()
    except (KilledWorker, CancelledError):
        raise RuntimeError(
            "workers were lost, perhaps for lack of memory; run again to do the missing partitions"
        ) from None
    finally:
        waiting.clear()


def _name(job: _Job, number: int, partition: Partition) -> str:
    digest = hashlib.sha256((job.digest + partition.digest()).encode()).hexdigest()
    return f"part-{number:07d}-{digest[:16]}.parquet"


def _write(job: _Job, number: int, partition: Partition, encoder: TextEncoder) -> _Written:
    name, rows, empty, tally = _name(job, number, partition), 0, 0, Tally()
    tables = partition.tables()
    first = next(tables)
    column, width = _text_column(first.schema, job), encoder.vector_size
    schema = first.schema.append(pa.field(job.vector_column, pa.list_(pa.float32(), width)))
    # Floats this varied gain nothing from a dictionary, from compression or from statistics.
    others = [leaf.name for leaf in first.schema]
    options = {"use_dictionary": others, "write_statistics": others}
    options["compression"] = dict.fromkeys(others, "snappy")  # type: ignore[assignment]
    with replacing(job.folder / name) as path, pq.ParquetWriter(path, schema, **options) as writer:
        for table in filter(len, chain([first], tables)):
            vectors, zero = encoding = encoder.encode(table[column])
            added = pa.FixedSizeListArray.from_arrays(vectors.ravel(), width)
            writer.write_table(pa.table([*table.columns, added], schema=schema))
            rows, empty, tally = rows + len(table), empty + len(zero), tally + encoding.tally
    return _Written(number, name, rows, empty, tally)


def _text_column(schema: pa.Schema, job: _Job) -> str:
    names = schema.names
    if job.vector_column in names:
        raise ValueError(f"the input already has a column called {job.vector_column!r}")
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in names if name not in index or name == job.column]
    column = names[find_column("the input", names, job.column)]
    check_holds_text(schema.field(column), "the input")
    return str(column)


def _match_schemas(client: Client, files: list[Path]) -> None:
    """Readers need one schema, and a partition that is empty or all null has no types to go by."""
    schemas = client.gather(client.map(pq.read_schema, files, pure=False))
    try:
        common = pa.unify_schemas(schemas, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
        raise ValueError(
            f"the input's partitions have columns that do not agree: {error}"
        ) from None
    common = next((schema for schema in schemas if schema == common), common)  # for its metadata
    odd = [file for file, schema in zip(files, schemas, strict=True) if schema != common]
    client.gather(client.map(_rewrite, odd, schema=common, pure=False))


def _rewrite(file: Path, schema: pa.Schema) -> None:
    with replacing(file) as path, pq.ParquetWriter(path, schema) as writer:
        for batch in ds.dataset(file, schema=schema).to_batches():
            writer.write_batch(batch)


def _listing(folder: Path) -> set[str]:
    """The files that a Parquet reader would take."""
    return {path.name for path in folder.iterdir() if path.name[0] not in "._"}


def _refuse_strangers(folder: Path, names: set[str]) -> None:
    if names:
        raise ValueError(
            f"{folder} holds {min(names)}, which is not from this model, these options and this "
            "input; name another folder, or empty this one"
        )


def _check_written(folder: Path, names: set[str]) -> None:
    found = _listing(folder)
    _refuse_strangers(folder, found - names)
    if names - found:
        raise FileNotFoundError(f"the workers' {folder} is not this machine's; it must be shared")


def _mark_complete(folder: Path) -> None:
    for path in folder.iterdir():
        if _UNFINISHED.fullmatch(path.name):
            path.unlink(missing_ok=True)
    (folder / _COMPLETE).touch()
