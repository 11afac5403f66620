import gzip
import os
from pathlib import Path

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gensim.test.utils import datapath

from gensim_subword import FastText, TextEncoder, Word2Vec, cluster, load
from gensim_subword.cluster import partitions
from gensim_subword.corpus.records import Records

pytestmark = pytest.mark.slow

LEE = datapath("lee_background.cor")
TEXTS = [*Path(LEE).read_text("utf-8").splitlines(), "", "naïve governmentally", "?"]


@pytest.fixture(scope="module")
def model():
    return FastText(corpus_file=LEE, vector_size=16, bucket=2000, epochs=1, workers=1)


@pytest.fixture
def encoder(model):
    return TextEncoder(model.wv)


@pytest.fixture
def table():
    return pd.DataFrame({"id": np.arange(len(TEXTS) + 1)[::-1], "body": [*TEXTS, None]})


@pytest.fixture
def folder(tmp_path, table):
    dd.from_pandas(table, npartitions=12).to_parquet(tmp_path / "in", write_index=False)
    return tmp_path / "in"


def assert_embedded(output, table, encoder, column="body"):
    result = pd.read_parquet(output)
    np.testing.assert_array_equal(np.stack(result.pop("vector")), encoder.transform(table[column]))
    pd.testing.assert_frame_equal(result, table, check_dtype=False)
    assert (output / "_SUCCESS").exists()


@pytest.mark.parametrize(
    "options", [{}, {"method": "dominant"}, {"method": "hybrid"}, {"remove_component": True}]
)
def test_a_data_frame_gets_the_encoders_rows(client, model, table, tmp_path, options):
    encoder = TextEncoder(model.wv, **options).fit(TEXTS)
    table.index = pd.Index(np.arange(len(table)) * 2, name="key")
    frame = dd.from_pandas(table, npartitions=12)
    cluster.embed(encoder, frame[frame.id % 100 > 50], tmp_path, client, column="body")
    assert_embedded(tmp_path, table[table.id % 100 > 50], encoder)


@pytest.mark.parametrize("dtype", [object, "category"])
def test_ids_survive_and_empty_partitions_stay_readable(client, encoder, table, tmp_path, dtype):
    table.index = np.arange(len(table)) * 3 + 100
    table["tags"] = [None] * 100 + [["a"]] * (len(table) - 100)
    table["body"] = table["body"].astype(dtype)
    with dask.config.set({"dataframe.convert-string": False}):
        frame = dd.from_pandas(table, npartitions=6)
        cluster.embed(encoder, frame[frame.id < 240], tmp_path, client, column="body")
    result, expected = pd.read_parquet(tmp_path), table[table.id < 240]
    assert list(result.index) == list(expected.index)
    assert [tags is None for tags in result.tags] == list(expected.tags.isna())
    np.testing.assert_array_equal(np.stack(result.vector), encoder.transform(expected.body))


def test_partition_keys_keep_their_values(client, encoder, tmp_path):
    keys = {"year": pd.array([1999, None], "Int64"), "zip": ["007", "12"]}
    table = pa.Table.from_pandas(pd.DataFrame({"body": TEXTS[:2], **keys}))
    pq.write_to_dataset(table, tmp_path / "in", partition_cols=list(keys))
    cluster.embed(encoder, tmp_path / "in", tmp_path / "out", client, column="body")
    found = pq.read_table(tmp_path / "out", columns=list(keys)).to_pydict()
    assert found == {"year": [1999, None], "zip": ["007", "12"]}


def test_csv_and_json_lines_are_read_as_on_one_machine(client, encoder, table, tmp_path):
    (tmp_path / "in").mkdir()
    table.to_csv(tmp_path / "in/1.csv")
    table.to_json(tmp_path / "in/2.jsonl", orient="records", lines=True)
    cluster.embed(encoder, tmp_path / "in", tmp_path / "out", client, column="body")
    names = ["1.csv"] * len(table) + ["2.jsonl"] * len(table)
    expected = pd.DataFrame({"file": names, "text": [*TEXTS, ""] * 2})
    assert_embedded(tmp_path / "out", expected, encoder, "text")

    records, settings = Records(tmp_path / "in", "body"), {"vector_size": 4, "epochs": 1}
    trained = cluster.train(records, client, **settings)
    assert trained.wv.index_to_key == FastText(corpus_file=records, **settings).wv.index_to_key


def test_parquet_files_keep_their_order_and_columns(client, encoder, table, folder, tmp_path):
    done = cluster.embed(encoder, folder, tmp_path / "out", client.scheduler.address, column="body")
    assert done[:4] == (12, 0, len(table), 3)
    assert_embedded(tmp_path / "out", table, encoder)
    assert list(dd.read_parquet(tmp_path / "out").id.compute(scheduler="sync")) == list(table.id)


