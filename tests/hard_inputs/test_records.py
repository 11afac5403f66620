"""Tables and folders give what their texts give as plain lines, or an error that says why."""

import csv
import gzip
import io
import json
import sys
import tracemalloc
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import Doc2Vec, FastText, Records, TextEncoder, Word2Vec, load
from gensim_subword.cli.main import run

TEXTS = ['the café opens, "early"', "a naïve baker\nwalks there", '"the" baker; opens\tit'] * 6
FRAME = pd.DataFrame({"id": range(18), "url": "https://example.org", "text": TEXTS})
SMALL = {"vector_size": 6, "workers": 1, "sample": 0}
FLAGS = ["--vector-size", "6", "--workers", "1", "--sample", "0"]


def excel(path):
    path.write_text("sep=;\r\n" + FRAME.to_csv(sep=";", index=False), "utf-8-sig", newline="")


WRITERS = {
    "t.csv": lambda path: FRAME.to_csv(path),
    "t.csv.bz2": lambda path: FRAME.to_csv(path, sep="|", index=False),
    "excel.csv": excel,
    "t.tsv": lambda path: FRAME.to_csv(path, sep="\t"),
    "all.tsv": lambda path: FRAME.to_csv(path, sep="\t", quoting=csv.QUOTE_ALL),
    "t.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.json.gz": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "t.parquet": lambda path: FRAME.to_parquet(path),
    "t.parquet.gzip": lambda path: FRAME.to_parquet(path, compression="gzip"),
    "columns.parquet.gz": lambda path: FRAME.to_parquet(path, compression="gzip"),
    "t.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def clean():
    return FastText([text.split() for text in TEXTS], **SMALL)


def assert_same(model, clean):
    assert model.wv.index_to_key == clean.wv.index_to_key
    assert_array_equal(model.wv.vectors, clean.wv.vectors)


def refusal(capsys, *arguments):
    assert run(list(arguments)) != 0
    assert not Path("out").exists()
    return capsys.readouterr().err


@pytest.mark.parametrize("name", WRITERS)
def test_a_column_trains_and_embeds_as_its_texts(name, clean, capsys):
    WRITERS[name](Path(name))
    assert list(Records(name, "text")) == TEXTS
    assert "'id', 'url', 'text'" in refusal(capsys, "train", name, "-o", "out")
    assert run(["train", name, "--column", "text", "-o", "out", *FLAGS]) == 0
    assert_same(load("out"), clean)
    assert run(["embed", "out", name, "--column", "text", "-o", "out.npy"]) == 0
    assert_allclose(np.load("out.npy"), TextEncoder(clean.wv).transform(TEXTS), atol=1e-6)


def test_a_table_on_standard_input(clean, monkeypatch, capsys):
    def piped():
        data = FRAME.to_json(orient="records", lines=True).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        return ["train", "-", "-o", "out", *FLAGS]

    assert "--from jsonl" in refusal(capsys, *piped())
    assert run([*piped(), "--from", "jsonl", "--column", "text"]) == 0
    assert_same(load("out"), clean)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.text('a,;"\t\n é', max_size=6), min_size=1, max_size=4), st.sampled_from(",;\t"))
def test_what_pandas_wrote_is_never_misread(texts, separator):
    written = pd.DataFrame({"id": 1, "text": texts}).to_csv(sep=separator, index=False)
    try:
        assert list(Records(io.StringIO(written), "text")) == texts
    except ValueError as error:
        assert separator == "\t" and "--quoted" in str(error)
        assert list(Records(io.StringIO(written), "text", quoted=True)) == texts


def test_quotation_marks_that_no_writer_would_put_are_text():
    texts = ['"Hello," he said', '"unclosed', '5" disk', '"whole"']
    Path("t.tsv").write_text("text\tid\n" + "".join(f"{text}\t1\n" for text in texts))
    assert list(Records("t.tsv", "text")) == texts


def test_a_lone_column_is_asked_about_if_its_header_may_be_data(capsys):
    Path("t.csv").write_text("the baker\nthe café\n", "utf-8")
    assert "--no-header" in refusal(capsys, "train", "t.csv", "-o", "out")
    assert list(Records("t.csv", header=False)) == ["the baker", "the café"]
    assert list(Records("t.csv", "the baker")) == ["the café"]


@pytest.mark.parametrize("name", ["t.jsonl", "t.parquet"])
@pytest.mark.parametrize("tokenizer", [None, "words"])
def test_listed_tokens_stay_as_they_are(name, tokenizer):
    lists = [["New York", "is", "big\u00a0city", "!"]] * 9
    pd.DataFrame({"tokens": lists}).to_json("t.jsonl", orient="records", lines=True)
    pd.DataFrame({"tokens": lists}).to_parquet("t.parquet")
    assert_same(FastText(corpus_file=name, tokenizer=tokenizer, **SMALL), FastText(lists, **SMALL))


