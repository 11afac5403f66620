"""Every public name of gensim's three models."""

import inspect

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import common_texts, lee_corpus_list
from numpy.testing import assert_allclose, assert_array_equal

import gensim_subword
from gensim_subword import Doc2Vec, TaggedDocument, UnknownWordError, Word2Vec, load

KINDS = "Word2Vec", "FastText", "Doc2Vec"
DOCUMENTS = [TaggedDocument(words, [f"d{i % 4}"]) for i, words in enumerate(common_texts)]
LEE = [TaggedDocument(words, [i]) for i, words in enumerate(lee_corpus_list)]
# These neither count nor train, so gensim's own code serves. Each is used in a test below.
INHERITED = {
    *("add_lifecycle_event", "seeded_vector", "dm", "dbow", "docvecs"),
    *("estimated_lookup_memory", "save_word2vec_format"),
}


def pair(kind, **settings):
    settings |= {"min_count": 1} | ({"bucket": 99} if kind == "FastText" else {})
    return [getattr(package, kind)(**settings) for package in (gensim_subword, gensim.models)]


def corpus_for(kind):
    return DOCUMENTS if kind == "Doc2Vec" else common_texts


@pytest.mark.parametrize("kind", KINDS)
def test_each_public_name_is_there_and_takes_gensims_arguments(kind):
    ours, stock = pair(kind, hs=1)
    assert isinstance(ours, type(stock))
    for model in ours, stock:
        model.build_vocab(corpus_for(kind))
    for name in ["__init__", *(name for name in dir(stock) if name[0] != "_")]:
        getattr(ours, name)
        owner = next((each for each in type(ours).__mro__ if name in vars(each)), type(ours))
        assert name in INHERITED or not owner.__module__.startswith("gensim."), name
        if inspect.isroutine(theirs := getattr(type(stock), name, None)):
            wanted = inspect.signature(theirs).parameters.values()
            named = [each.name for each in wanted if each.kind is each.POSITIONAL_OR_KEYWORD]
            assert set(named) <= set(inspect.signature(getattr(type(ours), name)).parameters), name


@pytest.mark.parametrize("kind", KINDS)
def test_the_vocabulary_step_by_step(kind):
    answers = []
    for model in pair(kind, hs=1, sample=0.05):
        counted = model.scan_vocab(corpus_for(kind))
        dry = model.prepare_vocab(min_count=3, dry_run=True)
        assert not len(model.wv)
        report = model.prepare_vocab()
        model.prepare_weights()
        model.create_binary_tree()
        tags = model.docvecs.index_to_key if kind == "Doc2Vec" else None
        answers.append((counted, dry, report, model.wv.index_to_key, model.syn1.shape, tags))
        model.train(corpus_for(kind), total_examples=9, epochs=5)
        assert model.syn1.any()
    assert answers[0] == answers[1]


@pytest.mark.parametrize("kind", KINDS)
def test_reset_from_lends_words_and_no_weights(kind):
    (ours, stock), (fresh, _) = pair(kind), pair(kind)
    for model in stock, fresh:
        model.build_vocab(corpus_for(kind))
    stock.train(corpus_for(kind), total_examples=9, epochs=50)
    ours.reset_from(stock)
    assert (ours.wv.index_to_key, ours.corpus_count) == (stock.wv.index_to_key, 9)
    assert_array_equal(ours.wv.vectors, fresh.wv.vectors)
    assert kind != "Doc2Vec" or ours.dv.index_to_key == stock.dv.index_to_key


@pytest.mark.parametrize("settings", [{"sg": 1}, {}, {"cbow_mean": 0, "vector_size": 21}])
def test_score_is_gensims(settings):
    stock = gensim.models.Word2Vec(lee_corpus_list, hs=1, negative=0, workers=1, **settings)
    texts = [*lee_corpus_list[:20], [], ["qqq"], ["the"]]
    assert_allclose(Word2Vec.from_gensim(stock).score(texts), stock.score(texts), rtol=1e-3)


def test_lifecycle_events_are_kept(tmp_path):
    model = Word2Vec(min_count=1)
    model.build_vocab(common_texts)
    model.train(common_texts)
    model.add_lifecycle_event("mine")
    model.save(tmp_path / "model")
    events = [each["event"] for each in Word2Vec.load(tmp_path / "model").lifecycle_events]
    assert events == ["created", "build_vocab", "train", "mine", "saving", "loaded"]


def test_what_is_inherited_gives_gensims_answers(tmp_path):
    answers = []
    for model in pair("Doc2Vec", dm=0):
        model.build_vocab(DOCUMENTS)
        model.save_word2vec_format(str(tmp_path / "both"), doctag_vec=True)
        counts = [model.dv.expandos[name].tolist() for name in ("doc_count", "word_count")]
        keys = gensim.models.KeyedVectors.load_word2vec_format(tmp_path / "both").index_to_key
        seeded = model.seeded_vector("a", 3).tolist()
        memory = model.estimated_lookup_memory()
        answers.append((str(model), model.dm, model.dbow, counts, keys, seeded, memory))
    assert answers[0] == answers[1]


def test_what_gensim_accepts(tmp_path):
    assert Word2Vec(seed=None).seed != Word2Vec(seed=None).seed
    lone = Doc2Vec([["a"], ["b"]] * 20, dm=0, window=0, sample=0, epochs=50)
    assert lone.dv.similarity(0, 2) > 0.9 and lone.window == 0
    with pytest.raises(ValueError, match="window=0"):
        Word2Vec(common_texts, min_count=1, window=0)
    pairs = Word2Vec([[(word, len(word)) for word in text] for text in common_texts], min_count=1)
    pairs.save(tmp_path / "model")
    opened = load(tmp_path / "model", "c")
    assert_array_equal(opened.wv.get_vector(("user", 4)), pairs.wv.get_vector(("user", 4)))
    opened.wv.vectors[0] = 0
    assert Doc2Vec([TaggedDocument(["a"] * 9, "name")]).dv.index_to_key == ["name"]


