"""What the training benchmark compares. A case is one gensim job and the jobs set beside it."""

from dataclasses import dataclass, field, replace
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
    tenfold: bool = False


GENSIM = Entrant("gensim", "gensim")
_REPRODUCIBLE = Entrant("ours, reproducible", settings={"reproducible": True})
_OURS = (
    Entrant("ours"),
    Entrant("ours, 1 worker", settings={"workers": 1}),
    _REPRODUCIBLE,
    Entrant("ours, sum rule", settings={"composition": "sum"}, every_seed=False),
)
_FASTTEXT = tuple(
    Entrant(name, name, every_seed=False) for name in ("fasttext-community", "Debian fastText")
)
_SKIP_GRAM_ONLY = (
    Entrant("ours, empty kernel cache", cold=True, every_seed=False),
    Entrant("ours, numba limited to AVX2", environment=AVX2_ONLY, every_seed=False),
    Entrant("ours on Dask, 2 shards", "ours on Dask", every_seed=False),
)
_OURS_ON_A_TREE = Entrant("ours"), replace(_REPRODUCIBLE, every_seed=False)
_HIERARCHICAL = {"hs": 1, "negative": 0}

CASES = {
    "skip-gram": Case({"sg": 1}, _OURS + _SKIP_GRAM_ONLY),
    "cbow": Case({}, _OURS),
    "skip-gram-hs": Case({"sg": 1, **_HIERARCHICAL}, _OURS_ON_A_TREE),
    "cbow-hs": Case(_HIERARCHICAL, _OURS_ON_A_TREE),
    "skip-gram-list": Case({"sg": 1}, as_list=True),
    "cbow-list": Case({}, as_list=True),
    "word2vec-skip-gram": Case({"sg": 1}, model="Word2Vec"),
    "word2vec-cbow": Case({}, model="Word2Vec"),
    "300-dimensions": Case({"sg": 1, "vector_size": 300}),
    "15-negatives": Case({"sg": 1, "negative": 15}),
    "window-10": Case({"sg": 1, "window": 10}),
    "double-alpha": Case({"sg": 1, "alpha": 0.05}),
    "one-worker": Case({"sg": 1, "workers": 1}),
    "tenfold": Case({"sg": 1}, tenfold=True),
    "fasttext": Case({"sg": 1}, (Entrant("ours"), *_FASTTEXT)),
}
