"""`convert --size`, `--bucket` and `--vector-size`."""

import functools
import json
import pickle
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from formats.samples import (
    UNSEEN,
    assert_same_vectors,
    cosines,
    fasttext_vectors,
    needs_fasttext,
    rewritten,
    sentences,
    tiny,
    trained,
)
from gensim.models import KeyedVectors
from gensim.models.fasttext import ft_ngram_hashes, load_facebook_model
from gensim.test.utils import datapath

from gensim_subword import Doc2Vec, FastText, TaggedDocument, TextEncoder, convert, load
from gensim_subword.shrinking.budget import in_bytes


@functools.cache
def news():
    """Its words point in many directions, so that a wrong vector has a low cosine."""
    settings = {"sg": 1, "alpha": 0.05, "epochs": 12, "vector_size": 32, "min_count": 3}
    return FastText(
        corpus_file=datapath("lee_background.cor"), tokenizer="words", workers=1, **settings
    )


@functools.cache
def real_unseen():
    with open(datapath("lee_background.cor"), encoding="utf-8") as file:  # noqa: PTH123
        words = sorted(set(re.findall("[a-z]{5,}", file.read().lower())))
    return [word for word in words if word not in news().wv.key_to_index and word in news().wv]


def closeness(vectors, words):
    return np.nan_to_num(cosines(np.asarray(vectors[words]), news().wv[words])).mean()


@pytest.fixture(scope="module")
def quantised(tmp_path_factory):
    path = tmp_path_factory.mktemp("quantised") / "small.model"
    return path, convert(news(), path, size="200kB")


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stock")
    return folder, {
        name: convert(news(), folder / name, size="900kB") for name in ("m.kv", "m.bin")
    }


def test_the_measure_of_closeness_can_fail():
    vectors = news().wv[real_unseen()]
    assert cosines(vectors, vectors[::-1]).mean() < 0.7


def test_our_format_fits_its_size_and_stays_close(quantised):
    path, report = quantised
    small = load(path, "r").wv
    assert 190_000 < path.stat().st_size == report.size <= 200_000
    assert small.index_to_key == news().wv.index_to_key[: report.words]
    assert closeness(small, small.index_to_key) == pytest.approx(report.kept.cosine, abs=1e-4)
    assert report.kept.cosine > 0.995 and closeness(small, real_unseen()) > 0.97
    assert "cannot go on training" in str(report)


def test_format_2_means_what_the_docs_say(quantised):
    with np.load(quantised[0]) as file:
        parts = dict(file)
    manifest = json.loads(parts["model.json"])

    def row(name, number):
        total, first = np.zeros(len(parts["book_axes"])), parts[f"{name}_lengths"][:number].sum()
        for k, code in enumerate(
            parts[f"{name}_codes"][first:][: parts[f"{name}_lengths"][number]]
        ):
            total[parts["book_columns"][k]] += (
                parts["book_centroids"][k, code] * parts["book_steps"][k]
            )
        scale = float(manifest["fields"]["largest"][name]) * 2 ** (
            parts[f"{name}_scales"][number] / -8
        )
        return scale * total @ parts["book_axes"]

    buckets = np.cumsum(256 ** np.arange(4) @ parts["bucket_gaps"])
    fresh = np.unpackbits(parts["bucket_is_fresh"])[: len(buckets)] == 1
    rows = np.cumsum(fresh) - 1
    rows[~fresh] = 256 ** np.arange(4) @ parts["bucket_other_rows"]
    row_of, words = dict(zip(buckets, rows, strict=True)), json.loads(parts["words"].tobytes())
    assert manifest["version"] == 2
    for word in "police", "governmint":
        hashes = ft_ngram_hashes(word, 3, 6, 2_000_000)
        pieces = [row("ngram", row_of[b]) if b in row_of else np.zeros(32) for b in hashes]
        pieces += [row("own", words.index(word))] if word in words else []
        np.testing.assert_allclose(load(quantised[0]).wv[word], np.mean(pieces, axis=0), atol=1e-5)


def test_a_quantised_model_answers_exports_and_is_copied_like_any_other(quantised, tmp_path):
    model = load(quantised[0], "r")
    words = model.wv.index_to_key[:50] + real_unseen()[:50]
    assert model.wv.most_similar("afganistan")[0][0] == "afghanistan"
    assert model.wv.explain("governmint").verdict == "spelling"
    texts = ["the governmint said", "bushfires near Sydney"]
    assert (
        cosines(
            *(TextEncoder(m.wv, method="average").transform(texts) for m in (model, news()))
        ).min()
        > 0.98
    )
    assert_same_vectors(pickle.loads(pickle.dumps(model)).wv, model.wv, words)
    assert_same_vectors(load(quantised[0], limit=50).wv, model.wv, words[:50] + UNSEEN)
    model.wv["wombat"] = np.ones(32)
    model.save(tmp_path / "again")
    assert_same_vectors(load(tmp_path / "again").wv, model.wv, [*words, "wombat"])
    convert(quantised[0], tmp_path / "m.kv", bucket=2000)
    assert_same_vectors(KeyedVectors.load(str(tmp_path / "m.kv")), model.wv, words[:50])


