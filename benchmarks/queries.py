"""Time every public call of `wv`, `dv` and the models beside gensim's, on the same weights.

    python -m benchmarks.queries CORPUS... [--only TEXT]

Each corpus gives a model of each kind. A figure is gensim's time over ours: the median of five
alternating rounds. A public method that is neither timed nor listed as untimed is an error.
"""

import argparse
import copy
import inspect
import logging
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from gensim.test.utils import datapath

import gensim_subword

# The first name in each is the method that it times. An unseen word is `u`. A save goes to a
# `fresh` name, or over an old `file`.
OF_VECTORS = """
v[a]; v[five]; v[thousand]; a in v; v.has_index_for(a); v.get_index(a); v.get_vector(a)
v.get_vector(a, norm=True); v.word_vec(a); v.set_vecattr(a, "n", 9); v.get_vecattr(a, "n")
v.get_mean_vector(ten); v.similarity(a, b); v.distance(a, b); v.n_similarity(five, ten)
v.most_similar(a); v.most_similar([a, b], [five[0]]); v.most_similar([x])
v.most_similar(a, topn=1000)
v.most_similar(a, topn=None); v.most_similar(a, restrict_vocab=1000); v.similar_by_word(a)
v.similar_by_key(a); v.similar_by_vector(x); v.most_similar_cosmul([a, b], [five[0]])
v.most_similar_to_given(a, ten); v.doesnt_match(five); v.rank_by_centrality(ten); v.distances(a)
v.distances(a, ten); v.cosine_similarities(x, rows); v.closer_than(a, b); v.words_closer_than(a, b)
v.rank(a, b); v.relative_cosine_similarity(a, b); v.wmdistance(five, ten); v.get_normed_vectors()
v.fill_norms(force=True); v.init_sims(); v.vectors_for_all(thousand); v.allocate_vecattrs()
v.most_similar_batch(thousand) <> [v.most_similar(w) for w in thousand]
v.intersect_word2vec_format(seeds); v.add_vectors([a], [x], replace=True)
v.__setitem__(b, x); v.add_vector(next(new), x)
v.resize_vectors(); v.unit_normalize_all(); v.save(next(fresh)); v.save(file)
v.save_word2vec_format(file, binary=True)
"""
OF_WORDS = "v.evaluate_word_pairs(pairs); v.evaluate_word_analogies(analogies)"
OF_WORDS += "; v.sort_by_descending_frequency()"
OF_SUBWORDS = """
v[u]; v[[a, b, u]]; v[typos]; u in v; v.similarity(a, u); v.most_similar(u)
v.adjust_vectors(), v.vectors
v.get_sentence_vector(ten); v.get_sentence_vector([*ten, u]); v.n_similarity(five, [*ten, u])
v.recalc_char_ngram_buckets(); v.buckets_word
"""
OF_MODELS = """
m.predict_output_word(five); m.estimate_memory(); m.get_latest_training_loss(); m.init_sims()
m.make_cum_table(), m.cum_table; m.train(batch, total_examples=1, epochs=1)
m.save(next(fresh)); m.save(file); m.cum_table; m.window
type(m).load(saved); m.build_vocab(batch, update=True); m.add_lifecycle_event("x")
"""
OF_KINDS = {
    "FastText": "",
    "Word2Vec": "m.score([ten], 1); m.score([ten] * 1000, 1000); m.create_binary_tree()",
    "Doc2Vec": "m[a]; m.infer_vector(ten); m.infer_vector(thousand)\n"
    "m.similarity_unseen_docs(five, ten)",
}
# Steps of `build_vocab` and loading, which the training and formats benchmarks time, and helpers.
UNTIMED = """
scan_vocab prepare_vocab prepare_weights init_weights update_weights build_vocab_from_freq
reset_from add_null_word seeded_vector load_word2vec_format load_fasttext_format load_binary_data
init_post_load log_accuracy log_evaluate_word_pairs estimated_lookup_memory
"""

_SECONDS_A_ROUND, _SECONDS_OF_SPINNING = 0.01, 0.2


def _calls(*lists: str) -> list[str]:
    return [call.strip() for call in ";".join(lists).replace("\n", ";").split(";") if call.strip()]


def _seconds(call: Callable[[], Any], repeats: int, rest: float = 0) -> float:
    time.sleep(rest)
    started = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - started) / repeats


