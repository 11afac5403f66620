"""The parts that need no cluster."""

import json
import subprocess
import sys

import numpy as np
import pytest

from gensim_subword import FastText
from gensim_subword.cluster import counting, exchange, partitions, replica, rounds
from gensim_subword.cluster.busy_rows import busy_rows
from gensim_subword.cluster.coordinator import place
from gensim_subword.cluster.snapshot import COLUMNS, KEPT, Snapshot
from gensim_subword.cluster.spans import Span, divide
from gensim_subword.corpus.records import Records
from gensim_subword.training.tuning import OVERLAP, WORTHWHILE_ROUND


def _taken(change, slices=1, threads=1):
    weights = exchange.Weights([np.zeros_like(change)], [np.arange(0)], threads)
    return exchange.deal(weights.take([change], full=True), np.zeros((1, 1)), slices)


def _committed(like, slices):
    weights = exchange.Weights([np.zeros_like(like)], [np.arange(0)], 2)
    (copy,) = weights.new_copy()
    weights.commit(exchange.joined(slices), [[copy]])
    np.testing.assert_array_equal(copy, weights.agreed[0])
    return copy


@pytest.mark.parametrize("threads", [1, 3])
def test_only_changed_rows_travel_and_each_in_one_slice(threads):
    random = np.random.default_rng(0)
    change = np.zeros((10_000, 48), np.float32)
    rows = random.choice(10_000, 70, replace=False)
    change[rows] = random.normal(size=(70, 48)) * 10.0 ** random.integers(-9, 3, (70, 1))
    parcels = _taken(change, 3, threads)
    assert sum(map(exchange.Parcel.__sizeof__, parcels)) == 70 * (8 + 48)
    assert all(parcel.pieces for parcel in parcels)
    arrived = _committed(change, parcels)
    assert (np.abs(arrived - change) <= np.abs(change).max(axis=1, keepdims=True) / 250).all()


def test_independent_changes_add_up_and_parallel_ones_do_not():
    changes = np.zeros((4, 3, 16), np.float32)
    changes[:, 0, :4] = np.eye(4)
    changes[:, 1] = 1
    changes[2, 2] = -5
    merged = _committed(changes[0], [exchange.merge(1, *(_taken(each)[0] for each in changes))])
    expected = [[1] * 4 + [0] * 12, [OVERLAP] * 16, [-5] * 16]
    np.testing.assert_allclose(merged, expected, rtol=1e-5)


def test_a_change_that_is_not_a_number_is_not_dropped():
    change = np.ones((1, 32), np.float32)
    change[0, 20] = np.nan
    assert np.isnan(_committed(change, [exchange.merge(1, *_taken(change))])).any()


def test_what_is_learned_while_a_merge_travels_counts_once():
    """Each shard has a column of its own, so the right total is the plain sum."""
    weights = exchange.Weights([np.zeros((2, 16), np.float32)], [np.array([0])], 1)
    copies = [weights.new_copy(), weights.new_copy()]

    def learn(amount):
        for shard, (table,) in enumerate(copies):
            table[:, shard] += amount

    def merged(sent):
        return exchange.merge(1, *(exchange.Parcel(each, np.zeros((1, 1))) for each in sent)).pieces

    learn(1)
    sent = [weights.take(copy, full=False) for copy in copies]
    learn(10)
    weights.catch_up(merged(sent), list(zip(copies, sent, strict=True)))
    np.testing.assert_allclose(copies[0][0][:, :2], [[11, 1], [11, 0]], atol=1e-4)
    learn(100)
    weights.commit(merged([weights.take(copy, full=True) for copy in copies]), copies)
    for (table,) in weights.agreed, *copies:
        np.testing.assert_allclose(table[:, :2], 111, rtol=1e-5)

    learn(1000)
    sent = [weights.take(copy, full=False) for copy in copies]
    weights.catch_up(merged(sent), [])
    weights.go_back()
    np.testing.assert_allclose(weights.agreed[0][:, :2], 111, rtol=1e-5)


def test_the_busy_rows_are_those_of_the_common_words():
    model = FastText(vector_size=4, min_n=3, max_n=3, sample=0, ns_exponent=1, sorted_vocab=0)
    model.build_vocab_from_freq({"xy": 5, "ab": 1000, "uv": 5, "cd": 1000})
    state = model.to_state()
    own, shared, targets, nodes = busy_rows(state, 4)
    assert own.tolist() == targets.tolist() == [1, 3]
    common = state.inputs.table.rows_of(state.inputs.table.ngrams.buckets(["ab", "cd"]).buckets)
    assert set(shared) == set(common)
    assert not len(nodes)


