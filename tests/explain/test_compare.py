import json

import gensim.models
import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import common_texts, lee_corpus_list
from judging.pages import Page
from numpy.testing import assert_allclose
from scipy.stats import ortho_group, spearmanr

import gensim_subword
from gensim_subword.evaluation import align, compare

MARKUP = "<script>[/red]\x1b[2J"
WORDS = [f"w{n}" for n in range(300)]
ROWS = np.random.default_rng(0).normal(size=(300, 8))
TURN = ortho_group.rvs(8, random_state=0)


def keyed(rows, words=WORDS):
    wv = KeyedVectors(rows.shape[1])
    wv.add_vectors(words, rows)
    return wv


def test_a_turned_model_is_the_same_but_for_the_words_that_changed():
    rows = 3 * ROWS @ TURN
    rows[[5, 9]] = rows[[9, 5]]
    found = compare(keyed(ROWS), keyed(rows[::-1], ["new", *WORDS[-2::-1]]))
    assert (found.gained, found.lost, found.scores) == (["new"], ["w299"], [])
    assert {each.word for each in found.drifted[:2]} == {"w5", "w9"}
    assert found.drifted[2].aligned_cosine > 0.999
    assert found.threshold(0.5) == pytest.approx(0.5, abs=2e-3)
    assert found.new.scale.median_length == pytest.approx(3 * found.old.scale.median_length, 0.01)


@pytest.mark.parametrize("size", [8, 5])
def test_overlap_examples_and_thresholds_are_what_gensim_would_count(size):
    old, new = keyed(ROWS), keyed(ROWS[:, :size] + 0.5)
    found = compare(old, new)
    nearest = [{word: [w for w, _ in wv.most_similar(word)] for word in WORDS} for wv in (old, new)]
    shared = [len({*nearest[0][word]} & {*nearest[1][word]}) for word in WORDS]
    assert found.overlap == pytest.approx(10 * np.mean(shared), abs=0.05)
    assert all([e.old, e.new] == [side[e.word] for side in nearest] for e in found.examples)
    before, after = (
        np.array([wv.most_similar(word, topn=None) for word in WORDS])[~np.eye(300, dtype=bool)]
        for wv in (old, new)
    )
    assert (after >= found.threshold(0.6)).mean() == pytest.approx((before >= 0.6).mean(), 0.01)
    assert found.new.scale.mean_cosine == pytest.approx(after.mean(), abs=1e-4)
    with pytest.raises(ValueError, match="cannot be carried over"):
        found.threshold(0.9999)


def test_both_are_scored_on_the_same_questions(tmp_path):
    old, new = keyed(ROWS), keyed(np.roll(ROWS, 1, axis=0)[:200], WORDS[:200])
    pairs = [(f"w{n}", f"w{n + 100}") for n in range(100)]
    ratings = [old.similarity(*pair) for pair in pairs]
    rated, analogies = tmp_path / "rated", tmp_path / "analogies"
    rated.write_text("".join(f"{a} {b} {r}\n" for (a, b), r in zip(pairs, ratings, strict=True)))
    analogies.write_text("w1 w2 w3 w4\nw1 w2 w3 w250\n")
    found = compare(old, new, [rated, analogies])
    expected = 100 * spearmanr([new.similarity(*pair) for pair in pairs], ratings)[0]
    assert (found.scores[0].old, found.scores[0].new) == pytest.approx((100, expected))
    assert (found.scores[0].change, found.scores[1].questions) == ("lower", 1)
    assert "lower than the old one on rated" in found.verdict


@pytest.mark.parametrize("package", [gensim_subword, gensim.models])
@pytest.mark.parametrize("kind", ["FastText", "Word2Vec", "Doc2Vec"])
def test_aligning_turns_the_whole_model(package, kind):
    texts = [gensim_subword.TaggedDocument(words, [0]) for words in common_texts]
    settings = {"vector_size": 8, "min_count": 1, "sample": 0, "workers": 1, "hs": 1}
    settings |= {"bucket": 500} if kind == "FastText" else {}
    new = getattr(package, kind)(texts if kind == "Doc2Vec" else common_texts, **settings)
    before = new.wv.vectors.copy()
    turned = align(keyed(new.wv.vectors @ TURN, new.wv.index_to_key), new)
    tables = [lambda m: m.wv.vectors, lambda m: m.syn1neg, lambda m: m.syn1]
    tables += [lambda m: m.dv.vectors] * (kind == "Doc2Vec")
    tables += [lambda m: m.wv["systems"], lambda m: m.wv.vectors_vocab] * (kind == "FastText")
    for table in tables:
        assert_allclose(table(turned), table(new) @ TURN, atol=1e-5)
    assert (new.wv.vectors == before).all()


def test_a_quantised_model_is_aligned_too(tmp_path):
    model = gensim_subword.FastText(lee_corpus_list[:50], vector_size=8, workers=1, bucket=999)
    assert "quantised" in str(gensim_subword.convert(model, tmp_path / "small", size="25kB"))
    new = gensim_subword.load(tmp_path / "small")
    align(keyed(new.wv.vectors @ TURN, new.wv.index_to_key), new).save(tmp_path / "turned")
    words = ["the", "governmints"]
    turned = gensim_subword.load(tmp_path / "turned")
    assert_allclose(turned.wv[words], new.wv[words] @ TURN, atol=1e-3)


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        (keyed(ROWS, [word.upper() for word in WORDS]), "0 words in common"),
        (keyed(np.where(ROWS > 3, np.nan, ROWS)), "not finite"),
    ],
)
def test_what_cannot_be_compared_is_refused(new, cause):
    with pytest.raises(ValueError, match=cause):
        compare(keyed(ROWS), new)


def test_the_command_takes_any_formats_and_words_stay_text(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = lee_corpus_list[:50]
    new = gensim_subword.FastText([*texts, [MARKUP] * 9], vector_size=8, workers=1, bucket=999)
    new.save("new.model")
    words = [word for word in new.wv.index_to_key if word != MARKUP]
    keyed(new.wv[words] @ TURN, words).save_word2vec_format("old.vec")
    flags = "--json", "r.json", "--html", "r.html", "--align", "turned.bin"
    status, out, _ = command("compare", "old.vec", "new.model", *flags)
    assert (status, "<script>[/red]" in out, "\x1b" in out) == (0, True, False)
    assert out.startswith("The new model keeps")
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert ("<script>[/red]" in page.text, "script" in page.tags, page.links) == (True, False, [])
    report = json.loads((tmp_path / "r.json").read_text())
    assert (report["gained"], report["overlap"] > 95) == ([MARKUP], True)
    unseen = gensim_subword.load("turned.bin").wv["governments"]
    assert_allclose(unseen, new.wv["governments"] @ TURN, atol=1e-3)
    status, _, errors = command("compare", "old.vec", "new.model", "--align", "new.model")
    assert (status, "overwritten" in errors) == (2, True)
    keyed(new.wv[words][:, :4], words).save_word2vec_format("short.vec")
    assert "cannot be aligned" in command("compare", "short.vec", "new.model", *flags)[2]
