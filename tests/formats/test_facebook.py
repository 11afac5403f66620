import bz2
import gzip
import io
import pickle
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from formats.samples import (
    UNSEEN,
    assert_same_vectors,
    bin_start,
    cosines,
    fasttext_vectors,
    needs_fasttext,
    sentences,
    tiny,
    trained,
    write_hollow_bin,
)
from gensim.models import KeyedVectors
from gensim.models import fasttext as stock
from gensim.test.utils import datapath

from gensim_subword import (
    FastText,
    load,
    load_facebook_model,
    load_facebook_vectors,
    save_facebook_model,
)


@pytest.mark.slow
@needs_fasttext
def test_fasttext_gives_our_vectors_from_our_file(model, tmp_path):
    model.save_facebook(tmp_path / "m.bin")
    known = model.wv.index_to_key
    got = fasttext_vectors(tmp_path / "m.bin", known + UNSEEN[:2])
    np.testing.assert_allclose(got[:-2], model.wv[known], rtol=1e-3, atol=1e-5)
    if model.bucket:
        assert cosines(got[-2:], model.wv[UNSEEN[:2]]).min() > 0.9999
    if model.bucket and model.composition == "mean":
        np.testing.assert_allclose(got[-2:], model.wv[UNSEEN[:2]], rtol=1e-3, atol=1e-6)


def test_gensim_and_we_give_our_vectors_from_our_file(model, tmp_path):
    save_facebook_model(model, tmp_path / "m.bin")
    theirs = stock.load_facebook_model(str(tmp_path / "m.bin"))
    assert_same_vectors(theirs.wv, model.wv, [w for w in model.wv.index_to_key if w != "</s>"])
    ours = load_facebook_model(tmp_path / "m.bin")
    assert_same_vectors(ours.wv, model.wv)
    if model.bucket and model.composition == "mean":
        assert_same_vectors(theirs.wv, model.wv, UNSEEN)
        assert_same_vectors(ours.wv, model.wv, UNSEEN)
    assert (ours.sg, ours.negative, ours.window) == (model.sg, model.negative, model.window)
    outputs = "syn1neg" if model.negative else "syn1"
    assert np.array_equal(getattr(ours, outputs), getattr(model, outputs))


