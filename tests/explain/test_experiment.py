import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from gensim.models import KeyedVectors
from judging.pages import Page

from gensim_subword import Word2Vec
from gensim_subword.evaluation import experiment
from gensim_subword.evaluation.comparison import Scores
from gensim_subword.evaluation.exam import write_text
from gensim_subword.evaluation.unlabelled import missing_words


def topical(count=2000):
    """Each sentence has words of one of twenty topics."""
    draw = np.random.default_rng(0)
    return [[f"<b>{n % 20}-{w}" for w in draw.integers(10, size=20)] for n in range(count)]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = (f"{n},{' '.join(words)}\n" for n, words in enumerate(topical()))
    (tmp_path / "corpus.csv").write_text("id,text\n" + "".join(rows))
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, topical())))
    (tmp_path / "pairs").write_text("<b>0-1 <b>0-2 9\n<b>0-1 <b>1-2 1\n")
    return tmp_path


def test_missing_words_need_meaning():
    words = [f"<b>{topic}-{word}" for word in range(10) for topic in range(20)]

    def score(rows):
        (wv := KeyedVectors(20)).add_vectors(words, rows)
        return missing_words(wv, words, topical(200)).value

    noise = np.random.default_rng(0).normal(size=(200, 20))
    assert score(noise) == pytest.approx(10, abs=2)
    # About four of a word's hundred possible rivals share its topic, and each wins half the time.
    assert score(np.tile(np.eye(20), (10, 1)) + noise / 100) == pytest.approx(84, abs=4)


def test_every_word_is_either_trained_on_or_held_out(tmp_path):
    sentences = [*topical(), ["new york", "city"]]
    exam = write_text(Word2Vec().read_corpus(sentences), tmp_path / "text", [])
    lines = [line.split() for line in (tmp_path / "text").read_text().splitlines()]
    held = [word for words in exam.held for word in words]
    assert (all(lines), lines[-1], exam.lines[-1]) == (True, ["new_york", "city"], len(sentences))
    assert Counter(sum(lines[:-1], held)) == Counter(sum(sentences[:-1], []))
    assert 0.01 < len(held) / 40_000 < 0.02


@pytest.mark.slow
def test_the_command_answers_first_and_shows_progress(command, corpus):
    flags = (
        "--model word2vec --sg --vector-size 16 --workers 1 --iterable --score pairs --column text"
    )
    outputs = "--json", "r.json", "--html", "r.html"
    status, out, errors = command("experiment", "corpus.csv", *flags.split(), *outputs)
    report = json.loads((corpus / "r.json").read_text())
    assert (status, out.startswith("gensim-subword was")) == (0, True)
    assert all(f"{who}: done in" in errors for who in ("compiling", "gensim, second seed"))
    assert report["speed"] == report["gensim"]["seconds"] / report["ours"]["seconds"]
    assert report["settings"] == {"sg": 1, "vector_size": 16, "workers": 1}
    compared = report["comparison"]
    assert [compared[side]["vector_size"] for side in ("old", "new")] == [16, 16]
    missing, pairs = compared["scores"]
    assert min(missing["old"], missing["old_again"], missing["new"]) > 60
    assert (pairs["old"], pairs["new"]) == pytest.approx((100, 100))
    assert 80 < report["gensim_overlap"] < 100
    page = Page((corpus / "r.html").read_text("utf-8"))
    assert ("<b>" in page.text, "b" in page.tags, page.links) == (True, False, [])


@pytest.mark.slow
def test_documents_are_compared_and_a_loss_is_said_first(corpus):
    draw = np.random.default_rng(0)
    texts = [" ".join(f"w{w}" for w in draw.integers(500, size=20)) for _ in range(500)]
    (corpus / "corpus.txt").write_text("\n\n".join(texts))
    settings = {"dm": 0, "vector_size": 16, "workers": 1, "epochs": 60}
    found = experiment("corpus.txt", "Doc2Vec", second_seed=False, **settings)
    (score,) = found.comparison.scores
    assert (score.name, min(score.old, score.new) > 70) == ("Documents found", True)
    assert all(int(word.split()[1]) % 2 for word in found.comparison.geometry.words)
    worse = replace(found.comparison, scores=[Scores("mine", "similarity", 9999, 50, 47, 49)])
    document = replace(found, comparison=worse).document()
    assert ("lower than gensim on mine" in document.verdict, document.tone) == (True, "bad")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("corpus.txt --window 0", "window=0"),
        ("corpus.txt --model word2vec --min-n 2", "no --min-n"),
        ("corpus.txt --model doc2vec --dm 0 --score pairs", "dbow_words"),
        ("corpus.txt --html corpus.txt", "overwritten"),
        ("corpus.txt --score missing", "no file missing"),
        pytest.param("corpus.csv", "--column", marks=pytest.mark.slow),
    ],
)
def test_bad_input_is_refused_before_training(command, corpus, arguments, cause):
    status, _, errors = command("experiment", *arguments.split())
    assert (status != 0, cause in errors.splitlines()[-1], "gensim:" in errors) == (
        True,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("model", "name", "value"),
    [("FastText", "composition", "sum"), ("Word2Vec", "phrases", True), ("Doc2Vec", "min_n", 2)],
)
def test_a_setting_that_gensim_lacks_is_refused_at_once(model, name, value):
    with pytest.raises(ValueError, match=f"gensim has no setting {name}"):
        experiment("never read", model, progress=pytest.fail, **{name: value})
