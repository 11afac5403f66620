import io

import numpy as np
import pytest
from formats.samples import tiny, trained
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

from gensim_subword import FastText, Word2Vec, load

CLEAN = "3 2\nthe 0.5 -1\ncafé 2e-3 4\n7 1 2\n"


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("name", ["m", "m.gz"])
def test_we_write_what_gensim_writes_and_read_it_back(tmp_path, binary, name):
    model, path = trained("sum"), tmp_path / name
    model.wv.save_word2vec_format(path, tmp_path / "counts", binary)
    KeyedVectors.save_word2vec_format(model.wv, str(tmp_path / "g"), str(tmp_path / "gc"), binary)
    assert (tmp_path / "counts").read_bytes() == (tmp_path / "gc").read_bytes()
    assert (path.read_bytes() == (tmp_path / "g").read_bytes()) == (name == "m")
    for kind in FastText, Word2Vec:
        loaded = kind.load(path)
        assert type(loaded) is kind and loaded.wv.index_to_key == model.wv.index_to_key
        assert np.array_equal(loaded.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("lee_fasttext.vec", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_other_tools_files_read_as_in_gensim(name, options):
    expected = KeyedVectors.load_word2vec_format(datapath(name), **options)
    got = load(datapath(name)).wv
    assert got.index_to_key == expected.index_to_key
    assert np.array_equal(got.vectors, expected.vectors)


@pytest.mark.parametrize("size", [1, 2, 3])
def test_text_and_binary_are_told_apart_even_when_tiny(size):
    for seed in range(150):
        vectors = np.random.default_rng(seed).normal(size=(1 + seed % 2, size)).astype("<f4")
        for numbers in np.ndarray.tobytes, lambda row: " ".join(map(str, row)).encode():
            lines = [b"w%d %s\n" % (i, numbers(row)) for i, row in enumerate(vectors)]
            file = io.BytesIO(b"%d %d\n" % vectors.shape + b"".join(lines))
            assert np.array_equal(load(file).wv.vectors, vectors)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", " \n\n"), "utf-8"),
        (CLEAN.replace(" ", "\t"), "utf-8"),
        (CLEAN.replace(" ", " \t"), "utf-8"),
        (CLEAN.removeprefix("3 2\n"), "utf-8"),
        (CLEAN.removesuffix("\n"), "utf-8"),
        (CLEAN.replace("3 2", "4 2") + "the 9 9\n", "utf-8"),
        (CLEAN, "cp1252"),
        (CLEAN, "utf-16"),
    ],
)
def test_text_as_people_save_it(text, encoding):
    file, named = io.BytesIO(text.encode(encoding)), encoding.removesuffix("-sig")
    if not text.endswith("\n"):
        with pytest.raises(ValueError, match="no line end"):
            load(file)
        return
    vectors = load(file, encoding=named).wv
    assert vectors.index_to_key == ["the", "café", "7"]
    assert np.array_equal(vectors.vectors, np.float32([[0.5, -1], [2e-3, 4], [1, 2]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "encoding="),
        (CLEAN.replace("0.5", "0,5").encode(), "line 2 is not a word and 2 numbers"),
        (CLEAN.replace("0.5", "nan").encode(), "'the' is not finite"),
        (CLEAN.replace("3 2", "4 2").encode(), "cut short"),
        (CLEAN.replace("3 2", "2 2").encode(), "3 words of 2"),
        (b"Call me Ishmael.\n", "not a model"),
        (b"", "not a model"),
        (CLEAN.replace("\n", "\r").encode(), "end in CR alone"),
        (b"0.5\t1.5\n-2.0\t3.0\n", "only numbers"),
        (b"99999999999 300\na \0\0\0\0", "promises"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    (tmp_path / "m").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        load(tmp_path / "m")


def test_words_may_hold_unicode_spaces_and_breaks():
    words = ["a\xa0b", "\u2028", "c\x85"]
    text = "3 2\n" + "".join(f"{word} 1 2\n" for word in words)
    assert load(io.BytesIO(text.encode())).wv.index_to_key == words


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("word", ["new york", "a\nb", "a\tb", "", "\udcff"])
def test_a_word_that_the_format_cannot_hold_is_an_error(tmp_path, word, binary):
    model = tiny()
    model.wv[word] = np.ones(3)
    with pytest.raises(ValueError, match="cannot hold the word"):
        model.wv.save_word2vec_format(tmp_path / "m", binary=binary)
    assert not list(tmp_path.iterdir())


def test_appending_with_a_prefix(tmp_path):
    vectors = tiny().wv
    vectors.save_word2vec_format(tmp_path / "m", total_vec=8)
    vectors.save_word2vec_format(tmp_path / "m", write_header=False, prefix="*", append=True)
    assert np.array_equal(load(tmp_path / "m").wv["two", "*two"], vectors["two", "two"])


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("word", ["", "a\tb", "\t", "end\t", "end\r"])
def test_odd_words_that_gensim_writes(tmp_path, word, header):
    lines = [f"{key} {number} 0.5\n" for number, key in enumerate([word, "red", "7"])]
    (tmp_path / "m").write_bytes(("3 2\n" * header + "".join(lines)).encode())
    expected = KeyedVectors.load_word2vec_format(tmp_path / "m", no_header=not header)
    got = load(tmp_path / "m").wv
    assert word in got and got.index_to_key == expected.index_to_key
    assert np.array_equal(got.vectors, expected.vectors)


def test_a_table_with_tabs_may_hold_phrases():
    assert load(io.BytesIO(b"new york\t1\t2\nwindows 95\t3\t4\n")).wv["windows 95"][0] == 3


def test_a_character_that_was_cut_in_two_is_spelt_with_backslashes():
    content = b"2 2\n" + "水果".encode()[:-1] + b" 1 2\nred 3 4\n"
    vectors = load(io.BytesIO(content)).wv
    assert vectors.index_to_key == ["水\\xe6\\x9e", "red"]
    assert vectors.vectors.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("limit", [None, 0, 1, 2, 9])
@pytest.mark.parametrize("errors", ["ignore", "replace", "strict"])
def test_limit_and_unicode_errors_mean_what_they_do_in_gensim(tmp_path, binary, limit, errors):
    body = (lambda row: row.tobytes()) if binary else (lambda row: b"%g %g" % tuple(row))
    rows = zip([b"caf\xe9s", b"red", b"blue"], np.eye(3, 2, dtype="<f4") + 1, strict=True)
    (tmp_path / "m").write_bytes(b"3 2\n" + b"".join(b"%s %s\n" % (w, body(r)) for w, r in rows))
    options = {"limit": limit, "unicode_errors": errors}
    if errors == "strict":
        with pytest.raises(ValueError, match="not utf-8 text"):
            load(tmp_path / "m", **options)
        return
    expected = KeyedVectors.load_word2vec_format(tmp_path / "m", binary=binary, **options)
    got = load(tmp_path / "m", **options).wv
    assert got.index_to_key == expected.index_to_key
    assert np.array_equal(got.vectors, expected.vectors)


def test_a_limit_reads_no_further():
    assert load(io.BytesIO(b"9 2\nthe 1 2\nof 3"), limit=1).wv.index_to_key == ["the"]


@pytest.mark.parametrize("option", [{"limit": -1}, {"limit": 1.5}, {"unicode_errors": "skip"}])
def test_bad_options_are_named(option):
    with pytest.raises(ValueError, match=f"{next(iter(option))} must be"):
        load(io.BytesIO(CLEAN.encode()), **option)