@pytest.mark.slow
@needs_fasttext
@pytest.mark.parametrize(
    ("mode", "loss", "encoding", "read_as"),
    [
        ("skipgram", "ns", "utf-8", "utf-8"),
        ("cbow", "hs", "cp1252", "cp1252"),
        ("cbow", "ns", "cp1252", "utf-8"),
    ],
)
def test_we_give_fasttexts_vectors_from_its_file(tmp_path, mode, loss, encoding, read_as):
    text = "\n".join(map(" ".join, sentences()[:30])) + "\ncafé £5 naïve «été»" * 9
    (tmp_path / "text").write_bytes(text.encode(encoding))
    options = f"{mode} -input text -output m -dim 8 -bucket 3000 -thread 1 -epoch 1 -minn 1"
    subprocess.run(["fasttext", *options.split(), "-loss", loss], cwd=tmp_path, check=True)
    model = load_facebook_model(tmp_path / "m.bin", read_as)
    unseen = [w.encode(encoding).decode(read_as, "surrogateescape") for w in ("cafés", "£7", "th")]
    words = model.wv.index_to_key + unseen
    expected = fasttext_vectors(tmp_path / "m.bin", words, read_as)
    assert "</s>" in words and ("café" in words) == (encoding == read_as)

    model.save(tmp_path / "ours")
    model.save_facebook(tmp_path / "again.bin")
    for got in (
        model.wv[words],
        [model.wv[word] for word in words],
        load(tmp_path / "ours").wv[words],
        fasttext_vectors(tmp_path / "again.bin", words, read_as),
    ):
        np.testing.assert_allclose(got, expected, rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(model.to_gensim().wv.vectors, expected[:-3], rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("name", ["lee_fasttext", "crime-and-punishment"])  # old and new layouts
@pytest.mark.parametrize("way", ["plain", "gz", "bz2", "stream"])
@pytest.mark.parametrize("mmap", [None, "r"])
def test_files_of_fasttexts_agree_with_its_vec(tmp_path, name, way, mmap):
    place = Path(datapath(f"{name}.bin"))
    if way == "stream":
        place = io.BytesIO(place.read_bytes())
    elif way != "plain":
        packed = {"gz": gzip, "bz2": bz2}[way].compress(place.read_bytes())
        place = tmp_path / f"m.bin.{way}"
        place.write_bytes(packed)
    vectors = load_facebook_vectors(place, mmap=mmap)
    expected = KeyedVectors.load_word2vec_format(datapath(f"{name}.vec"))
    assert vectors.index_to_key == expected.index_to_key
    np.testing.assert_allclose(vectors.vectors, expected.vectors, rtol=1e-3, atol=1e-5)
    assert vectors.vectors_vocab.flags.writeable == (mmap is None)


def test_compressed_writing_and_gensims_own_models(tmp_path):
    model = stock.FastText(sentences(), vector_size=5, bucket=500, epochs=1)
    save_facebook_model(model, tmp_path / "m.bin.gz")
    unpacked = io.BytesIO(gzip.decompress((tmp_path / "m.bin.gz").read_bytes()))
    assert_same_vectors(FastText.load(unpacked).wv, model.wv, model.wv.index_to_key + UNSEEN)


def test_an_empty_word_stays_empty(tmp_path):
    tiny(bucket=100_000).save_facebook(tmp_path / "m.bin")
    vectors = load_facebook_vectors(tmp_path / "m.bin")
    assert "7" not in vectors and not vectors["7"].any()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bin_start([b"a"], 2, 3, model=3), "supervised"),
        (bin_start([b"a"], 2, 3, floret=True), "floret"),
        (bin_start([b"a"], 2, 3, quantised=1), r"quantised.*\.ftz"),
        (bin_start([b"a"], 2, 3, pruned=5), r"quantised.*\.ftz"),
        (bin_start([b"a"], 2, 3), "cut short"),
        (pickle.dumps([1]), "a pickle.*load"),
        (b"1 2\na 1 2\n", "word2vec"),
        (b"PK\x03\x04", "zip"),
        (b"", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_named_for_what_they_are(content, message):
    with pytest.raises(ValueError, match=message):
        load_facebook_model(io.BytesIO(content))


@pytest.mark.parametrize("promise", [{"bucket": 2_000_000}, {"bucket": 9, "size": 2**31 - 10}])
def test_a_false_promise_is_refused_before_anything_is_allocated(tmp_path, promise):
    (tmp_path / "m.bin").write_bytes(bin_start([b"a"], 300, **promise) + bytes(999))
    tracemalloc.start()
    with pytest.raises(ValueError, match="promises"):
        load_facebook_model(tmp_path / "m.bin")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_rows_past_2_to_the_32_numbers_are_the_right_ones(tmp_path):
    bucket, row = 50_000_000, np.arange(100)
    word = next(
        w for w in map(chr, range(97, 999)) if stock.ft_ngram_hashes(w, 3, 6, bucket)[0] > 44e6
    )
    (place,) = stock.ft_ngram_hashes(word, 3, 6, bucket)
    write_hollow_bin(tmp_path / "m.bin", [b"known"], 100, bucket, {1 + place: row})
    vectors = load_facebook_vectors(tmp_path / "m.bin", mmap="r")
    assert np.array_equal(vectors[word], row) and np.array_equal(vectors[[word]], [row])
    (tmp_path / "m.bin").unlink()


def test_look_ups_in_a_large_mapped_file_compose_only_what_is_asked(tmp_path):
    words = [b"w%d" % number for number in range(20_000)]
    write_hollow_bin(tmp_path / "m.bin", words, 3000, 1000, {7: np.ones(3000)})
    vectors = load_facebook_vectors(tmp_path / "m.bin", mmap="r")
    assert vectors[["w7"]].any()  # compiles
    tracemalloc.start()
    got = vectors["w7"], vectors[["w7", "new"]][0], vectors.get_vector("w7", norm=True)
    sentence = vectors.get_sentence_vector(["w7"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10e6  # all the words would take 240 MB
    np.testing.assert_allclose([vector[0] for vector in got], [1 / 4, 1 / 4, 3000**-0.5], 1e-5)
    np.testing.assert_allclose(sentence, got[2], 1e-5)


@pytest.mark.parametrize("words", [["a\0b", "c"], ["", "c"], [7, "7"]])
def test_a_word_that_a_bin_cannot_hold_is_an_error(tmp_path, words):
    with pytest.raises(ValueError, match="cannot hold the word"):
        FastText([words] * 5, sample=0, bucket=9).save_facebook(tmp_path / "m.bin")
    assert not list(tmp_path.iterdir())


def test_a_tree_that_fasttext_would_not_rebuild_is_left_out(tmp_path, caplog):
    model = trained("hierarchical")
    model.build_vocab([["wombat", "burrow"]] * 99, update=True)
    model.save_facebook(tmp_path / "m.bin")
    assert not load(tmp_path / "m.bin").syn1.any()
    assert "output weights are left out" in caplog.text


@pytest.mark.slow
@needs_fasttext
@pytest.mark.parametrize("loss", ["ns", "hs"])
def test_word_vectors_from_a_corpus_that_held_labels(tmp_path, loss):
    lines = [f"__label__{i % 3} {' '.join(line)}" for i, line in enumerate(sentences()[:30])]
    (tmp_path / "text").write_text("\n".join(lines))
    options = f"skipgram -input text -output m -dim 8 -bucket 3000 -thread 1 -epoch 1 -loss {loss}"
    subprocess.run(["fasttext", *options.split()], cwd=tmp_path, check=True)
    model = load(tmp_path / "m.bin")
    assert model.wv.index_to_key == load(tmp_path / "m.vec").wv.index_to_key
    words = model.wv.index_to_key + UNSEEN
    expected = fasttext_vectors(tmp_path / "m.bin", words)
    np.testing.assert_allclose(model.wv[words], expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("name", ["m.bin", "m.model"])
def test_a_limit_keeps_the_first_words_and_every_piece(model, tmp_path, name, mmap):
    (model.save_facebook if name == "m.bin" else model.save)(tmp_path / name)
    whole, first = load(tmp_path / name), load(tmp_path / name, mmap, limit=20)
    assert first.wv.index_to_key == model.wv.index_to_key[:20]
    assert_same_vectors(first.wv, whole.wv, first.wv.index_to_key + UNSEEN * bool(model.bucket))
    if model.negative:
        assert np.array_equal(first.syn1neg, model.syn1neg[:20])
    first.train(sentences(), epochs=1)


@pytest.mark.parametrize(
    ("errors", "words"), [("ignore", ["caf"]), ("replace", ["caf\ufffd"]), ("strict", None)]
)
def test_words_that_unicode_errors_respells_keep_their_vectors(tmp_path, errors, words):
    model = FastText([["café", "the", "the"]] * 9 + [["cafè"]] * 5, sample=0, bucket=99)
    model.save_facebook(tmp_path / "m.bin", "cp1252")
    if words is None:
        with pytest.raises(ValueError, match="not utf-8 text"):
            load_facebook_model(tmp_path / "m.bin", unicode_errors=errors)
        return
    vectors = load_facebook_vectors(tmp_path / "m.bin", unicode_errors=errors, limit=3)
    assert vectors.index_to_key == ["the", *words]
    np.testing.assert_allclose(vectors.vectors, model.wv["the", "café"], rtol=1e-4, atol=1e-6)
