import gzip
import os
import subprocess
import sys
import time
from pathlib import Path

import gensim
import numpy as np
import psutil
import pytest
from gensim.test.utils import datapath

from gensim_subword import FastText, cluster, load

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*shards are too many")]

LEE = datapath("lee_background.cor")
SMALL = {"sg": 1, "vector_size": 24, "bucket": 5000, "epochs": 3}


@pytest.fixture(scope="module")
def undisturbed(two_workers):
    return cluster.train(LEE, two_workers, shards=3, **SMALL)


def assert_same(model, other):
    assert model.epoch_losses == other.epoch_losses
    np.testing.assert_array_equal(model.wv.vectors, other.wv.vectors)
    np.testing.assert_array_equal(model.syn1neg, other.syn1neg)


def keep_q(word, count, min_count):
    return gensim.utils.RULE_KEEP if word.startswith("q") else gensim.utils.RULE_DEFAULT


@pytest.mark.parametrize(
    "options", [{}, {"max_final_vocab": 300}, {"trim_rule": keep_q, "sorted_vocab": 0}]
)
def test_the_vocabulary_is_gensims(client, tmp_path, options):
    lines = Path(LEE).read_text("utf-8").splitlines()
    (tmp_path / "a.txt").write_bytes("\r\n".join(lines[:200]).encode("utf-8-sig"))
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("\n".join(lines[200:230]).encode()))
    (tmp_path / "c.txt").write_bytes("\n\n".join(lines[230:]).encode())
    model = cluster.train(tmp_path, client, shards=5, **{**SMALL, "epochs": 1}, **options)
    peer = gensim.models.FastText(
        bucket=1, **{k: v for k, v in options.items() if k != "trim_rule"}
    )
    peer.build_vocab([line.split() for line in lines], trim_rule=options.get("trim_rule"))
    assert model.wv.index_to_key == peer.wv.index_to_key
    for name in "count", "sample_int":
        np.testing.assert_array_equal(model.wv.expandos[name], peer.wv.expandos[name])
    for name in "corpus_count", "corpus_total_words", "effective_min_count":
        assert getattr(model, name) == getattr(peer, name)


@pytest.mark.parametrize("mode", [{"sg": 1}, {"sg": 0, "hs": 1, "negative": 0}])
def test_a_small_corpus_gets_one_shard_and_one_machines_model(client, mode, caplog):
    caplog.set_level("WARNING")
    model = cluster.train(LEE, client, **{**SMALL, **mode})
    alone = FastText(corpus_file=LEE, workers=1, **{**SMALL, **mode})
    assert "using 1 of 2 workers" in caplog.text
    assert model.epoch_losses == pytest.approx(alone.epoch_losses, rel=1e-3)
    error = np.linalg.norm(model.wv.vectors - alone.wv.vectors)
    assert error < 0.02 * np.linalg.norm(alone.wv.vectors)


def test_the_model_learns_what_each_shard_alone_knows(client, tmp_path):
    random = np.random.default_rng(0)
    topics = [["".join(random.choice(list("abcdefgh"), 7)) for _ in range(20)] for _ in range(6)]
    lines = [" ".join(random.choice(words, 10)) for words in topics for _ in range(500)]
    (tmp_path / "sorted").write_text("\n".join(lines))
    model = cluster.train(tmp_path / "sorted", client, shards=3, sample=0, **SMALL)
    for words in topics:
        assert {word for word, _ in model.wv.most_similar(words[0], topn=19)} == set(words[1:])


def test_the_result_is_an_ordinary_model(undisturbed, tmp_path):
    assert type(undisturbed) is FastText
    undisturbed.save(tmp_path / "model")
    model = load(tmp_path / "model")
    np.testing.assert_array_equal(model.wv["governmental"], undisturbed.wv["governmental"])
    model.train(corpus_file=LEE)
    assert model.epoch_losses[-1] < undisturbed.epoch_losses[-1]


