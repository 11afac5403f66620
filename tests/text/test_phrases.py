import pickle
from pathlib import Path

import gensim
import numpy as np
import pytest
from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, Phrases
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import Doc2Vec, FastText, TextEncoder, Word2Vec, load
from gensim_subword.cli.main import run
from gensim_subword.corpus.phrases import join_phrases
from gensim_subword.corpus.tokenizers import prose
from gensim_subword.text.stop_words import ENGLISH

SMALL = {"vector_size": 8, "epochs": 1, "workers": 1}
QUERY = "Rain in New South Wales, said Yasser Arafat"
JOINED = ["rain", "in", "new_south", "wales", "said", "yasser_arafat"]


@pytest.fixture(scope="module")
def sentences(news):
    return list(map(prose, news))


@pytest.fixture(scope="module")
def gensims(sentences):
    options = {"scoring": "npmi", "threshold": 0.4, "connector_words": ENGLISH_CONNECTOR_WORDS}
    frozen = Phrases(sentences, **options).freeze()
    assert "has_been" in frozen.phrasegrams
    frozen.phrasegrams = {
        phrase: score
        for phrase, score in frozen.phrasegrams.items()
        if set(phrase.split("_")) - ENGLISH
    }
    return frozen


@pytest.fixture(scope="module")
def model(news):
    return FastText(news, tokenizer="prose", phrases=True, bucket=1000, **SMALL)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["a", "b", "c", "a_b", "of", "the"]), max_size=12))
def test_words_are_joined_as_gensim_joins_them(tokens):
    frozen = Phrases([["x"]], threshold=1, connector_words={"of", "the"}).freeze()
    frozen.phrasegrams = dict.fromkeys(["a_b", "b_c", "a_of_the_c", "c_c", "of_a", "a_b_c"], 2)
    frozen.phrasegrams["b_a"] = 1
    assert join_phrases(tokens, Word2Vec(phrases=frozen).wv.phrase_table) == frozen[tokens]


@pytest.mark.parametrize("limit", [None, 2000])
@pytest.mark.parametrize("form", ["list", "generator", "file", "two calls", "encoded", "given"])
def test_it_trains_as_on_the_output_of_gensims_phrases(sentences, gensims, tmp_path, form, limit):
    options = {**SMALL, "max_vocab_size": limit}
    expected = Word2Vec(list(gensims[sentences]), **options).wv
    options["phrases"] = gensims if form == "given" else True
    if form == "file":
        (tmp_path / "text").write_text("\n".join(map(" ".join, sentences)), "utf-8")
        model = Word2Vec(corpus_file=tmp_path / "text", **options)
    elif form in ("two calls", "encoded"):
        model = pickle.loads(pickle.dumps(Word2Vec(**options)))
        corpus = Word2Vec().read_corpus(sentences) if form == "encoded" else sentences
        model.build_vocab(corpus)
        model.train(corpus)
    else:
        model = Word2Vec(iter(sentences) if form == "generator" else sentences, **options)
    assert "yasser_arafat" in model.wv and model.wv.index_to_key == expected.index_to_key
    assert_array_equal(model.wv.vectors, expected.vectors)


@pytest.mark.parametrize("stored", ["live", "model", "kv", "pickle"])
def test_later_texts_are_joined(model, tmp_path, stored):
    wv = pickle.loads(pickle.dumps(model.wv)) if stored == "pickle" else model.wv
    if stored == "model":
        model.save(tmp_path / "m")
        wv = load(tmp_path / "m").wv
    elif stored == "kv":
        wv.save(str(tmp_path / "m.kv"))
        wv = gensim.models.KeyedVectors.load(str(tmp_path / "m.kv"))
    total = model.wv[JOINED].sum(axis=0)
    for row in TextEncoder(wv, "average").transform([QUERY, prose(QUERY), JOINED]):
        assert_allclose(row, total / np.linalg.norm(total), atol=1e-5)


def test_a_sentence_vector_has_the_phrases(model):
    assert_array_equal(model.wv.get_sentence_vector(QUERY), model.wv.get_mean_vector(JOINED))


def test_a_phrase_with_no_vector_stays_as_its_words(gensims):
    wv = Word2Vec([["arafat", "yasser"]] * 9, phrases=gensims, sample=0, **SMALL).wv
    encoding = TextEncoder(wv).encode(["yasser arafat"])
    assert encoding.vectors.any() and encoding.skipped_share == 0


def test_more_training_keeps_the_phrases(model):
    model = pickle.loads(pickle.dumps(model))
    before = model.wv.get_vecattr("yasser_arafat", "count")
    model.build_vocab(["Yasser Arafat in Ulan Bator"] * 9, update=True)
    assert model.wv.get_vecattr("yasser_arafat", "count") == before + 9
    assert "bator" in model.wv.key_to_index


def test_documents_keep_their_tags_and_new_ones_are_joined(news, gensims, sentences):
    model = Doc2Vec(["", *news], tokenizer="prose", phrases=True, **SMALL)
    expected = Doc2Vec([[], *gensims[sentences]], **SMALL)
    assert_array_equal(model.dv.vectors, expected.dv.vectors)
    for text in QUERY, prose(QUERY):
        assert_allclose(model.infer_vector(text), expected.infer_vector(JOINED), atol=1e-6)


def test_the_commands_find_and_apply_phrases(news, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("\n".join(news), "utf-8")
    assert run(["train", "text", "--prose", "--phrases", "--epochs", "1", "-o", "m"]) == 0
    assert " are phrases: " in capsys.readouterr().out
    assert run(["nearest", "m", "Yasser Arafat"]) == 0
    assert capsys.readouterr().out.split()[:2] == ["yasser_arafat", "cosine"]
    assert run(["train", "text", "--phrases", "--local-cluster", "1", "-o", "m"]) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phrases": ["new york"]}, "phrases must be"),
        ({"phrases": True, "tokenizer": "trigrams"}, "whole words"),
        ({"phrases": True, "sentences": [[1, 2]] * 9}, "made of strings"),
    ],
)
def test_what_cannot_have_phrases_is_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Word2Vec(**options)
