"""Test cases as plain data, for an implementation in another language. gensim gives the answers."""

from typing import Any

from gensim.models.fasttext import ft_hash_bytes

from .adapters.stock_gensim import Gensim
from .checks.comparing import rounding
from .checks.hashing import BUCKET_COUNTS
from .checks.ngrams import RANGES
from .corpus import Corpus
from .suite import quiet_gensim
from .words import AWKWARD, generated_words

_SETTINGS = {"vector_size": 4, "bucket": 211, "min_count": 2, "sample": 0.01, "seed": 1}


def export_cases(corpus: Corpus | None = None) -> dict[str, Any]:
    corpus = corpus or Corpus.shipped()
    common = [word for word, _ in corpus.counts.most_common(50)]
    words = list(dict.fromkeys(["", *AWKWARD, *generated_words(110), *common]))
    sentences = corpus.excerpt(600)
    with quiet_gensim():
        return {
            "format": 1,
            "gensim": Gensim.version,
            "hashes": _hashes(words),
            "ngrams": [_ngrams(words, *lengths) for lengths in RANGES],
            "vocabulary": _vocabulary(sentences),
            "composition": [_composition(sentences, words, *n) for n in ((3, 6), (1, 2), (5, 5))],
        }


def _hashes(words: list[str]) -> list[dict[str, Any]]:
    pieces = {piece for ngrams in Gensim().ngrams(words, 1, 6) for piece in ngrams}
    return [
        {
            "text": piece.decode(),
            "hash": ft_hash_bytes(piece),
            "buckets": {str(count): ft_hash_bytes(piece) % count for count in BUCKET_COUNTS},
        }
        for piece in sorted(pieces)
    ]


def _ngrams(words: list[str], min_n: int, max_n: int) -> dict[str, Any]:
    cut = zip(words, Gensim().ngrams(words, min_n, max_n), strict=True)
    cases = [{"word": word, "ngrams": [n.decode() for n in ngrams]} for word, ngrams in cut]
    return {"min_n": min_n, "max_n": max_n, "cases": cases}


def _vocabulary(sentences: list[list[str]]) -> dict[str, Any]:
    weights = Gensim().build(sentences, _SETTINGS).weights()
    assert weights.keep is not None
    return {
        "sentences": sentences,
        "min_count": _SETTINGS["min_count"],
        "sample": _SETTINGS["sample"],
        "words": weights.words,
        "counts": weights.counts.tolist(),
        "keep": weights.keep.tolist(),
    }


def _composition(
    sentences: list[list[str]], words: list[str], min_n: int, max_n: int
) -> dict[str, Any]:
    model = Gensim().build_at_random(sentences, {**_SETTINGS, "min_n": min_n, "max_n": max_n})
    weights = model.weights()
    answers = zip(words, model.vectors(words).tolist(), strict=True)
    return {
        "min_n": min_n,
        "max_n": max_n,
        "words": weights.words,
        "word_rows": weights.word_rows.tolist(),
        "ngram_rows": weights.ngram_rows.tolist(),
        "tolerance": rounding(min_n, max_n),
        "cases": [{"word": word, "vector": vector} for word, vector in answers],
    }
