import csv
import gzip
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import TextEncoder, load
from gensim_subword.cli.main import run

TEXTS = ["Rain, storm", "", 'a "café"\nsoup', "zebra", "", "the bank", ""]
LINES = [text.replace("\n", " ") for text in TEXTS]


@pytest.fixture
def model(topical, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    topical.save_word2vec_format("model.vec")
    return load("model.vec").wv


@pytest.fixture
def expected(model):
    return TextEncoder(model).transform(TEXTS)


def embed(path, *options, output="out.npy"):
    assert run(["embed", "model.vec", str(path), "-o", output, *options]) == 0
    if output.endswith(".npy"):
        return np.load(output)
    return np.stack(pd.read_parquet(output)["vector"])


@pytest.mark.parametrize(
    ("ending", "encoding"),
    [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8"), ("\r\n", "utf-16"), ("\n", "cp1252")],
)
def test_a_row_for_each_line(expected, tmp_path, capsys, ending, encoding):
    (tmp_path / "t.txt").write_bytes("".join(line + ending for line in LINES).encode(encoding))
    rows = embed("t.txt", *([] if "utf-8" in encoding else ["--encoding", encoding]))
    assert rows.dtype == np.float32
    assert_array_equal(rows, expected)
    assert "4 of 7 rows had no usable word and are zero (counting from 0: 1, 3, 4, 6)" in (
        capsys.readouterr().err
    )


@pytest.mark.parametrize(("name", "pack"), [("t.txt", bytes), ("t.txt.gz", gzip.compress)])
def test_only_a_line_feed_ends_a_row(model, tmp_path, name, pack):
    (tmp_path / name).write_bytes(pack("rain\rsnow\u2028wind\x0cfrost\x85cloud\nsoup".encode()))
    expected = TextEncoder(model).transform(["rain snow wind frost cloud", "soup"])
    assert_array_equal(embed(name), expected)


def test_an_empty_file_gives_no_rows(model, tmp_path):
    (tmp_path / "t.txt").touch()
    assert embed("t.txt").shape == (0, 20)


@pytest.mark.parametrize(
    ("name", "separator", "options"),
    [("t.csv", ",", []), ("t.CSV", ";", []), ("t.csv.gz", ",", []), ("t.tsv", "\t", [])],
)
def test_a_column_of_a_table(expected, name, separator, options):
    pd.DataFrame({"id": range(7), "Text": TEXTS}).to_csv(name, sep=separator, index=False)
    assert_array_equal(embed(name, "--column", "text", *options), expected)


def test_a_single_column_keeps_its_commas_and_blank_lines(expected, tmp_path):
    with (tmp_path / "t.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([text] if text else [] for text in ["text", *TEXTS])
    assert_array_equal(embed("t.csv"), expected)


def test_quotation_marks_in_a_tsv_file_join_no_rows(model, tmp_path):
    (tmp_path / "t.tsv").write_text('1\t"rain\n2\tsoup"\n3\t' + "bank " * 30_000)
    expected = TextEncoder(model).transform(["rain", "soup", "bank"])
    assert_allclose(
        embed("t.tsv", "--no-header", "--no-quoted", "--column", "2"), expected, atol=1e-3
    )


@pytest.mark.parametrize("dtype", [object, "category"])
def test_parquet_in_and_out(expected, dtype):
    texts = pd.Series([text or None for text in TEXTS], dtype=dtype)
    pd.DataFrame({"id": range(7), "text": texts}).to_parquet("t.parquet", row_group_size=3)
    rows = embed("t.parquet", "--column", "text", output="out.parquet")
    assert rows.dtype == np.float32
    assert_array_equal(rows, expected)


@pytest.mark.parametrize(
    ("choice", "kept"), [("english", "rain soup"), ("4", "rain soup"), ("stop.txt", "the a")]
)
def test_stop_words(model, tmp_path, choice, kept):
    (tmp_path / "stop.txt").write_text("\ufeffRain\r\n\r\nsoup\r\n", encoding="utf-8")
    (tmp_path / "t.txt").write_text("the a rain soup")
    rows = embed("t.txt", "--method", "average", "--stop-words", choice)
    assert_allclose(rows, TextEncoder(model, "average").transform([kept]), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.csv", b"id,text\n1,rain\n", [], "with --column; it has 'id', 'text'"),
        ("t.csv", b"id,text\n1,rain\n", ["--column", "body"], "no column called 'body'"),
        ("t.csv", b"text,text\n1,rain\n", ["--column", "text"], "more than one column"),
        ("t.csv", b"id,text\n1,rain\n2,rain, snow\n", ["--column", "text"], "line 3: 3 fields"),
        ("t.csv", b'id,text\n1,"rain\n2,snow\n', ["--column", "text"], "unexpected end"),
        ("t.txt", b"rain\n" * 20_000 + b"caf\xe9\n", [], "--encoding"),
        ("t.txt", "rain\n".encode("utf-16-le"), [], "--encoding"),
        ("t.txt", b"rain\n", ["--encoding", "klingon"], "klingon"),
        ("t.txt.gz", gzip.compress(b"rain\n" * 100)[:-12], [], "cut short"),
        ("t.parquet", b"rain\n", [], "not a readable Parquet file"),
        ("t.txt", b"rain\n", ["--stop-words", "german"], "a number or a file"),
        ("t.txt", b"rain\n", ["-o", "out.csv"], ".npy or .parquet"),
        ("t.parquet", b"rain\n", ["-o", "t.parquet"], "would be overwritten"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_named_and_loses_nothing(
    model, tmp_path, capsys, name, content, options, message
):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "out.npy").write_text("earlier")
    assert run(["embed", "model.vec", name, "-o", "out.npy", *options]) != 0
    assert message in capsys.readouterr().err
    assert (tmp_path / "out.npy").read_text() == "earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"model.vec", "out.npy", name}


def test_a_column_of_numbers_is_refused(model, capsys):
    pd.DataFrame({"id": [1]}).to_parquet("t.parquet")
    assert run(["embed", "model.vec", "t.parquet", "-o", "out.npy"]) == 1
    assert "holds int64, not text" in capsys.readouterr().err


@pytest.mark.parametrize("spoilt", [slice(-4, None), slice(-60, -8), slice(4, 40)])
def test_a_damaged_part_is_named_however_late_it_comes(model, tmp_path, capsys, spoilt):
    (tmp_path / "parts").mkdir()
    data = bytearray(pd.DataFrame({"text": ["rain"] * 20_000}).to_parquet())
    (tmp_path / "parts/1.parquet").write_bytes(data)
    data[spoilt] = b"\xff" * len(data[spoilt])
    (tmp_path / "parts/2.parquet").write_bytes(data)
    assert run(["embed", "model.vec", "parts", "-o", "out.npy"]) == 1
    assert "2.parquet is not a readable Parquet file" in capsys.readouterr().err


def test_many_batches_keep_their_order_in_constant_memory(model, tmp_path):
    def peak(repeats):
        (tmp_path / "t.txt").write_text("rain\n\nsoup\n" * repeats)
        tracemalloc.start()
        run(["embed", "model.vec", "t.txt", "-o", "out.npy", "--workers", "1"])
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    rows = TextEncoder(model).transform(["rain", "", "soup"])
    assert peak(60_000) < 1.2 * peak(20_000)
    assert_array_equal(np.load("out.npy"), np.tile(rows, (20_000, 1)))


def test_hybrid_queries_take_their_weights_from_the_documents(model, tmp_path, capsys):
    pd.DataFrame({"id": range(len(TEXTS)), "body": TEXTS}).to_csv("documents.csv", index=False)
    (tmp_path / "queries.txt").write_text("zebar\nstrom\n")
    encoder = TextEncoder(model, "hybrid").fit(TEXTS)
    documents = embed("documents.csv", "--column", "body", "--method", "hybrid", output="d.parquet")
    assert "embed them with --fit documents.csv" in capsys.readouterr().err
    fit = "--fit", "documents.csv", "--fit-column", "body"
    queries = embed("queries.txt", "--method", "hybrid", *fit)
    assert_array_equal(documents, encoder.transform(TEXTS))
    assert_array_equal(queries, encoder.transform(["zebar", "strom"]))
    assert (queries @ documents.T).argmax(axis=1).tolist() == [3, 0]


def test_the_share_of_skipped_tokens_is_reported(model, tmp_path, capsys):
    (tmp_path / "t.txt").write_text("rain zebra\nsnow wind\n")
    embed("t.txt")
    assert "Skipped 1 of 4 tokens (25.0%)" in capsys.readouterr().err
