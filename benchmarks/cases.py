"""What the training benchmark compares. A case is one gensim job and the jobs set beside it."""

from dataclasses import dataclass, field
from typing import Any

AVX2_ONLY = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+f16c,+popcnt,+sse4.2",
}


@dataclass(frozen=True)
class Entrant:
    label: str
    trainer: str = "ours"
    settings: dict[str, Any] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    cold: bool = False  # starts with an empty kernel cache
    every_seed: bool = True


@dataclass(frozen=True)
class Case:
    settings: dict[str, Any]
    entrants: tuple[Entrant, ...] = (Entrant("ours"),)
    model: str = "FastText"
    as_list: bool = False
    corpus: str = "gcide"


GENSIM = Entrant("gensim", "gensim")
_SCHEDULES = (
    Entrant("ours"),
    *(Entrant(f"ours, workers={n}", settings={"workers": n}, every_seed=False) for n in (1, 3, 16)),
    Entrant("ours, reproducible", settings={"reproducible": True}, every_seed=False),
)
_FASTTEXT = tuple(
    Entrant(name, name, every_seed=False) for name in ("fasttext-community", "Debian fastText")
)
_OTHER_WAYS = (
    Entrant("ours, empty kernel cache", cold=True, every_seed=False),
    Entrant("ours, numba limited to AVX2", environment=AVX2_ONLY, every_seed=False),
    Entrant("ours on Dask, 2 shards", "ours on Dask", every_seed=False),
)
_HIERARCHICAL = {"hs": 1, "negative": 0}
_WALKS = {"window": 10, "min_count": 0, "epochs": 1, "vector_size": 128}

CASES = {
    "wikipedia-skip-gram": Case({"sg": 1}, _SCHEDULES, corpus="wikipedia"),
    "wikipedia-cbow": Case({}, _SCHEDULES, corpus="wikipedia"),
    "german-skip-gram": Case({"sg": 1}, _SCHEDULES, corpus="german"),
    "german-cbow": Case({}, _SCHEDULES, corpus="german"),
    "gcide-skip-gram": Case({"sg": 1}, _SCHEDULES + _OTHER_WAYS),
    "gcide-cbow": Case({}, _SCHEDULES),
    "graph-skip-gram": Case({"sg": 1, **_WALKS}, _SCHEDULES, "Word2Vec", True, "graph"),
    "graph-cbow": Case(_WALKS, _SCHEDULES, "Word2Vec", True, "graph"),
    "million-skip-gram": Case({"sg": 1}, corpus="million"),
    "million-cbow": Case({}, corpus="million"),
    "million-word2vec-skip-gram": Case({"sg": 1}, model="Word2Vec", corpus="million"),
    "million-word2vec-cbow": Case({}, model="Word2Vec", corpus="million"),
    "word2vec-skip-gram": Case({"sg": 1}, model="Word2Vec"),
    "word2vec-cbow": Case({}, model="Word2Vec"),
    "skip-gram-hs": Case({"sg": 1, **_HIERARCHICAL}),
    "cbow-hs": Case(_HIERARCHICAL),
    "skip-gram-list": Case({"sg": 1}, as_list=True),
    "cbow-list": Case({}, as_list=True),
    "300-dimensions": Case({"sg": 1, "vector_size": 300}),
    "15-negatives": Case({"sg": 1, "negative": 15}),
    "window-10": Case({"sg": 1, "window": 10}),
    "double-alpha": Case({"sg": 1, "alpha": 0.05}),
    "fasttext": Case({"sg": 1}, (Entrant("ours"), *_FASTTEXT)),
}
