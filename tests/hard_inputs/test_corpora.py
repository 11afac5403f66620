import bz2
import gzip

import numpy as np
import pytest

from gensim_subword import FastText

TEXT = "the café opens early\nand a naïve baker walks there\nthe baker opens the café\n" * 6
SETTINGS = {"vector_size": 6, "workers": 1, "sample": 0}


def assert_as_clean(model):
    clean = FastText([line.split() for line in TEXT.splitlines()], **SETTINGS)
    assert model.wv.index_to_key == clean.wv.index_to_key
    assert np.array_equal(model.wv.expandos["count"], clean.wv.expandos["count"])
    assert np.array_equal(model.wv.vectors, clean.wv.vectors)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom-crlf", TEXT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("joined-boms", TEXT[: len(TEXT) // 6].encode("utf-8-sig") * 6),
        ("cr", TEXT.replace("\n", "\r").encode()),
        ("blank-lines", TEXT.replace("\n", " \n\n\t\n").encode()),
        ("no-last-line-end", TEXT.rstrip().encode()),
        *(
            (f"space-{ord(c):x}", TEXT.replace(" ", c).encode())
            for c in "\t\x1c\x85\xa0\u2028\u3000"
        ),
        ("text.gz", gzip.compress(TEXT.encode())),
        ("text.bz2", bz2.compress(TEXT.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_as_people_save_it_trains_as_the_clean_one(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert_as_clean(FastText(corpus_file=tmp_path / name, **SETTINGS))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac-roman"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    (tmp_path / "old.txt").write_text(TEXT, encoding)
    with pytest.raises(ValueError, match=r"old\.txt.*encoding="):
        FastText(corpus_file=tmp_path / "old.txt", **SETTINGS)
    assert_as_clean(FastText(corpus_file=tmp_path / "old.txt", encoding=encoding, **SETTINGS))


@pytest.mark.parametrize("packer", [gzip, bz2])
@pytest.mark.parametrize("harm", [lambda data: data[:-9], lambda data: data[:30] + data[34:]])
def test_a_damaged_compressed_corpus_is_named(tmp_path, packer, harm):
    path = tmp_path / ("text.gz" if packer is gzip else "text.bz2")
    path.write_bytes(harm(packer.compress(TEXT.encode())))
    with pytest.raises(ValueError, match=f"{path.name} is cut short or damaged"):
        FastText(corpus_file=path)


def test_a_one_shot_corpus_trains_in_full():
    assert_as_clean(FastText(map(str.split, TEXT.splitlines()), **SETTINGS))
    model, lines = FastText(**SETTINGS), map(str.split, TEXT.splitlines())
    model.build_vocab(lines)
    model.train(lines, total_examples=model.corpus_count, epochs=model.epochs)
    assert_as_clean(model)


def test_strings_are_not_taken_for_sentences():
    with pytest.raises(TypeError, match="Tokenise"):
        FastText(TEXT.splitlines())


@pytest.mark.parametrize("as_file", [False, True])
def test_every_word_of_a_long_sentence_trains(tmp_path, as_file):
    words = ["a", "b"] * 15_000 + ["late", "words"] * 5
    (tmp_path / "text").write_text(" ".join(words))
    corpus = {"corpus_file": tmp_path / "text"} if as_file else {"corpus_iterable": [words]}
    model = FastText(**SETTINGS, epochs=1)
    model.build_vocab(**corpus)
    start = model.wv["late"].copy()
    assert model.train(**corpus) == (len(words), len(words))
    assert not np.array_equal(model.wv["late"], start)


def test_an_error_midway_reaches_the_caller_and_loses_nothing():
    def failing():
        yield from [["the", "baker"]] * 9000
        raise ConnectionError("lost")

    model = FastText(map(str.split, TEXT.splitlines()), **SETTINGS)
    for call in FastText, model.train, lambda corpus: model.build_vocab(corpus, update=True):
        with pytest.raises(ConnectionError, match="lost"):
            call(failing())
    assert_as_clean(model)


def test_a_token_of_a_megabyte_is_refused_by_the_stated_limit(tmp_path):
    token, model = "x" * 10**6, FastText([TEXT.split()], **SETTINGS)
    (tmp_path / "text").write_text(f"{TEXT} {token} end", "utf-8")
    for call in (
        lambda: FastText([["a", token]], min_count=1),
        lambda: FastText(corpus_file=tmp_path / "text", min_count=1),
        lambda: model.build_vocab_from_freq({token: 9}, update=True),
        lambda: model.wv[token],
    ):
        with pytest.raises(ValueError, match="limit of 100,000"):
            call()