def test_half_an_emoji_and_a_missing_text():
    Path("t.jsonl").write_text('{"text": "cut \\ud83d"}\n\n{"text": null}\n"bare"')
    assert list(Records("t.jsonl")) == ["cut \ufffd", "", "bare"]


def test_documents_are_tagged_by_record():
    FRAME.to_csv("t.csv")
    model = Doc2Vec(corpus_file=Records("t.csv", "text"), **SMALL)
    assert_array_equal(model.dv.vectors, Doc2Vec([t.split() for t in TEXTS], **SMALL).dv.vectors)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.txt", b"a b\n" * 70_000 + b"caf\xe9\n", "t.txt, line 70001,"),
        ("t.txt", b"a b\nc\0d\n", "t.txt, line 2,"),
        ("t.csv", b"sep=,\nid,text\n1,a\n2,a,b\n", "t.csv, line 4:"),
        ("t.csv", b'id,text\n1,"a\nb"\n2,"a\n3,b\n', "t.csv, line 4:"),
        ("t.csv", b"Export of May\n\nid,text\n1,a\n", "if it is a title"),
        ("t.tsv", b'id\ttext\n1\t"a\n2\tb"\n', "--quoted or --no-quoted"),
        ("t.jsonl", b'{"text": "a"}\n{"text": "b\n', "t.jsonl, line 2:"),
        ("t.jsonl", b'{"text": "a"}\n{"body": "b"}\n', "t.jsonl, line 2, has no column"),
        ("t.jsonl", b'{"text": "a"}\n{"text": 3}\n', "t.jsonl, line 2:"),
        ("t.json", b'[{"text": "a"}, {"text": "b"}]', "one record on each line"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_errors_name_the_file_and_the_line(name, content, message, capsys):
    Path(name).write_bytes(content)
    column = [] if name == "t.txt" else ["--column", "text"]
    assert message in refusal(capsys, "train", name, "-o", "out", *column)


def test_a_table_streams():
    def peak(rows):
        Path("t.jsonl").write_text((json.dumps({"id": 1, "text": "a b c " * 20}) + "\n") * rows)
        tracemalloc.start()
        Word2Vec().read_corpus(corpus_file=Records("t.jsonl", "text"))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(10)
    assert peak(40_000) < 1.2 * peak(10_000)


# Folders


@pytest.fixture
def folder():
    lines = [" ".join(text.split()) + "\n" for text in TEXTS]
    for name, part in ("corpus/a.txt", lines[:7]), ("elsewhere/b.txt", lines[7:]):
        Path(name).parent.mkdir()
        Path(name).write_text("".join(part), "utf-8")
    Path("corpus/linked").symlink_to("../elsewhere")
    return Path("corpus")


def test_links_are_followed_once_and_what_is_left_out_is_said(folder, clean, caplog):
    (folder / "linked/loop").symlink_to("../corpus")
    (folder / ".notes").write_text("secret " * 9)
    assert_same(FastText(corpus_file=folder, **SMALL), clean)
    assert ".notes" in caplog.text and "loop" in caplog.text


@pytest.mark.parametrize("name", ["old.vec", "old.vec.gz", "vectors.txt", "old.model", "old"])
def test_a_model_in_the_folder_is_named(folder, clean, name):
    (clean.wv.save_word2vec_format if "vec" in name else clean.save)(str(folder / name))
    with pytest.raises(ValueError, match=f"corpus.{name}"):
        FastText(corpus_file=folder)


def test_a_broken_link_is_named(folder):
    (folder / "gone.txt").symlink_to("nowhere")
    with pytest.raises(ValueError, match=r"gone\.txt is a broken link"):
        FastText(corpus_file=folder)


def test_a_folder_of_parts_is_embedded_in_their_order(clean):
    Path("parts").mkdir()
    for number in range(len(FRAME)):
        FRAME[number : number + 1].to_parquet(f"parts/part.{number}.parquet")
    Path("parts/_SUCCESS").touch()
    clean.save("m")
    assert run(["embed", "m", "parts", "--column", "text", "-o", "out.npy"]) == 0
    assert_allclose(np.load("out.npy"), TextEncoder(clean.wv).transform(TEXTS), atol=1e-6)


# What is not a corpus


@pytest.mark.parametrize("corpus", [FRAME.to_dict("records"), FRAME, FRAME.to_dict("list")])
@pytest.mark.parametrize("kind", [FastText, Doc2Vec])
def test_keys_are_not_words(corpus, kind):
    with pytest.raises(TypeError, match="'text'"):
        kind(corpus, tokenizer="words", min_count=1)


def test_a_huge_token_that_is_too_rare_to_keep_does_no_harm():
    Path("t.txt").write_text("a b c\n" * 9 + "x" * 600_000 + " a", "utf-8")
    assert set(FastText(corpus_file="t.txt", **SMALL).wv.index_to_key) == set("abc")


def test_unsegmented_text_is_an_error(capsys):
    random = np.random.default_rng(0)
    words = ["".join(map(chr, pair)) for pair in random.integers(0x4E00, 0x5000, (60, 2))]
    for name, gap in ("joined.txt", ""), ("spaced.txt", " "):
        lines = (f"例如，其中，{gap.join(random.choice(words, 8))}。\n" for _ in range(300))
        Path(name).write_text("".join(lines), "utf-8")
    assert "Segment" in refusal(capsys, "train", "joined.txt", "--prose", "-o", "out")
    assert run(["train", "spaced.txt", "--prose", "--epochs", "1", "-o", "out"]) == 0


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [
        ("".join(f"common rare{i}\n" for i in range(9)), [], "Lower min_count"),
        ("a b\n" * 9, ["--sample", "1e-12"], "sample=0"),
        ("a b\n", ["--min-count", "1", "--epochs", "1"], "sample=0"),
    ],
)
def test_learning_nothing_is_an_error_with_fitting_advice(text, flags, advice, capsys):
    Path("t.txt").write_text(text)
    assert advice in refusal(capsys, "train", "t.txt", "-o", "out", *flags)