@pytest.mark.parametrize("words", [1, 999, 4_000_000, 180_000_000_000])
@pytest.mark.parametrize(("shards", "epochs"), [(1, 1), (4, 5), (32, 1), (3, 100)])
def test_rounds_take_every_turn_once(words, shards, epochs):
    plan = rounds.plan(words, shards, epochs)
    assert [step.number for step in plan] == list(range(len(plan)))
    assert len(plan) < 40 * shards + 100 + epochs
    assert plan[0].stop * words < 10_000 * shards
    assert plan[-1].full
    coming = plan[len(plan) // 2]
    resumed = rounds.plan(words, shards, epochs, coming.epoch, coming.start)
    assert [step.full for step in resumed] == [step.full for step in plan[coming.number :]]
    for blocks in 1, 7, 1000:
        turns = [
            (step.epoch, turn)
            for step in plan
            for part in step.parted()
            for turn in part.turns(blocks)
        ]
        assert turns == [(epoch, turn) for epoch in range(epochs) for turn in range(blocks)]


@pytest.mark.parametrize("threads", [1, 16])
@pytest.mark.parametrize("words", [1e4, 1.6e7, 1e9, 1.7e11])
def test_no_shard_is_chosen_that_would_not_pay(words, threads):
    def time(shards):  # in words of one thread's training
        merges = len(rounds.plan(int(words), shards, 5)) * shards * WORTHWHILE_ROUND
        return 5 * words / shards / threads + merges

    chosen = rounds.fastest_shards(words, 5, threads)
    assert time(chosen) < 1.1 * min(map(time, range(1, 2 * chosen + 1)))
    assert chosen <= rounds.most_shards(words, 5)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("count", [1, 2, 5, 400])
def test_shards_are_the_files_cut_between_lines(tmp_path, encoding, count):
    random = np.random.default_rng(count)
    texts = ["".join(random.choice(list("aé€ \n"), size)) for size in (300, 0, 1, 90)]
    for number, text in enumerate(texts):
        (tmp_path / str(number)).write_bytes(text.encode(encoding))
    runs = divide([Span.whole(path) for path in sorted(tmp_path.iterdir())], count, encoding)
    spans = [span for run in runs for span in run]
    parts = [b"".join(span.read_bytes()) for span in spans]
    assert b"".join(parts) == b"".join(text.encode(encoding) for text in texts)
    assert all(p.endswith(b"\n") or s.stop == s.size for p, s in zip(parts, spans, strict=True))
    assert min(count, 2) <= len(runs) <= count


def _counts_in(path, shards, is_table=False):
    worker = replica.Replica("test")
    for shard, spans in enumerate(divide([Span.whole(path, is_table)], shards, "utf-8-sig")):
        worker.encode(shard, spans, Records(()), None)
    seen = counting.joined([counting.add_up(1, *worker.count(1).values())])
    return dict(zip(seen.words, seen.counts.tolist(), strict=True))


@pytest.mark.parametrize("pieces", [1, 2, 99])
def test_lines_inside_a_file_are_not_taken_for_its_start(tmp_path, monkeypatch, pieces):
    path = tmp_path / "text"
    path.write_bytes('\ufeffa b\r\n{"a": 1}\n\n\ufeffb\n{"a": 1}\na\rb'.encode())
    assert _counts_in(path, pieces) == {"a": 2, "b": 3, '{"a":': 2, "1}": 2}
    monkeypatch.setattr(partitions, "_BYTES_A_PARTITION", path.stat().st_size // pieces + 1)
    parts = partitions.partition_files(path, Records(()))
    texts = [text for part in parts for rows in part.tables() for text in rows["text"].to_pylist()]
    assert texts == ["a b", '{"a": 1}', "", "b", '{"a": 1}', "a\rb"]


def test_listed_tokens_may_hold_any_space(tmp_path):
    (tmp_path / "t.jsonl").write_text(json.dumps(["a", "\n", "b c", "\r\n", "\n"]))
    assert _counts_in(tmp_path / "t.jsonl", 1, True) == {"a": 1, "\n": 2, "b c": 1, "\r\n": 1}


def test_only_a_lost_workers_shards_move():
    before = {0: "a", 1: "b", 2: "c", 3: "a"}
    assert place(4, ["a", "c", "d"], before) == {**before, 1: "d"}
    assert place(4, ["a", "c"], before) == {**before, 1: "c"}
    assert sorted(place(2, ["a", "b"], {0: "a", 1: "a"}).values()) == ["a", "b"]


def test_a_shard_that_moves_to_more_threads_still_trains_each_word_once(tmp_path, monkeypatch):
    monkeypatch.setattr(replica, "_check_room", lambda *_: None)
    words = np.random.default_rng(0).integers(500, size=(10_000, 20))
    np.savetxt(tmp_path / "corpus", words, "%d")
    model = FastText(vector_size=8, bucket=1000, sample=0, epochs=1)
    model.build_vocab(corpus_file=tmp_path / "corpus")
    state = model.to_state()
    snapshot = Snapshot(state, 0, np.zeros((1, 1, COLUMNS)), busy_rows(state, 1))
    for step, threads in (
        (rounds.Round(0, 0, 0, 0.3, True), 1),
        (rounds.Round(1, 0, 0.3, 1, True), 256),
    ):
        worker = replica.Replica("test")
        worker.encode(0, [Span.whole(tmp_path / "corpus")], Records(()), None)
        worker.load(snapshot, threads)
        merged = list(worker.train(step, None, 1, []).values())
        worker.commit(step, merged)
        with pytest.raises(replica.ReplicaLost):
            worker.commit(step, merged)
        snapshot = worker.snapshot()
    assert snapshot.ledger[0, 0, KEPT] == words.size


def test_without_dask_the_error_names_the_extra():
    code = "import sys; sys.modules['distributed'] = None; import gensim_subword.cluster"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "gensim-subword[dask]" in result.stderr.splitlines()[-1]
