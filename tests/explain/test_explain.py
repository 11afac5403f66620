import copy
from collections import Counter, defaultdict

import gensim
import numpy as np
import pytest
from gensim.models.fasttext import ft_hash_bytes
from gensim.models.fasttext_inner import compute_ngrams_bytes
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.toy_corpus import MONEY, VERBS, make_corpus, train
from gensim_subword import FastText, UnknownWordError, load
from gensim_subword.vocabulary.ngram_index import NgramIndex
from gensim_subword.vocabulary.ngrams import Ngrams


def owners_by_gensim(words, min_n, max_n):
    owners = defaultdict(list)
    for word in words:
        for piece in set(compute_ngrams_bytes(word, min_n, max_n)):
            owners[piece].append(word)
    return owners


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.text("ab<>é中😀", max_size=7), unique=True, max_size=12),
    st.integers(1, 4),
    st.integers(0, 4),
    st.sampled_from([1, 7, 2_000_000]),
)
def test_the_index_has_gensims_pieces_buckets_and_owners(words, min_n, more, bucket):
    expected = owners_by_gensim(words, min_n, min_n + more)
    index = NgramIndex(words, Ngrams(min_n, min_n + more, bucket))
    cut, numbers = index.find(words)
    found = {cut.spelling(i): number for i, number in enumerate(numbers)}
    assert sorted(found.values()) == list(range(len(index))) and found.keys() == expected.keys()
    for piece, number in found.items():
        assert index.buckets[number] == ft_hash_bytes(piece) % bucket
        assert index.owners(number) == expected[piece]


def test_a_piece_with_a_known_pieces_whole_hash_is_still_an_accident():
    assert ft_hash_bytes(b"costarring") == ft_hash_bytes(b"liquid")
    wv = FastText([["liquid", "a"]] * 50, min_n=6, max_n=10, min_count=1, sample=0).wv
    explained = wv.explain("costarring")
    assert explained.verdict == "collision"
    assert [(p.text, p.owners, p.shared_with) for p in explained.pieces if p.trained] == [
        ("costarring", [], ["liquid"])
    ]


def test_owners_are_the_known_words_that_hold_the_piece(toy):
    for piece in toy.wv.explain("playing").pieces:
        assert piece.owners == [word for word in toy.wv.index_to_key if piece.text in f"<{word}>"]


@pytest.mark.parametrize("composition", ["sum", "mean"])
def test_shares_agree_with_the_dense_table(composition):
    wv = train(make_corpus(1), 1, composition=composition).wv
    norm, played = np.linalg.norm, wv.explain("played")
    spelt = wv.vectors_ngrams[[piece.row for piece in played.pieces]].sum(axis=0)
    whole = spelt + wv.vectors_vocab[wv.get_index("played")]
    assert played.spelling_share == pytest.approx(spelt @ whole / norm(spelt) / norm(whole))
    assert played.length_share == pytest.approx(norm(spelt) / norm(whole))
    accident = wv.vectors_ngrams[1312]
    rest = wv["playing"] * (22 if composition == "mean" else 1) - accident
    share = norm(accident) / (norm(accident) + norm(rest))
    shares = [wv.explain(word).accident_share for word in ("played", "playing", "queue", "zap")]
    assert shares == [0, pytest.approx(share, rel=1e-4), 1, None]


@pytest.mark.parametrize("composition", ["sum", "mean"])
def test_owned_pieces_only_leaves_accidents_out(composition):
    wv = train(make_corpus(1), 1, composition=composition).wv
    rows = wv.vectors_ngrams[[piece.row for piece in wv.explain("playing").pieces if piece.owners]]
    known = wv["played"]
    wv.owned_pieces_only = True
    expected = [getattr(rows, composition)(axis=0), known, np.zeros(12)]
    np.testing.assert_allclose(wv[["playing", "played", "queue"]], expected, atol=1e-6)
    assert wv.explain("playing").accident_share == 0
    assert wv.explain("queue").verdict == "empty"
    with pytest.raises(UnknownWordError):
        wv.most_similar("queue")