def test_a_text_with_no_known_word_has_no_neighbours():
    model = Doc2Vec(DOCUMENTS, min_count=1)
    with pytest.raises(UnknownWordError):
        model.dv.most_similar([model.infer_vector(["qqq"])])


@pytest.mark.parametrize("binary", [False, True])
def test_intersecting_seeds_and_locks_vectors(binary, tmp_path):
    given = gensim.models.KeyedVectors(100)
    given.add_vectors(["user", "absent"], np.full((2, 100), 0.25))
    given.save_word2vec_format(tmp_path / "given", binary=binary)
    model = Word2Vec(min_count=1, sample=0, sg=1)
    model.build_vocab(common_texts)
    other = model.wv["system"].copy()
    model.wv.intersect_word2vec_format(tmp_path / "given", binary=binary)
    model.train(common_texts)
    assert (model.wv["user"] == 0.25).all() and (model.wv["system"] != other).any()


def test_concatenation_takes_gensims_steps():
    """With a tree and one worker, nothing is drawn at random."""
    settings = {"hs": 1, "negative": 0, "sample": 0, "workers": 1, "min_alpha": 0.025, "window": 2}
    stock = gensim.models.Doc2Vec(dm_concat=1, min_count=1, vector_size=7, **settings)
    stock.build_vocab(DOCUMENTS)
    stock.syn1[:] = np.random.default_rng(0).normal(0, 0.3, stock.syn1.shape)
    ours, start = Doc2Vec.from_gensim(stock), Doc2Vec.from_gensim(stock)
    for model in ours, stock:
        model.train(DOCUMENTS, total_examples=9, epochs=1)
    for table in lambda m: m.syn1, lambda m: m.dv.vectors, lambda m: m.wv.vectors:
        step = table(stock) - table(start)
        assert np.linalg.norm(table(ours) - table(stock)) < 0.05 * np.linalg.norm(step)


@pytest.mark.parametrize("settings", [{}, {"hs": 1, "negative": 0}])
def test_a_concatenating_model_infers_and_is_stored(settings, tmp_path):
    model = Doc2Vec(LEE, dm_concat=1, vector_size=24, window=2, epochs=30, alpha=0.05, **settings)
    model.save(tmp_path / "model")
    for each in load(tmp_path / "model"), model.to_gensim():
        found = [each.dv.most_similar([each.infer_vector(words)])[0][0] for words, _ in LEE[:30]]
        assert np.mean(np.array(found) == np.arange(30)) > 0.8
    with pytest.raises(ValueError, match="dm_tag_count=1 tags, and document 0 has 2"):
        model.train([TaggedDocument(["the", "of"], [1, 2])])


def test_vectors_of_an_unhashable_subclass_are_trained():
    class Compared(gensim.models.KeyedVectors):
        __hash__ = None

    model, plain = Word2Vec(min_count=1, workers=1), Word2Vec(common_texts, min_count=1, workers=1)
    model.wv = Compared(100)
    model.build_vocab(common_texts)
    model.train(common_texts)
    assert_array_equal(model.wv.vectors, plain.wv.vectors)


def test_shared_tags_leave_the_topics_to_the_words_as_in_gensim():
    random, shares = np.random.default_rng(0), 1 / np.arange(1, 51)
    documents = []
    for topic in random.integers(20, size=3000):
        own = [f"{topic}-{word}" for word in random.choice(50, 12, p=shares / shares.sum())]
        words = random.permutation(own + [f"c{word}" for word in random.integers(200, size=28)])
        documents.append(TaggedDocument(words.tolist(), [f"topic {topic}"]))

    def purity(package):
        wv = package.Doc2Vec(documents, vector_size=50, workers=1).wv
        pairs = [(a, b) for a in wv.index_to_key if "-" in a for b, _ in wv.most_similar(a)]
        return np.mean([a.split("-")[0] == b.split("-")[0] for a, b in pairs])

    assert purity(gensim_subword) > purity(gensim.models) - 0.02


def test_dm_mean_has_gensims_effect():
    ours, stock = pair("Doc2Vec", dm_mean=0)
    assert ours.cbow_mean == stock.cbow_mean


@pytest.mark.parametrize("kind", KINDS)
def test_word2vec_opens_every_kind_as_gensims_does(kind, tmp_path):
    for model in pair(kind):
        model.build_vocab(corpus_for(kind))
        model.save(str(tmp_path / "model"))
        assert type(Word2Vec.load(tmp_path / "model")) is getattr(gensim_subword, kind)


def test_a_subclass_may_set_attributes_before_the_constructor():
    class Mine(Word2Vec):
        def __init__(self, texts):
            self.window, self.wv = 2, vectors
            super().__init__(texts, window=self.window + 1, min_count=1)

    vectors = gensim.models.KeyedVectors(100)
    model = Mine(common_texts)
    assert (model.window, len(vectors)) == (3, 12)


@pytest.mark.parametrize("kind", KINDS)
def test_an_imported_models_paths_are_gensims(kind):
    ours, stock = pair(kind, hs=1)
    stock.build_vocab(corpus_for(kind))
    ours = type(ours).from_gensim(stock)
    for name in "point", "code":
        assert_array_equal(ours.wv.get_vecattr("user", name), stock.wv.get_vecattr("user", name))
