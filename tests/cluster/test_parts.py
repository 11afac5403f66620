"""The parts that need no cluster."""

import subprocess
import sys

import numpy as np
import pytest

from gensim_subword import FastText
from gensim_subword.cluster import exchange, replica, rounds
from gensim_subword.cluster.coordinator import place
from gensim_subword.cluster.spans import Span, divide
from gensim_subword.corpus.records import Records
from gensim_subword.training.tuning import OVERLAP


def _taken(change, slices=1):
    table = np.zeros_like(change)
    weights = exchange.Weights([table])
    table += change
    parcels = weights.take(slices)
    assert not table.any()
    return parcels


def test_only_changed_rows_travel_and_each_in_one_slice():
    random = np.random.default_rng(0)
    change = np.zeros((1000, 8), np.float32)
    rows = random.choice(1000, 70, replace=False)
    change[rows] = random.normal(size=(70, 8)) * 10.0 ** random.integers(-9, 3, (70, 1))
    parcels = _taken(change, 3)
    assert sorted(row for parcel in parcels for row in parcel[0].rows) == sorted(rows)
    assert sum(map(exchange.size_of, parcels)) == 70 * (8 + 8)

    arrived = np.zeros_like(change)
    weights = exchange.Weights([arrived])
    for parcel in parcels:
        weights.apply(parcel)
    assert (np.abs(arrived - change) <= np.abs(change).max(axis=1, keepdims=True) / 250).all()


def test_independent_changes_add_up_and_parallel_ones_do_not():
    changes = np.zeros((4, 3, 8), np.float32)
    changes[:, 0, :4] = np.eye(4)
    changes[:, 1] = 1
    changes[2, 2] = -5
    merged = np.zeros((3, 8), np.float32)
    exchange.Weights([merged]).apply(exchange.merge(*(_taken(change)[0] for change in changes)))
    np.testing.assert_allclose(merged, [[1] * 4 + [0] * 4, [OVERLAP] * 8, [-5] * 8], rtol=1e-5)


@pytest.mark.parametrize("words", [1, 999, 4_000_000, 180_000_000_000])
@pytest.mark.parametrize(("shards", "epochs"), [(1, 1), (4, 5), (32, 1), (3, 100)])
def test_rounds_take_every_turn_once(words, shards, epochs):
    plan = rounds.plan(words, shards, epochs)
    assert [step.number for step in plan] == list(range(len(plan)))
    assert len(plan) < 40 * shards + 100 + epochs
    assert plan[0].stop * words < 10_000 * shards
    for blocks in 1, 7, 1000:
        turns = [(step.epoch, turn) for step in plan for turn in step.turns(blocks)]
        assert turns == [(epoch, turn) for epoch in range(epochs) for turn in range(blocks)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("count", [1, 2, 5, 400])
def test_shards_are_the_files_cut_between_lines(tmp_path, encoding, count):
    random = np.random.default_rng(count)
    texts = ["".join(random.choice(list("aé€ \n"), size)) for size in (300, 0, 1, 90)]
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_bytes(text.encode(encoding))
    runs = divide([Span.whole(path) for path in sorted(tmp_path.iterdir())], count, encoding)
    spans = [span for run in runs for span in run]
    parts = ["".join(span.read_text(encoding)) for span in spans]
    assert "".join(parts) == "".join(texts)
    assert all(p.endswith("\n") or s.stop == s.size for p, s in zip(parts, spans, strict=True))
    assert min(count, 2) <= len(runs) <= count


def test_only_a_lost_workers_shards_move():
    before = {0: "a", 1: "b", 2: "c", 3: "a"}
    assert place(4, ["a", "c", "d"], before) == {**before, 1: "d"}
    assert place(4, ["a", "c"], before) == {**before, 1: "c"}
    assert sorted(place(2, ["a", "b"], {0: "a", 1: "a"}).values()) == ["a", "b"]


def test_a_shard_that_moves_to_more_threads_still_trains_each_word_once(tmp_path, monkeypatch):
    monkeypatch.setattr(replica, "_check_room", lambda _: None)
    words = np.random.default_rng(0).integers(500, size=(10_000, 20))
    np.savetxt(tmp_path / "corpus", words, "%d")
    model = FastText(vector_size=8, bucket=1000, sample=0, epochs=1)
    model.build_vocab(corpus_file=tmp_path / "corpus")
    snapshot = replica.Snapshot(model.to_state(), 0, np.zeros((1, 1, replica.COLUMNS)))
    for step, threads in (rounds.Round(0, 0, 0, 0.3), 1), (rounds.Round(1, 0, 0.3, 1), 256):
        worker = replica.Replica("test")
        worker.encode(0, [Span.whole(tmp_path / "corpus")], Records(()), None)
        worker.load(snapshot, threads)
        parcel, entry = worker.train(0, step, 1)
        worker.apply(step, [parcel], [entry])
        with pytest.raises(replica.ReplicaLost):
            worker.apply(step, [parcel], [entry])
        snapshot = worker.snapshot()
    assert snapshot.ledger[0, 0, replica.KEPT] == words.size


def test_without_dask_the_error_names_the_extra():
    code = "import sys; sys.modules['distributed'] = None; import gensim_subword.cluster"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "gensim-subword[dask]" in result.stderr.splitlines()[-1]