def test_an_altered_quantised_file_is_refused_or_read_right(quantised, tmp_path):
    content, draws, refused = quantised[0].read_bytes(), random.Random(1), 0
    expected = load(quantised[0]).wv[["police", "governmint"]]
    for trial in range(120):
        altered = bytearray(content)
        altered[draws.randrange(*[(0, 25_000), (-1500, 0), (0, len(content))][trial % 3])] ^= (
            1 << trial % 8
        )
        (path := tmp_path / f"odd{trial}").write_bytes(altered)
        try:
            assert np.array_equal(load(path, "r").wv[["police", "governmint"]], expected)
        except (ValueError, MemoryError) as error:
            assert path.name in str(error)
            refused += 1
    assert refused > 60


@pytest.mark.parametrize(
    "change",
    [
        lambda a: a.update(ngram_codes=a["ngram_codes"][1:]),
        lambda a: a.update(own_scales=a["own_scales"][1:]),
        lambda a: a.update(own_lengths=a["own_lengths"].astype(np.int8)),
        lambda a: a.update(book_columns=a["book_columns"] + 30),
        lambda a: a.update(book_axes=a["book_axes"][:, 1:]),
        lambda a: a.update(book_centroids=a["book_centroids"][:, :200]),
        lambda a: a.update(
            {k: v[:2] for k, v in a.items() if k[:5] == "book_" and "axes" not in k}
        ),
        lambda a: a.update(bucket_other_rows=a["bucket_other_rows"] | 64),
    ],
)
def test_codes_that_do_not_fit_are_refused(quantised, tmp_path, change):
    (path := tmp_path / "odd").write_bytes(quantised[0].read_bytes())
    rewritten(path, lambda _, arrays: change(arrays))
    with pytest.raises(ValueError, match="odd"):
        load(path)