def test_explanations_follow_the_vocabulary_and_the_training(toy):
    assert toy.wv.explain("zap").verdict == "empty"
    toy.build_vocab([["zapped", "bank"]], update=True)
    first = toy.wv.explain("zap").pieces[0]
    assert (first.text, first.owners, first.trained) == ("<za", ["zapped"], False)
    toy.train([["zapped", "bank"]])
    assert copy.deepcopy(toy.wv).explain("zap").verdict == "spelling"


def test_a_model_without_pieces_knows_words_or_nothing():
    wv = train(make_corpus(1), 1, max_n=0).wv
    known, unseen = wv.explain("play"), wv.explain("playing")
    assert (known.verdict, known.pieces, known.spelling_share) == ("known", [], 0)
    assert (unseen.verdict, wv.explain_table().pieces) == ("empty", 0)
    with pytest.raises(TypeError, match="one word"):
        wv.explain(["play"])


def test_the_table_is_counted_as_gensim_hashes_it():
    wv = train(make_corpus(1), 1, whole_word_ngram=True).wv
    owners = owners_by_gensim(VERBS + MONEY, 3, 6)

    def colliding(bucket):
        sizes = Counter(ft_hash_bytes(piece) % bucket for piece in owners).values()
        return [size for size in sizes if size > 1]

    table, written = wv.explain_table(), int(wv.vectors_ngrams.any(axis=1).sum())
    assert (table.pieces, table.shared_rows) == (len(owners), len(colliding(2000)))
    assert (table.occupied_rows, table.unwritten_rows) == (written, 2000 - written)
    assert table.collision_rate == sum(colliding(2000)) / len(owners)
    assert sum(colliding(table.buckets_needed)) < 0.01 * len(owners)
    assert table.buckets_needed < 200 * len(owners)
    rows = defaultdict(list)
    for piece, words in owners.items():
        rows[ft_hash_bytes(piece) % 2000].append(sum(wv.get_vecattr(w, "count") for w in words))
    worst = sorted((sum(uses) - max(uses) for uses in rows.values()), reverse=True)[:10]
    assert [sum(list(collision.uses.values())[1:]) for collision in table.worst] == worst


@pytest.mark.slow
def test_random_rows_of_a_gensim_model_are_not_taken_for_trained():
    shape = {"vector_size": 12, "bucket": 2000, "min_count": 1, "sample": 0, "workers": 1}
    stock = gensim.models.FastText(**shape)
    stock.build_vocab(make_corpus(1))
    before = stock.wv.vectors_ngrams.copy()
    stock.train(make_corpus(1), total_examples=200, epochs=2)
    moved = (stock.wv.vectors_ngrams != before).any(axis=1)
    wv = FastText.from_gensim(stock).wv
    explained = [wv.explain(word) for word in ("play", "playing", "queue", "zap")]
    assert [each.verdict for each in explained] == ["known", "spelling", "collision", "empty"]
    assert all(piece.trained == moved[piece.row] for each in explained for piece in each.pieces)
    assert wv.explain_table().unwritten_rows == (~moved).sum()


@pytest.mark.parametrize(
    ("file", "encoding", "word"),
    [("non_ascii_fasttext.bin", "utf-8", "který"), ("cp852_fasttext.bin", "cp852", "který")],
)
def test_fasttexts_own_models_are_explained(file, encoding, word):
    wv = load(datapath(file), encoding=encoding).wv
    piece = next(piece for piece in wv.explain(f"ne{word}").pieces if piece.text == "rý>")
    assert word in piece.owners
    assert piece.row == ft_hash_bytes("rý>".encode(encoding)) % wv.bucket


def test_fasttexts_line_end_has_no_pieces():
    explained = load(datapath("crime-and-punishment.bin")).wv.explain("</s>")
    assert (explained.verdict, explained.pieces) == ("known", [])
