"""Every way of handing over one text gives one model."""

import bz2
import gzip
import io
from collections import Counter

import numpy as np
import pytest
from gensim.models.word2vec import LineSentence
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_subword import FastText, Word2Vec
from gensim_subword.corpus import text_files

SMALL = {"vector_size": 8, "workers": 1, "epochs": 2, "bucket": 1000}


@pytest.fixture(scope="module")
def expected(lee):
    return FastText(lee, **SMALL).wv


class Drained:
    """Looks repeatable, but is not."""

    def __init__(self, sentences):
        self.sentences = iter(sentences)

    def __iter__(self):
        yield from self.sentences


@pytest.mark.parametrize(
    "wrap",
    [iter, Drained, lambda c: (tuple(s) for s in c), lambda c: [np.array(s) for s in c]],
    ids=["iterator", "drained", "generator", "arrays"],
)
def test_iterables_train_in_full_in_one_call_or_two(lee, expected, wrap):
    np.testing.assert_array_equal(FastText(wrap(lee), **SMALL).wv.vectors, expected.vectors)
    model, corpus = FastText(**SMALL), wrap(lee)
    model.build_vocab(corpus)
    model.train(corpus, total_examples=model.corpus_count, epochs=model.epochs)
    np.testing.assert_array_equal(model.wv.vectors, expected.vectors)


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)]
)
def test_files_train_as_lists_do(lee, expected, tmp_path, suffix, pack):
    path = tmp_path / f"corpus.txt{suffix}"
    path.write_bytes(pack("\n".join(map(" ".join, lee)).encode()))
    np.testing.assert_array_equal(FastText(corpus_file=path, **SMALL).wv.vectors, expected.vectors)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("ab\n \t\x1c\x85\xa0\xa9\u1680\u2003\u200b\u2028\u3000\u3001é中😀", max_size=60))
def test_the_compiled_tokeniser_splits_as_python_does(text):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_files, "_CHARACTERS_A_READ", 7)
        corpus = text_files.encode_files(io.StringIO(text), "utf-8", None, lambda _: None)
    lines = [line.split() for line in text.split("\n") if line.split()]
    decoded = [[None, *corpus.words][token] for token in corpus.tokens]
    assert decoded == [token for line in lines for token in [*line, None]]
    assert dict(zip(corpus.words, corpus.counts, strict=True)) == Counter(text.split())


def test_a_long_line_counts_as_in_gensim(tmp_path):
    path = tmp_path / "long.txt"
    path.write_text("a b " * 12_500 + "\n\nc d")
    model = FastText(**SMALL)
    model.build_vocab(corpus_file=path)
    assert (model.corpus_count, model.corpus_total_words) == (
        len(list(LineSentence(str(path)))),
        25_002,
    )


def test_integer_tokens():
    model = Word2Vec([np.array([10, 20, 30])] * 50, workers=1, sample=0)
    assert sorted(model.wv.index_to_key) == [10, 20, 30]


@pytest.mark.parametrize(
    ("corpus", "error", "message"),
    [
        ("corpus.txt", TypeError, "corpus_file="),
        (["a sentence", "another"], TypeError, "Tokenise"),
        ([["a", "b"], None], TypeError, "sentence 1"),
        ([["a", float("nan")]], TypeError, "string or an integer"),
        ([[["a"], ["b"]]], TypeError, "string or an integer"),
        ([], ValueError, "no words"),
        ([["a", "b"]], ValueError, "min_count=5"),
        ([["whole sentence"]] * 9, ValueError, "one token"),
    ],
)
def test_bad_corpora_name_their_fault(corpus, error, message):
    with pytest.raises(error, match=message):
        FastText(corpus, **SMALL)


def test_training_nothing_is_never_silent(lee):
    model = FastText(**SMALL)
    with pytest.raises(RuntimeError, match="build_vocab"):
        model.train(lee)
    model.build_vocab(lee)
    with pytest.raises(ValueError, match="no word of the corpus"):
        model.train([["zzz", "yyy"]] * 2)
    model.train(lee)
    with pytest.warns(RuntimeWarning, match="nothing was trained"):
        model.train([["zzz", "yyy"]])