def _compare(call: str, ours: dict[str, Any], theirs: dict[str, Any]) -> tuple[float, float]:
    """gensim's seconds, and those over ours."""
    texts = call.split(" <> ")
    sides = eval(f"lambda: ({texts[0]})", ours), eval(f"lambda: ({texts[-1]})", theirs)
    first = max(_seconds(side, 1) for side in sides)
    once = first if first > 1 else max(_seconds(side, 1) for side in sides)
    repeats, rounds = int(_SECONDS_A_ROUND / once) + 1, 1 if once > 1 else 5
    # After many matrix products, BLAS's threads go on spinning, and would take the other's cores.
    rest = _SECONDS_OF_SPINNING * (len(texts) > 1)
    pairs = [[_seconds(side, repeats, rest) for side in sides] for _ in range(rounds)]
    return median(b for _, b in pairs), median(b / a for a, b in pairs)


def _names(model: Any, keyed: Any, folder: Path, is_doc2vec: bool) -> dict[str, Any]:
    keys = keyed.index_to_key[100:1100]
    ten = keys[::100]
    folder.mkdir()
    keyed.vectors_lockf = np.ones(len(keyed), np.float32)  # gensim's intersect needs one for each
    model.save(str(folder / "saved"))
    keyed.vectors_for_all(keys).save_word2vec_format(str(folder / "seeds"))
    return {
        "m": model, "v": keyed, "a": keys[1], "b": keys[2], "u": "governmnet", "ten": ten,
        "five": keys[50::200], "thousand": keys, "typos": [f"{key}q" for key in keys],
        "x": keyed[keys[3]].copy(), "rows": keyed[ten], "new": (f"new{n}" for n in range(10**9)),
        "batch": [gensim_subword.TaggedDocument(ten, ["0"]) if is_doc2vec else ten],
        "pairs": datapath("wordsim353.tsv"), "analogies": str(folder.parent / "analogies"),
        "fresh": (str(folder / f"fresh{n}") for n in range(10**9)),
        **{name: str(folder / name) for name in ("file", "saved", "seeds")},
    }  # fmt: skip


def _trained(kind: str, corpus: Path) -> Any:
    if kind != "Doc2Vec":
        hs = int(kind == "Word2Vec")
        return getattr(gensim_subword, kind)(corpus_file=corpus, epochs=1, workers=2, hs=hs)
    with corpus.open(encoding="utf-8") as lines:
        tagged = (gensim_subword.TaggedDocument(t.split(), [str(n)]) for n, t in enumerate(lines))
        model = gensim_subword.Doc2Vec(tagged, epochs=1, workers=2)
    model.epochs = 10
    return model


def _check_all_are_timed(*stock: Any) -> None:
    timed = "".join([OF_VECTORS, OF_WORDS, OF_SUBWORDS, OF_MODELS, *OF_KINDS.values()])
    for kind in map(type, stock):
        for name, _ in inspect.getmembers(kind, inspect.isroutine):
            if name[0] != "_" and name not in UNTIMED.split() and f".{name}(" not in timed:
                raise SystemExit(f"{kind.__name__}.{name} is not timed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--only", default="", help="time the calls that contain this")
    arguments = parser.parse_args()
    logging.disable()
    warnings.simplefilter("ignore")
    table: dict[str, dict[str, str]] = {}
    for corpus in arguments.corpora:
        for kind, own in OF_KINDS.items():
            model = _trained(kind, corpus)
            stock = model.to_gensim()
            _check_all_are_timed(stock, stock.wv)
            column = f"{kind}, {len(model.dv if kind == 'Doc2Vec' else model.wv):,}"
            of_wv = [OF_SUBWORDS * (kind == "FastText"), OF_WORDS * (kind != "Doc2Vec")]
            of_keyed = "dv" if kind == "Doc2Vec" else "wv", _calls(*of_wv, OF_VECTORS)
            for place, calls in ("wv", _calls(own, OF_MODELS)), of_keyed:
                with tempfile.TemporaryDirectory() as folder:
                    with Path(datapath("questions-words.txt")).open() as questions:
                        Path(folder, "analogies").write_text("".join(islice(questions, 100)))
                    ours, theirs = (
                        _names(m, getattr(m, place), Path(folder, name), kind == "Doc2Vec")
                        for m, name in ((copy.deepcopy(model), "a"), (copy.deepcopy(stock), "b"))
                    )
                    for call in (call for call in calls if arguments.only in call):
                        seconds, ratio = _compare(call, ours, theirs)
                        for path in Path(folder).glob("*/fresh*"):
                            path.unlink()
                        cell = f"{ratio:.3g}× of {seconds * 1e6:,.{int(seconds < 1e-5)}f} µs"
                        print(column, call, cell, file=sys.stderr)
                        table.setdefault(call.split(" <> ")[0], {})[column] = cell
    columns = list(dict.fromkeys(column for row in table.values() for column in row))
    print("| Call |", " | ".join(columns), "|\n|" + "---|" * (len(columns) + 1))
    for call, row in table.items():
        print(f"| `{call}` |", " | ".join(row.get(column, "") for column in columns), "|")


if __name__ == "__main__":
    main()