def test_the_mildest_way_that_fits_is_taken(tmp_path):
    model = trained()
    model.save(tmp_path / "whole")
    size = (tmp_path / "whole").stat().st_size
    assert str(convert(model, tmp_path / "m", size=size + 9000).kept) == "unchanged"
    assert "float16" in str(convert(model, tmp_path / "m", size=size * 2 // 3))
    load(tmp_path / "m").train(sentences(), epochs=1)
    convert(model, tmp_path / "m.kv", size="2MB")
    assert_same_vectors(load(tmp_path / "m.kv").wv, model.wv, UNSEEN)


def test_stock_gensim_opens_a_refitted_table(stock):
    folder, reports = stock
    model = load_facebook_model(str(folder / "m.bin"))
    for name, vectors in ("m.kv", KeyedVectors.load(str(folder / "m.kv"))), ("m.bin", model.wv):
        assert 890_000 < (folder / name).stat().st_size <= 900_000
        assert len(vectors) == reports[name].words > 900
        assert_same_vectors(vectors, news().wv, vectors.index_to_key)
        assert closeness(vectors, real_unseen()) > 0.85
    before = model.wv["police"].copy()
    model.train(sentences(), total_examples=len(sentences()), epochs=1, start_alpha=0.005)
    assert 0.95 < cosines(model.wv["police"], before) < 1


@pytest.mark.slow
@needs_fasttext
def test_fasttext_opens_a_refitted_table(stock):
    known, unseen = news().wv.index_to_key[:500], real_unseen()
    got = fasttext_vectors(stock[0] / "m.bin", known + unseen)
    np.testing.assert_allclose(got[:500], news().wv[known], rtol=1e-3, atol=1e-4)
    assert cosines(got[500:], news().wv[unseen]).mean() > 0.85


@pytest.mark.parametrize("name", ["m.model", "m.kv", "m.bin", "m.gensim", "m.vec", "m.w2v"])
def test_every_kind_of_model_fits_every_format(model, tmp_path, name):
    report = convert(model, tmp_path / name, size="20kB")
    small = load(tmp_path / name)
    assert 12_000 < report.size == (tmp_path / name).stat().st_size <= 20_000
    if name == "m.model":
        assert cosines(small.wv.vectors, model.wv[small.wv.index_to_key]).mean() > 0.99
    else:
        assert_same_vectors(small.wv, model.wv, small.wv.index_to_key)


@pytest.mark.parametrize("keep", [[], ["--keep", 200]])
@pytest.mark.parametrize("name", ["m.model", "m.kv", "m.bin", "m.vec", "m.floret"])
def test_a_size_that_cannot_be_met_gives_the_smallest_that_can(command, tmp_path, name, keep):
    trained(vector_size=40).save(tmp_path / "big")
    keep = ["--bucket", 200] if keep and name == "m.floret" else keep
    arguments = "convert", tmp_path / "big", tmp_path / name, *keep, "--size"
    status, said = command(*arguments, "99B")
    smallest = int(re.search(r"smallest size possible is (\d+)kB", said)[1])
    assert status and not (tmp_path / name).exists()
    assert smallest == 1 or command(*arguments, f"{smallest - 1}kB")[0]
    assert command(*arguments, f"{smallest}kB")[0] == 0
    assert (tmp_path / name).stat().st_size <= 1000 * smallest


def test_an_imported_table_is_quantised_with_progress(tmp_path):
    trained(vector_size=30).save_facebook(tmp_path / "m.bin")
    steps = []
    report = convert(
        tmp_path / "m.bin", tmp_path / "m", size="60kB", progress=lambda *s: steps.append(s)
    )
    assert report.unseen.cosine > 0.95 and report.size <= 60_000
    assert len(dict(steps)) > 3 and all(0 <= share <= 1 for _, share in steps)


def test_bucket_chooses_the_table_and_frozen_words_stay_frozen(tmp_path):
    model = trained("no whole word")
    model.freeze("police")
    convert(model, tmp_path / "m", bucket=777)
    small = load(tmp_path / "m")
    assert small.wv.vectors_ngrams.shape == (777, 12)
    assert_same_vectors(small.wv, model.wv)
    small.train(sentences(), epochs=1)
    assert_same_vectors(small.wv, model.wv, ["police"])


@pytest.mark.parametrize("lengths", [(0, 0), (1, 1), (5, 5)])
@pytest.mark.parametrize("name", ["m", "m.bin", "m.kv"])
def test_any_range_of_ngrams(tmp_path, name, lengths):
    model = trained(min_n=lengths[0], max_n=lengths[1], bucket=5000)
    assert convert(model, tmp_path / name, size="20kB").size <= 20_000
    small = load(tmp_path / name).wv
    assert cosines(small.vectors, model.wv[small.index_to_key]).mean() > 0.99


def test_vector_size_keeps_the_principal_components(tmp_path):
    report, old = convert(news(), tmp_path / "m", vector_size=16), news().wv
    small = load(tmp_path / "m")
    axes = np.linalg.svd(old.get_normed_vectors(), full_matrices=False)[2][:16]
    words = old.index_to_key[:99] + real_unseen()[:99]
    expected, got = old[words] @ axes.T, small.wv[words]
    np.testing.assert_allclose(got @ got.T, expected @ expected.T, atol=5e-3)
    assert report.kept.cosine == pytest.approx(
        cosines(old.vectors @ axes.T @ axes, old.vectors).mean(), abs=1e-4
    )
    small.train(sentences(), epochs=1)


@pytest.mark.parametrize(
    ("size", "expected"),
    [("30MB", 30e6), (" 4.5 mb", 4.5e6), ("500k", 5e5), ("1GiB", 2**30), ("99B", 99), (2e6, 2e6)],
)
def test_sizes_as_people_write_them(size, expected):
    assert in_bytes(size) == expected


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("m", {"size": "30"}, "a number and a unit"),
        ("m", {"size": "1,5MB"}, "a number and a unit"),
        ("m", {"size": "0MB"}, "smallest size"),
        ("m", {"keep": 0}, "keep must be"),
        ("m", {"to": "ftz"}, "the formats are"),
        ("m", {"vector_size": 4}, "only lower"),
        ("m.vec", {"bucket": 5}, "word2vec-text holds none"),
        ("m.floret", {"keep": 2}, "lists no words"),
    ],
)
def test_bad_requests_name_the_cause(tmp_path, name, options, message):
    with pytest.raises(ValueError, match=message):
        convert(tiny(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_models_that_cannot_be_shrunk(tmp_path):
    broken = trained()
    broken.wv.vectors_vocab[3] = np.nan
    broken.wv.adjust_vectors()
    for model, name, message in (
        (Doc2Vec([TaggedDocument(["a", "b"] * 9, [0])], sample=0), "m", "Doc2Vec"),
        (FastText(), "m", "no words"),
        (trained("word2vec"), "m.floret", "with n-grams"),
        (broken, "m", "not finite"),
    ):
        with pytest.raises(ValueError, match=message):
            convert(model, tmp_path / name, size="20kB")


@pytest.fixture(scope="module")
def floret(tmp_path_factory):
    path = tmp_path_factory.mktemp("floret") / "m.floret"
    return path, convert(news(), path, size="1.5MB")


def test_a_floret_table_fits_and_is_named_for_what_it_is(floret):
    path, report = floret
    assert 1.2e6 < path.stat().st_size <= 1.5e6 and report.kept.cosine > 0.97
    with pytest.raises(ValueError, match="floret table.*spacy init vectors"):
        load(path)


@pytest.mark.slow
def test_spacy_gives_vectors_for_known_unseen_and_capitalised_words(floret, tmp_path):
    spacy = pytest.importorskip("spacy")
    arguments = "init", "vectors", "en", floret[0], tmp_path, "--mode", "floret"
    subprocess.run([sys.executable, "-m", "spacy", *arguments], check=True, capture_output=True)
    vocab, known = spacy.load(tmp_path).vocab, news().wv.index_to_key

    def agreement(words, spelt=str):
        return cosines(
            np.array([vocab[spelt(word)].vector for word in words]), news().wv[words]
        ).mean()

    assert agreement(known) == pytest.approx(floret[1].kept.cosine, abs=1e-3)
    assert agreement(known, str.capitalize) > 0.95 and agreement(real_unseen()) > 0.85