def test_large_files_are_divided(client, encoder, table, tmp_path, monkeypatch):
    monkeypatch.setattr(partitions, "_BYTES_A_PARTITION", 50_000)
    (tmp_path / "in/year=2020").mkdir(parents=True)
    table.to_parquet(tmp_path / "in/year=2020/all.parquet", row_group_size=20)
    assert cluster.embed(encoder, tmp_path / "in", tmp_path / "a", client, column="body")[0] > 3
    assert_embedded(tmp_path / "a", table.assign(year=2020), encoder)

    (tmp_path / "text").mkdir()
    (tmp_path / "text/2.txt").write_bytes("\r\n".join(TEXTS).encode("utf-8-sig"))
    (tmp_path / "text/3.txt").write_bytes(b"")
    (tmp_path / "text/10.txt.gz").write_bytes(gzip.compress(b"stray\rreturn\n\n"))
    assert cluster.embed(encoder, tmp_path / "text", tmp_path / "b", client).partitions > 6
    names = ["2.txt"] * len(TEXTS) + ["10.txt.gz"] * 2
    expected = pd.DataFrame({"file": names, "text": [*TEXTS, "stray\rreturn", ""]})
    assert_embedded(tmp_path / "b", expected, encoder, "text")


@pytest.mark.parametrize("read", [Path, dd.read_parquet])
def test_a_rerun_does_only_what_is_missing(client, model, encoder, table, folder, tmp_path, read):
    out = tmp_path / "out"
    cluster.embed(encoder, read(folder), out, client, column="body")
    parts = sorted(out.glob("part-*"))
    parts.pop(3).rename(out / f".0123abcd.{parts[0].name}")
    parts.pop(7).unlink()
    times = [part.stat().st_mtime_ns for part in parts]

    model.save(tmp_path / "model")
    reloaded = TextEncoder(load(tmp_path / "model", mmap="r").wv).fit()
    assert cluster.embed(reloaded, read(folder), out, client, column="body").skipped == 10
    assert [part.stat().st_mtime_ns for part in parts] == times
    assert len(list(out.iterdir())) == 13
    if read is dd.read_parquet:  # which numbers each file's rows from 0
        table.index = read(folder).compute(scheduler="sync").index
    assert_embedded(out, table, encoder)


@pytest.mark.parametrize("read", [Path, dd.read_parquet])
def test_outputs_are_never_mixed(client, model, encoder, folder, tmp_path, read):
    out = tmp_path / "out"
    cluster.embed(encoder, read(folder), out, client, column="body")
    max(out.glob("part-*")).unlink()
    before = sorted(out.iterdir())

    def refused(encoder):
        with pytest.raises(ValueError, match="not from this model, these options and this input"):
            cluster.embed(encoder, read(folder), out, client, column="body")
        assert sorted(out.iterdir()) == before

    refused(TextEncoder(model.wv, "average"))
    refused(TextEncoder(FastText(corpus_file=LEE, vector_size=16, bucket=2000, epochs=2).wv))
    changed = pd.read_parquet(folder / "part.1.parquet")
    changed.loc[0, "id"] += 1
    changed.to_parquet(folder / "part.1.parquet")
    refused(encoder)


def test_the_model_reaches_each_worker_once(client, model, folder, tmp_path):
    class Tokenizer:
        def __call__(self, text):
            return text.split()

        def __getstate__(self):
            return {"log": tmp_path / "arrivals"}

        def __setstate__(self, state):
            with state["log"].open("a") as log:
                print(os.getpid(), file=log)

    encoder = TextEncoder(model.wv, tokenizer=Tokenizer())
    cluster.embed(encoder, folder, tmp_path / "out", client, column="body")
    arrivals = (tmp_path / "arrivals").read_text().split()
    pids = client.run(os.getpid).values()
    assert [arrivals.count(str(pid)) for pid in pids] == [1, 1]


def test_a_killed_worker_loses_no_partition(client, die_at, encoder, table, folder, tmp_path):
    doomed = die_at("gensim_subword.text.encoder", "TextEncoder", "encode", 2)
    cluster.embed(encoder, folder, tmp_path / "out", client, column="body")
    assert not doomed & client.nthreads().keys()
    assert_embedded(tmp_path / "out", table, encoder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "choose a column .* it has 'id', 'body'"),
        ({"column": "text"}, "no column called 'text'"),
        ({"column": "id"}, "holds int64, not text"),
        ({"column": "body", "vector_column": "id"}, "already has a column"),
    ],
)
def test_a_wrong_column_is_named(client, encoder, folder, tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        cluster.embed(encoder, folder, tmp_path / "out", client, **options)


def test_the_share_of_skipped_tokens_is_summed_over_partitions(client, tmp_path):
    wv = Word2Vec([["rain", "snow"]] * 9, sample=0, workers=1).wv
    frame = dd.from_pandas(pd.DataFrame({"body": ["rain zebra snow rain"] * 6}), npartitions=3)
    done = cluster.embed(TextEncoder(wv), frame, tmp_path, client)
    assert (done.rows, done.tally.share) == (6, 0.25)
