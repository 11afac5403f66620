"""What a cluster's round costs on a model of 2 million words, and the estimate for 1 TB from that.

python -m benchmarks.cluster_rounds CORPUS

The words are the corpus's own, and then compounds of them. Their counts are the corpus's, scaled to
1 TB, with a tail that goes on falling as the corpus's does. It needs 12 GB of memory.
"""

import argparse
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np

from gensim_subword import FastText, cluster
from gensim_subword.cluster import exchange, rounds
from gensim_subword.cluster.busy_rows import busy_rows
from gensim_subword.cluster.replica import padded
from gensim_subword.cluster.snapshot import Snapshot
from gensim_subword.training.tuning import HEAD_START

WORDS, BYTES, EPOCHS, CORES, LINK = 2_000_000, 1e12, 5, 16, 1.25e9
SAMPLE, SHARDS_MERGED, WORKERS_SCHEDULED, ROUNDS_SCHEDULED = 10_000_000, 4, 8, 40


@dataclass
class Costs:
    """Of one kind of round, if every row that may travel has changed."""

    size: float
    take: float
    merge: float  # one shard's changes
    apply: float


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return median(once() for _ in range(repeats))


def frequencies(corpus: Path) -> tuple[dict[str, int], float]:
    """The large vocabulary, and the words in 1 TB."""
    seen = Counter(word for line in corpus.open(encoding="utf-8") for word in line.split())
    total = BYTES * seen.total() / corpus.stat().st_size
    words = dict.fromkeys(word for word, _ in seen.most_common())
    counts = np.array([count for _, count in seen.most_common() if count >= 5], float)
    slope = np.log10(counts[-1] / counts[len(counts) // 10])
    tail = counts[-1] * (np.arange(len(counts), WORDS) / len(counts)) ** slope
    random, stems = np.random.default_rng(0), list(words)[: len(counts)]
    while len(words) < WORDS:
        first, second = random.integers(len(stems), size=2)
        words[stems[first] + stems[second][-4:]] = None
    shares = np.concatenate([counts, tail])
    return dict(
        zip(words, (shares * total / shares.sum()).astype(int).tolist(), strict=False)
    ), total


def training_rate(model: FastText) -> float:
    """Words a second on one thread, on text drawn from the model's own counts."""
    counts, words = model.wv.expandos["count"], np.array(model.wv.index_to_key, object)
    drawn = np.random.default_rng(0).choice(words, (SAMPLE // 50, 50), p=counts / counts.sum())
    marks: list[tuple[float, int]] = []

    def mark(now):
        if now.stage == "training" and 0 < now.words < SAMPLE:
            marks.append((time.perf_counter(), now.words))

    model.progress = mark
    model.train(drawn.tolist(), total_words=SAMPLE, epochs=1)
    return (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


def exchange_costs(agreed: list, busy: list, full: bool, threads: int) -> Costs:
    weights = exchange.Weights(agreed, busy, threads)
    copy = weights.new_copy()
    for table in copy:
        table[:, :100] += np.float32(0.01)
    take = seconds(lambda: weights.take(copy, full))
    sent = weights.take(copy, full)
    parcel = exchange.Parcel(sent, np.zeros((1, 1)))
    merge = seconds(lambda: exchange.merge(threads, *[parcel] * SHARDS_MERGED)) / SHARDS_MERGED
    if full:
        apply = seconds(lambda: weights.commit(sent, [copy]))
    else:
        apply = seconds(lambda: weights.catch_up(sent, [(copy, sent)]))
    return Costs(parcel.__sizeof__(), take, merge, apply)


def transfer_rate() -> float:
    """Bytes a second from one Dask worker to another, on loopback."""

    def parcel() -> exchange.Parcel:
        return exchange.Parcel(dict(enumerate(np.ones((200, 2048, 30), np.uint32))), np.zeros(1))

    with cluster.local_cluster(2) as client:
        here, there = client.nthreads()
        times = []
        for _ in range(7):
            made = client.submit(parcel, workers=[here], pure=False)
            size = client.submit(exchange.Parcel.__sizeof__, made, workers=[here]).result()
            times.append(seconds(client.submit(id, made, workers=[there], pure=False).result, 1))
    return size / median(times)


def scheduling_cost(corpus: Path) -> float:
    """Seconds of the client's and the scheduler's CPU for each task. They share a process here."""
    with TemporaryDirectory() as folder, cluster.local_cluster(WORKERS_SCHEDULED) as client:
        with corpus.open(encoding="utf-8") as text:
            (small := Path(folder, "small")).write_text("".join(text.readlines(2_000_000)), "utf-8")
        marks: list[tuple[float, int]] = []

        def mark(now):
            if now.stage == "training":
                marks.append((time.process_time(), client.cluster.scheduler.n_tasks))
            if len(marks) > ROUNDS_SCHEDULED:
                raise InterruptedError

        # The model is tiny, so that the rounds cost nothing else, but is merged as a large one is.
        sliced = patch(
            "gensim_subword.cluster.coordinator.slices_for", return_value=WORKERS_SCHEDULED
        )
        with sliced, warnings.catch_warnings(action="ignore"), suppress(InterruptedError):
            settings = {"vector_size": 4, "bucket": 100, "epochs": 20}
            cluster.train(small, client, shards=WORKERS_SCHEDULED, progress=mark, **settings)
    (began, before), (ended, after) = marks[len(marks) // 4], marks[-1]
    return (ended - began) / (after - before)


def estimate(
    shards: int, total: float, rate: float, costs: dict[bool, Costs], link: float, task: float
) -> dict[str, float]:
    """Seconds, by where they go.

    Training is taken to gain from every core. The exchange is bound by memory, so it is taken to
    gain nothing past the two threads that were measured.
    """
    spent = dict.fromkeys(("training", "exchange", "waiting", "full merges"), 0.0)
    for step in rounds.plan(int(total), shards, EPOCHS):
        cost, training = costs[step.full], (step.stop - step.start) * total / shards / CORES / rate
        slices = rounds.slices_for(int(cost.size), shards)
        # A merging worker takes in its slice from every shard, and sends it back to every one.
        journey = shards * cost.size / slices * (2 / link + cost.merge / cost.size)
        journey += task * shards * (1 + slices * (slices > 1))
        own = cost.take + cost.apply
        spent["training"] += training
        if step.full:
            spent["full merges"] += own + journey
        else:
            spent["exchange"] += own
            spent["waiting"] += max(journey - HEAD_START * training, 0)
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus
    link, task = min(transfer_rate(), LINK), scheduling_cost(corpus)
    print(f"Dask carries {link / 1e6:,.0f} MB/s, and schedules a task in {1e3 * task:.2f} ms")

    counts, total = frequencies(corpus)
    model = FastText(sg=1, workers=1)
    model.build_vocab_from_freq(counts)
    rate = training_rate(model)
    snapshot = Snapshot(
        model.to_state(), 0, np.zeros(0), busy_rows(model.to_state(), SHARDS_MERGED)
    )
    agreed, busy = [padded(table) for table in snapshot.tables], snapshot.busy
    del model, snapshot, counts
    print(f"{total / 1e9:.0f} billion words; a thread trains {rate / 1e6:.2f} million a second")
    print(f"{sum(map(len, agreed)):,} rows, of which {sum(map(len, busy)):,} are busy")

    print("Round | Threads | MB | Find, ms | Merge a shard's | Apply")
    costs = {}
    for full in False, True:
        for threads in 1, 2:
            cost = costs[full] = exchange_costs(agreed, busy, full, threads)
            times = (f"{1e3 * each:.0f}" for each in (cost.take, cost.merge, cost.apply))
            print("full" if full else "busy", threads, f"{cost.size / 1e6:.0f}", *times, sep=" | ")

    alone, most = EPOCHS * total / CORES / rate, rounds.fastest_shards(total, EPOCHS, CORES)
    print(f"One machine: {alone / 60:.0f} minutes. The trainer would choose {most}.")
    print("Machines | Training, minutes | Exchange | Waiting | Full merges | In all | Gain")
    for shards in sorted({4, 8, 16, 32, 48, most}):
        spent = list(estimate(shards, total, rate, costs, link, task).values())
        minutes = (f"{each / 60:.1f}" for each in (*spent, sum(spent)))
        print(shards, *minutes, f"{alone / sum(spent):.1f}", sep=" | ")


if __name__ == "__main__":
    main()
