"""A toy corpus on which subword vectors can be checked by hand.

python -m benchmarks.worked_example [--seeds 10] [--pictures docs/pictures]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from gensim_subword import FastText, Word2Vec

from .toy_corpus import (
    BUCKETS,
    MODES,
    MONEY,
    PLAIN,
    RANGES,
    VERBS,
    Corpus,
    cosines,
    make_corpus,
    train,
)

NEWCOMERS = "queue", "banking", "priced", "stocking", "traded", "sharing"
_TEXTBOOK_SEEDS = 3  # the plain loop takes seconds where the kernel takes milliseconds


def gap(model: FastText) -> float:
    """The mean cosine within a list, less that across the lists."""
    within = [cosines(model, word, words) for words in (VERBS, MONEY) for word in words]
    across = [cosines(model, word, MONEY) for word in VERBS]
    return float(np.concatenate(within).mean() - np.mean(across))


def equals_word2vec(corpus: Corpus, mode: dict[str, int]) -> bool:
    """With n-grams longer than any word, is the model Word2Vec to the bit?"""
    ours = train(corpus, 1, min_n=50, max_n=50, **mode)
    plain = Word2Vec(corpus, **{**PLAIN, **mode})
    outputs = "syn1" if mode["hs"] else "syn1neg"
    return (
        np.array_equal(ours.wv.vectors, plain.wv.vectors)
        and np.array_equal(getattr(ours, outputs), getattr(plain, outputs))
        and ours.epoch_losses == plain.epoch_losses
    )


def exact_figures() -> dict[str, object]:
    """What follows from the spelling and the hash alone."""
    corpus = make_corpus(1)
    wv = train(corpus, 1).wv

    def table(**changes: int):
        return train(corpus, 1, epochs=1, **changes).wv.explain_table()

    def texts(*words: str) -> list[str]:
        return [piece.text for word in words for piece in wv.explain(word).pieces]

    playing, queue = wv.explain("playing").pieces, wv.explain("queue").pieces
    met = {p.text: p for word in ("playing", "stock") for p in wv.explain(word).pieces}
    return {
        "pieces of at, zap, bond, queue, playing": [
            len(texts(word)) for word in ("at", "zap", "bond", "queue", "playing")
        ],
        "distinct pieces": table().pieces,
        "pieces a word": round(len(texts(*VERBS, *MONEY)) / len(wv), 4),
        "distinct pieces at lengths 3-3, 4-6": [table(max_n=3).pieces, table(min_n=4).pieces],
        "rows occupied of 2,000, 20,000, 2,000,000": [
            table(bucket=bucket).occupied_rows for bucket in (2000, 20_000, 2_000_000)
        ],
        "pieces of playing: owned, trained": [
            sum(bool(piece.owners) for piece in playing),
            sum(piece.trained for piece in playing),
        ],
        "pieces playing shares with played, saying, walking, money": [
            len(set(texts("playing")) & set(texts(*words)))
            for words in (["played"], ["saying"], ["walking"], MONEY)
        ],
        "collisions": {met[t].row: [t, *met[t].shared_with] for t in ("playin", "<play", "<sto")},
        "trained rows of queue": {p.row: [p.text, *p.shared_with] for p in queue if p.trained},
        "verdicts of play, playing, queue, zap": [
            wv.explain(word).verdict for word in ("play", "playing", "queue", "zap")
        ],
        "length of zap": float(np.linalg.norm(wv["zap"])),
        "lengths 50-50 equal Word2Vec, four modes": [equals_word2vec(corpus, m) for m in MODES],
    }


def drawn_figures(seed: int) -> dict[str, float]:
    """What depends on the corpus and the random draws."""
    corpus = make_corpus(seed)
    model, figures = train(corpus, seed), {}

    def compare(name: str, model: FastText, word: str) -> None:
        figures[f"{name} to verbs"] = cosines(model, word, VERBS).mean()
        figures[f"{name} to money"] = cosines(model, word, MONEY).mean()

    for word in "playing", *NEWCOMERS, "walkway":
        compare(word, model, word)
    nearest = {word for word, _ in model.wv.most_similar("playing", topn=4)}
    figures["forms of play among playing's 4 nearest"] = len(nearest & set(VERBS[:4]))
    rest = [sentence for sentence in corpus if "walking" not in sentence]
    compare("held-out walking", train(rest, seed), "walking")
    for word in "played", "bond":
        explained = model.wv.explain(word)
        figures[f"{word} without its own row: cosine"] = explained.spelling_share
        figures[f"{word} without its own row: length"] = explained.length_share
    for low, high in RANGES:
        varied = train(corpus, seed, min_n=low, max_n=high)
        figures[f"lengths {low}-{high}: playing to money"] = cosines(
            varied, "playing", MONEY
        ).mean()
    for bucket in BUCKETS:
        varied = train(corpus, seed, bucket=bucket)
        figures[f"{bucket} buckets: playing to money"] = cosines(varied, "playing", MONEY).mean()
        figures[f"{bucket} buckets: gap"] = gap(varied)
    for name, trained in ("pieces", model), ("no pieces", train(corpus, seed, max_n=0)):
        for epoch, cost in enumerate(trained.epoch_losses, 1):
            figures[f"cost, {name}, epoch {epoch}"] = cost
    return figures


def textbook_costs(seed: int, **changes: int) -> list[float]:
    """Each epoch's cost when every pair is trained and written back by itself, in corpus order."""
    corpus, draw = make_corpus(seed), np.random.default_rng(seed)
    untrained = train(None, seed, **changes)
    untrained.build_vocab(corpus)
    wv = untrained.wv
    words, size = len(wv), PLAIN["vector_size"]
    parts = [[i, *(words + p.row for p in wv.explain(i).pieces)] for i in range(words)]
    inputs, outputs = np.zeros((words + wv.bucket, size)), np.zeros((words, size))
    inputs[:words] = wv.vectors_vocab
    noise = np.cumsum(wv.expandos["count"] ** 0.75)
    costs: list[list[float]] = [[] for _ in range(5)]
    for epoch, number in np.ndindex(5, len(corpus)):
        alpha = 0.025 - 0.0249 * (epoch + number / len(corpus)) / 5
        sentence = [wv.get_index(word) for word in corpus[number]]
        for at, word in enumerate(sentence):
            reach = draw.integers(1, PLAIN["window"] + 1)
            for target in sentence[max(at - reach, 0) : at] + sentence[at + 1 : at + 1 + reach]:
                negatives = np.searchsorted(noise, draw.random(5) * noise[-1])
                targets = np.append(target, negatives[negatives != target])
                labels = np.where(targets == target, 1, -1)
                vector = inputs[parts[word]].sum(axis=0)
                margins = labels * (outputs[targets] @ vector)
                errors = alpha * labels / (1 + np.exp(margins))
                np.add.at(inputs, parts[word], errors @ outputs[targets])
                np.add.at(outputs, targets, np.outer(errors, vector))
                costs[epoch].append(np.log1p(np.exp(-margins)).sum())
    return [float(np.mean(epoch)) for epoch in costs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=10, help="corpora to draw (default: 10)")
    parser.add_argument("--pictures", type=Path, metavar="FOLDER", help="needs matplotlib")
    arguments = parser.parse_args()
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")

    print("Exact figures")
    for name, value in exact_figures().items():
        print(f"  {name:<58} {value}")
    runs = defaultdict(list)
    for seed in range(1, arguments.seeds + 1):
        figures = drawn_figures(seed)
        variants = {"pieces": {}, "no pieces": {"max_n": 0}} if seed <= _TEXTBOOK_SEEDS else {}
        for name, changes in variants.items():
            for epoch, cost in enumerate(textbook_costs(seed, **changes), 1):
                figures[f"textbook cost, {name}, epoch {epoch}"] = cost
        for name, figure in figures.items():
            runs[name].append(figure)
    print(f"\n{f'Over {arguments.seeds} corpora and seeds':<44}    mean  lowest highest")
    for name, values in runs.items():
        print(f"  {name:<42}{np.mean(values):8.4f}{min(values):8.4f}{max(values):8.4f}")
    print(f"Textbook costs are from the first {_TEXTBOOK_SEEDS} seeds at most.", flush=True)
    if arguments.pictures:
        from .worked_example_pictures import draw_all

        draw_all(runs, arguments.pictures)


if __name__ == "__main__":
    main()
