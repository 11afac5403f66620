import json
import random
from collections import Counter

import numpy as np
import pytest

from gensim_subword.corpus.token_lists import encode_sentences
from gensim_subword.evaluation import held_out
from gensim_subword.evaluation.sweep import run_trial

QUICK = "--sg", "--vector-size", 16, "--sample", 0, "--workers", 1, "--min-count", 3


def topical_corpus(telling):
    """Each sentence has one of 12 topics. If `telling`, a word's first letters say which."""
    draw = random.Random(0)

    def letters():
        return "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=4))

    stems = [letters() for _ in range(12)]
    topics = [[(stem if telling else letters()) + letters() for _ in range(150)] for stem in stems]
    return [draw.choices(topic, k=5) for topic in topics * 300]


def written(path, sentences):
    path.write_text("\n".join(map(" ".join, sentences)))
    return path


@pytest.mark.parametrize("chunk", [64, 1 << 20])
def test_words_go_with_their_sentences_and_nothing_else_does(monkeypatch, chunk):
    monkeypatch.setattr(held_out, "_TOKENS_A_CHUNK", chunk)
    sentences = topical_corpus(True)[:600]
    held = held_out.hold_out(encode_sentences(sentences), 30, 2, seed=1)
    rest = [sentence for sentence in sentences if not set(sentence) & set(held.words)]
    spelt = np.array(["\n", *held.rest.words])[held.rest.tokens]
    assert [line.split() for line in " ".join(spelt).splitlines()] == rest
    assert (len(held.words), held.dropped) == (30, pytest.approx(1 - len(rest) / 600))
    counts = Counter(word for sentence in rest for word in sentence)
    for word, weights in zip(held.words, held.contexts.toarray(), strict=True):
        company = {other for s in sentences if word in s for other in s if counts[other] >= 2}
        assert {held.context_words[i] for i in np.flatnonzero(weights)} == company


def test_recovery_is_high_only_if_spelling_tells(command, tmp_path):
    def sweep(telling, *options):
        corpus = written(tmp_path / "corpus", topical_corpus(telling))
        return json.loads(command("sweep", corpus, "--json", *QUICK, *options)[1])["trials"]

    crowded, roomy, *too_long = sweep(True, "--ranges", "3-5,20", "--buckets", "100,2000000")
    assert roomy["recovery"] > 0.9
    assert roomy["collision_rate"] < 0.02 < crowded["collision_rate"] == 1
    assert [(trial["recovery"], trial["empty"]) for trial in too_long] == [(0.5, 1)] * 2
    (blind,) = sweep(False, "--ranges", "3-5", "--buckets", 2000000)
    assert abs(blind["recovery"] - 0.5) < 3 * blind["standard_error"]


def test_the_table_names_the_best_and_the_plot_is_drawn(command, tmp_path):
    pytest.importorskip("matplotlib")
    corpus, plot = written(tmp_path / "corpus", topical_corpus(True)), tmp_path / "plot.svg"
    out = command(
        "sweep", corpus, "--ranges", "3-5", "--buckets", "100,90000", "--plot", plot, *QUICK
    )[1]
    assert "Best: --min-n 3 --max-n 5 --bucket 90000" in out
    assert "n-grams 3 to 5" in plot.read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "too small"),
        (("--ranges", "6-3"), "not a range"),
        (("--buckets", "2,000"), "not a count"),
        (("--buckets", f"10,{2**31}"), "bucket must be"),
        (("--plot", "plot.doc"), "must end in"),
        (("--plot", "missing/plot.png"), "does not exist"),
    ],
)
def test_bad_requests_are_refused_before_training(command, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    status, out, errors = command("sweep", written(tmp_path / "corpus", [["a", "b"]] * 9), *options)
    assert (status > 0, out, cause in errors) == (True, "", True)


def test_a_trial_that_diverges_does_not_cost_the_others(command, tmp_path, monkeypatch):
    def diverge_if_crowded(held, **arguments):
        return run_trial(held, **{**arguments, "alpha": 99 if arguments["bucket"] < 9 else 0.025})

    monkeypatch.setattr("gensim_subword.cli.sweep.run_trial", diverge_if_crowded)
    sweep = "sweep", written(tmp_path / "corpus", topical_corpus(True)), *QUICK, "--ranges", "3-5"
    status, out, errors = command(*sweep, "--buckets", "2,90000")
    assert (status, "90,000" in out, "2 buckets: training diverged" in errors) == (0, True, True)
    assert command(*sweep, "--buckets", "2")[0] == 1
