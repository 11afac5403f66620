import numpy as np

from benchmarks import worked_example as example
from gensim_subword.foundations.ngrams import Ngrams

EXACT = {
    "pieces of at, zap, bond, queue, playing": [2, 5, 9, 14, 22],
    "distinct pieces": 279,
    "pieces a word": 13.6129,
    "distinct pieces at lengths 3-3, 4-6": [84, 195],
    "rows occupied of 2,000, 20,000, 2,000,000": [260, 277, 279],
    "pieces of playing: owned, trained": [16, 17],
    "pieces playing shares with played, saying, walking, money": [6, 10, 3, 0],
    "collisions": {1312: ["playin", "ayed>"], 1713: ["<play", "alk"], 897: ["<sto", "lay>"]},
    "trained rows of queue": {98: ["queue>", "arket"]},
    "verdicts of play, playing, queue, zap": ["known", "spelling", "collision", "empty"],
    "length of zap": 0.0,
    "lengths 50-50 equal Word2Vec, four modes": [True] * 4,
}


def test_exact_figures():
    assert example.exact_figures() == EXACT


def test_the_number_of_pieces_follows_its_formula():
    for length, low, high in np.ndindex(9, 7, 9):
        if 2 <= low <= high:
            expected = sum(length + 3 - k for k in range(low, min(high, length + 1) + 1))
            assert len(Ngrams(low, high, 10, whole_word=False).pieces("x" * length)) == expected