# Queries


def test_a_text_finds_the_words_that_it_trained():
    tokens = [unicodedata.normalize("NFD", "café"), "c++", "don't", "Straße", "e-mail", "3.14"]
    wv = Word2Vec([tokens] * 9, **SMALL).wv
    found = TextEncoder(wv).transform([*tokens, "Café!"])
    assert_allclose(
        found, wv.get_normed_vectors()[[wv.get_index(t) for t in tokens + tokens[:1]]], atol=1e-6
    )


def test_trigrams_are_cut_from_lists_in_training_as_in_queries():
    model = Word2Vec([["hotel", "deal"]] * 9, tokenizer="trigrams", **SMALL)
    assert set(model.wv.index_to_key) == {"hot", "ote", "tel", "dea", "eal"}


@pytest.mark.parametrize("name", ["m.vec", "m.bin"])
@pytest.mark.parametrize("tokenizer", ["whitespace", "words", "trigrams"])
def test_a_format_without_the_tokenizer_gives_the_right_rows_or_asks(name, tokenizer, capsys):
    lines = [" ".join(text.split()) for text in TEXTS]
    Path("t.txt").write_text("\n".join(lines), "utf-8")
    model = FastText(corpus_file="t.txt", tokenizer=tokenizer, bucket=99, **SMALL)
    model.save("m")
    assert run(["convert", "m", name]) == 0
    command = ["embed", name, "t.txt", "--method", "average", "-o", "out.npy"]
    if tokenizer == "trigrams":
        assert "--tokenizer" in refusal(capsys, *command)
        command += ["--tokenizer", tokenizer]
    assert run(command) == 0
    assert_allclose(
        np.load("out.npy"), TextEncoder(model.wv, "average").transform(lines), atol=1e-4
    )


# A finished run


def test_the_model_is_saved_though_printing_fails(clean, monkeypatch):
    FRAME.to_csv("t.csv")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BufferedReader(io.BytesIO())))
    assert run(["train", "t.csv", "--column", "text", "-o", "out", *FLAGS]) == 1
    assert_same(load("out"), clean)


def test_a_run_that_its_format_cannot_hold_is_kept_in_ours(capsys):
    Path("t.jsonl").write_text('["new york", "city"]\n' * 9)
    message = refusal(capsys, "train", "t.jsonl", "-o", "out.vec", *FLAGS)
    (kept,) = Path().glob("*.model")
    assert kept.name in message
    assert "new york" in load(kept).wv.key_to_index


@pytest.mark.parametrize(
    ("name", "column", "content"),
    [
        ("t.txt", None, "\ufeffrain\n\ufeffsnow\n"),
        ("t.csv", "text", '\ufeff"text",id\nrain,1\nsnow,2\n'),
        ("t.jsonl", None, '\ufeff"rain"\n\ufeff"snow"\n\ufeff'),
    ],
)
def test_byte_order_marks_go_whatever_utf_8_is_called(tmp_path, name, column, content):
    (tmp_path / name).write_text(content, "utf-8")
    assert list(Records(tmp_path / name, column, encoding="utf-8")) == ["rain", "snow"]


@pytest.mark.parametrize("separator", ["", ",,", '"', ',"', ",\n"])
def test_a_separator_is_one_character(separator):
    with pytest.raises(ValueError, match="one character"):
        Records("t.csv", separator=separator)