@pytest.mark.parametrize(
    ("method", "nth", "workers"),
    [("take", 6, 1), ("catch_up", 5, 1), ("commit", 3, 1), ("take", 4, 2)],
    ids=["having trained", "within a stage", "when only others have the stage", "every worker"],
)
def test_a_killed_worker_changes_no_bit(client, die_at, undisturbed, method, nth, workers):
    doomed = die_at("gensim_subword.cluster.exchange", "Weights", method, nth, workers)
    model = cluster.train(LEE, client, shards=3, **SMALL)
    assert not doomed & client.nthreads().keys()
    assert_same(model, undisturbed)


def test_a_killed_client_resumes_from_its_checkpoint(client, undisturbed, tmp_path):
    options = {"shards": 3, "checkpoint": str(tmp_path / "job"), "checkpoint_seconds": 0, **SMALL}
    code = (
        "import os; from gensim_subword import cluster\n"
        f"cluster.train({LEE!r}, {client.scheduler.address!r}, **{options!r},"
        " progress=lambda now: now.epoch == 3 and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 9

    def replicas():
        return sum(client.run(lambda dask_worker: len(dask_worker.state.actors)).values())

    deadline = time.monotonic() + 20
    while replicas():
        assert time.monotonic() < deadline, "the dead client's models stay on the workers"
        time.sleep(0.1)

    seen = []
    model = cluster.train(LEE, client, **{**options, "shards": None}, progress=seen.append)
    assert {now.epoch for now in seen if now.stage == "training"} == {3}
    assert_same(model, undisturbed)

    saved = (tmp_path / "job").read_bytes()
    with pytest.raises(ValueError, match="differs in its window"):
        cluster.train(LEE, client, **options, window=2)
    (tmp_path / "other").write_text(Path(LEE).read_text("utf-8").replace("Sydney", "Sidney", 1))
    with pytest.raises(ValueError, match="differs in its corpus"):
        cluster.train(tmp_path / "other", client, **options)
    assert (tmp_path / "job").read_bytes() == saved


def test_too_many_shards_are_not_silent(client):
    with pytest.warns(RuntimeWarning, match="2 shards are too many .* at most 1"):
        cluster.train(LEE, client, shards=2, **{**SMALL, "epochs": 1})


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (b"", {}, "no words"),
        (b"\n \n\n", {}, "no words"),
        (b"a b a\nb c a\n", {}, "commonest occurs 3"),
        (b"a\n" * 9, {}, "one token"),
        (b"a b\n" * 9 + b"caf\xe9\n", {}, "not utf-8 text"),
        (b"a b\n" * 9, {"max_vocab_size": 9}, "max_final_vocab"),
        (b"a b\n" * 9, {"checkpoint": LEE}, "not a checkpoint"),
    ],
)
def test_bad_input_names_its_cause(client, tmp_path, text, options, message):
    (tmp_path / "corpus").write_bytes(text)
    with pytest.raises(ValueError, match=message):
        cluster.train(tmp_path / "corpus", client, shards=2, **options)


def test_divergence_is_an_error(client):
    with pytest.raises(FloatingPointError, match="diverged"):
        cluster.train(LEE, client, shards=2, alpha=100, **SMALL)


def test_a_local_cluster_listens_on_loopback_only(client):
    processes = [psutil.Process(), *map(psutil.Process, client.run(os.getpid).values())]
    sockets = [c for p in processes for c in p.net_connections() if c.status == psutil.CONN_LISTEN]
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_ctrl_c_stops_a_local_cluster_with_no_word_from_its_workers():
    code = (
        "import os, signal; from gensim_subword import cluster\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
        "try:\n"
        "    with cluster.local_cluster(2) as client:\n"
        f"        cluster.train({LEE!r}, client, shards=2, **{SMALL!r},"
        " progress=lambda now: now.epoch == 2 and os.killpg(0, signal.SIGINT))\n"
        "except KeyboardInterrupt:\n"
        "    print('stopped')"
    )
    command = [sys.executable, "-W", "ignore", "-c", code]
    done = subprocess.run(command, capture_output=True, text=True, start_new_session=True)
    assert done.stdout == "stopped\n"
    assert "KeyboardInterrupt" not in done.stderr
