import pickle

import gensim
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import Doc2Vec, TaggedDocument, load
from gensim_subword.corpus.tokenizers import words
from gensim_subword.training import schedule, tuning

MODES = {
    "dbow": {"dm": 0},
    "dbow with subwords": {"dm": 0, "subwords": True},
    "dm": {},
    "dm with subwords and a tree": {"subwords": True, "hs": 1, "negative": 0},
}
SMALL = {"vector_size": 30, "min_count": 2, "workers": 1}
TINY = {"vector_size": 5, "min_count": 1, "sample": 0, "epochs": 2, "workers": 1, "dm": 0}


@pytest.fixture(scope="module")
def documents(news):
    return [TaggedDocument(words(text), [number]) for number, text in enumerate(news[:100])]


@pytest.fixture(scope="module", params=MODES)
def model(request, documents):
    return Doc2Vec(documents, epochs=20, **SMALL, **MODES[request.param])


def weights(model):
    return [model.dv.vectors, model.wv.vectors, model.syn1 if model.hs else model.syn1neg]


def gradients(stock, corpus, tag_rate):
    """What an epoch adds to the tags, words and nodes for each unit of a tiny alpha."""
    tags, known, nodes = weights(stock)
    sums = [np.zeros(array.shape) for array in weights(stock)]

    def predict(hidden, word):
        path, code = (stock.wv.get_vecattr(word, name) for name in ("point", "code"))
        errors = 1 - code - 1 / (1 + np.exp(-nodes[path] @ hidden))
        sums[2][path] += np.outer(errors, hidden)
        return errors @ nodes[path]

    for document in corpus:
        own = [stock.dv.get_index(tag) for tag in document.tags]
        shares = any(set(document.tags) & set(d.tags) for d in corpus if d is not document)
        rate = 1 if shares else tag_rate
        text = [stock.wv.get_index(word) for word in document.words]
        for at, word in enumerate(text):
            window = text[max(at - stock.window, 0) : at] + text[at + 1 : at + 1 + stock.window]
            if stock.dm:
                hidden, count = tags[own].sum(0) + known[window].sum(0), len(own + window)
                mean = stock.cbow_mean
                gradient = predict(hidden / count, word) if mean else predict(hidden, word) / count
                sums[0][own] += rate * gradient
                np.add.at(sums[1], window, gradient)
                continue
            for tag in own:
                sums[0][tag] += rate * predict(tags[tag], word)
            for neighbour in window * stock.dbow_words:
                sums[1][neighbour] += predict(known[neighbour], word)
    return sums


@pytest.mark.parametrize(
    "options", [{"dm": 0}, {"dm": 0, "dbow_words": 1}, {"dm": 1}, {"dm": 1, "cbow_mean": 0}]
)
def test_an_epoch_follows_the_gradient(options, monkeypatch):
    """With a tree, whole windows and no subsampling, nothing is random."""
    monkeypatch.setattr(schedule, "affordable_length", lambda *_: 16)  # Documents span blocks.
    random, alpha = np.random.default_rng(0), 1e-4
    lengths_and_tags = (9, [0]), (0, [1]), (1, [2]), (40, [0, "x"]), (4, list("abcdefghijkl"))
    corpus = [
        TaggedDocument([f"w{i}" for i in random.integers(0, 12, length)], tags)
        for length, tags in lengths_and_tags
    ]
    fixed = {"hs": 1, "negative": 0, "window": 2, "shrink_windows": False, "vector_size": 20}
    model = Doc2Vec(**{**TINY, **fixed, **options}, alpha=alpha, min_alpha=alpha)
    model.build_vocab(corpus)
    for array in weights(model):
        array[:] = random.normal(0, 0.1, array.shape)
    before = model.to_gensim()
    model.train(corpus, epochs=1)
    expected = gradients(before, corpus, tuning.DM_TAG_RATE if model.dm else tuning.DBOW_TAG_RATE)
    for old, new, gradient in zip(weights(before), weights(model), expected, strict=True):
        assert_allclose((new - old) / alpha, gradient, atol=0.02 * np.abs(gradient).max())


def test_an_inferred_vector_finds_its_document(model, documents):
    inferred = model.infer_vectors(documents)
    assert inferred.dtype == np.float32
    found = [model.dv.most_similar([vector], topn=1)[0][0] for vector in inferred]
    assert np.mean(np.array(found) == np.arange(100)) >= 0.9
    assert model.epoch_losses[-1] < model.epoch_losses[0]


def test_inference_repeats_itself_and_changes_nothing(model, documents):
    longer_than_a_block = [word for document in documents[:30] for word in document.words]
    texts = [["fire"], *(document.words for document in documents[:20]), longer_than_a_block, []]
    before = [array.copy() for array in weights(model)]
    vectors = model.infer_vectors(texts, workers=3)
    assert_array_equal(model.infer_vectors(texts[-3::-1], workers=1), vectors[-3::-1])
    for at in 0, 7, 21:
        assert_array_equal(model.infer_vector(texts[at]), vectors[at])
    assert not vectors[-1].any()
    assert model.infer_vectors([]).shape == (0, 30)
    for old, new in zip(before, weights(model), strict=True):
        assert_array_equal(old, new)


def test_only_subwords_read_a_misspelt_word(model):
    right, wrong = ["palestinian", "government"] * 3, ["palestinnian", "govermment"] * 3
    assert model.infer_vector(wrong).any() == model.subwords
    if model.subwords:
        others = wrong, ["cricket", "match"] * 3
        near, far = (model.similarity_unseen_docs(right, other) for other in others)
        assert near > far + 0.2
    assert not model.infer_vector(["ξψζ"]).any()


@pytest.mark.parametrize("mmap", [None, "r"])
def test_a_saved_model_infers_and_trains_as_before(model, documents, tmp_path, mmap):
    model.save(tmp_path / "model")
    copies = load(tmp_path / "model", mmap=mmap), pickle.loads(pickle.dumps(model))
    for copy in copies:
        assert (copy.dm, copy.subwords) == (model.dm, model.subwords)
        assert_array_equal(copy.dv[5], model.dv[5])
        assert_array_equal(copy.infer_vectors(documents[:3]), model.infer_vectors(documents[:3]))
        copy.train(documents[:9], epochs=1)
    for first, second in zip(*map(weights, copies), strict=True):
        assert_array_equal(first, second)
    assert not np.array_equal(copies[0].dv[5], model.dv[5])


@pytest.mark.slow
def test_gensims_model_comes_in_and_ours_goes_out(model, documents, tmp_path):
    stock = model.to_gensim()
    assert type(stock) is gensim.models.Doc2Vec
    assert stock.dv.most_similar([stock.infer_vector(documents[3].words)])[0][0] == 3
    stock.save(str(tmp_path / "stock"))
    back = Doc2Vec.load(tmp_path / "stock", allow_pickle=True)
    assert_array_equal(back.dv.vectors, model.dv.vectors)
    assert_allclose(back.wv.vectors, model.wv.vectors)
    assert back.dv.most_similar([back.infer_vector(documents[3].words)])[0][0] == 3


def test_tags_are_laid_out_as_gensim_does():
    corpus = [TaggedDocument(["a", "b"], tags) for tags in (["z", np.int64(3)], ["y", "z"], [1])]
    ours, theirs = Doc2Vec(**TINY), gensim.models.Doc2Vec(**TINY)
    for each in ours, theirs:
        each.build_vocab(corpus)
    assert ours.dv.index_to_key == theirs.dv.index_to_key == [0, 1, 2, 3, "z", "y"]
    assert_array_equal(ours[["a", "z", 3]], [theirs.wv["a"], theirs.dv["z"], theirs.dv[3]])


def test_new_documents_can_be_added_later():
    model = Doc2Vec([TaggedDocument(["a", "b"], ["old"])], **TINY)
    old, more = model.dv["old"].copy(), [TaggedDocument(["b", "c"], ["new"])]
    assert not model.infer_vector(["c"]).any()
    model.build_vocab(more, update=True)
    model.train([*more, TaggedDocument(["c", "a"], [0])])
    assert model.dv.index_to_key == ["old", "new", 0]
    assert_array_equal(model.dv["old"], old)
    assert model.infer_vector(["c"]).any()


def test_every_form_of_corpus_gives_the_same_model(tmp_path):
    lines = ["A b\rc", "", "c, d"]
    (tmp_path / "corpus.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    expected = Doc2Vec([TaggedDocument(words(line), [i]) for i, line in enumerate(lines)], **TINY)
    stepwise, stream = Doc2Vec(**TINY), map(words, lines)
    stepwise.build_vocab(stream)
    stepwise.train(stream)
    from_file = Doc2Vec(corpus_file=tmp_path / "corpus.txt", tokenizer="words", **TINY)
    for model in stepwise, from_file, Doc2Vec(lines, tokenizer="words", **TINY):
        assert_array_equal(model.dv.vectors, expected.dv.vectors)
    assert_array_equal(from_file.infer_vector("C, D!"), expected.infer_vector(["c", "d"]))


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda: Doc2Vec([TaggedDocument(["a"], 1)]), "must be a list"),
        (lambda: Doc2Vec([TaggedDocument(["a"], [-1])]), "from 0 up"),
        (lambda: Doc2Vec([TaggedDocument(["a"], [10**13])]), "as strings"),
        (lambda: Doc2Vec([TaggedDocument("a b", [0])]), "Tokenise"),
        (lambda: Doc2Vec([TaggedDocument(["a", "b"], [])], **TINY), "no document has a tag"),
        (lambda: Doc2Vec("corpus.txt"), "corpus_file="),
        (lambda: Doc2Vec(dm_concat=1, subwords=True), "dm_concat"),
        (lambda: Doc2Vec(max_n=4), "subwords=True"),
        (lambda: Doc2Vec().infer_vector(["a"]), "untrained"),
        (lambda: Doc2Vec([["a", "b"]], **TINY).infer_vector("a b"), "Tokenise"),
        (lambda: Doc2Vec([["a", "b"]], **TINY).infer_vector(["a"], epochs=0), "epochs"),
        (lambda: Doc2Vec([["a", "b"] * 999], **TINY, alpha=50), "alpha"),
    ],
)
def test_mistakes_are_named(act, message):
    errors = TypeError, ValueError, RuntimeError, MemoryError, FloatingPointError
    with pytest.raises(errors, match=message):
        act()


def mean_length(rows):
    return np.linalg.norm(rows, axis=1).mean()


@pytest.mark.parametrize("maker", ["ours", "ours with labels", "gensim"])
def test_inferred_vectors_have_the_scale_that_gensim_gives_them(documents, maker, tmp_path):
    """A classifier that is fitted on `dv` is applied to them."""
    if maker == "ours with labels":
        documents = [TaggedDocument(words, [n, f"class {n % 2}"]) for words, (n,) in documents]
    stock = gensim.models.Doc2Vec(documents, epochs=20, **SMALL)
    ours = (
        Doc2Vec.from_gensim(stock) if maker == "gensim" else Doc2Vec(documents, epochs=20, **SMALL)
    )
    ours.save(tmp_path / "model")
    theirs, *ratios = (
        mean_length([model.infer_vector(words) for words, _ in documents])
        / mean_length(model.dv[range(100)])
        for model in (stock, ours, load(tmp_path / "model"), Doc2Vec.from_gensim(ours.to_gensim()))
    )
    assert all(theirs / 2 < ratio < 2 * theirs for ratio in ratios)  # a wrong rate is 8 times off


def test_tags_take_gensims_steps_in_long_training_or_on_request():
    corpus = [["a", "b"], ["b", "c"]]
    assert Doc2Vec(corpus, **TINY | {"dm": 1}).tag_rate > 1
    assert Doc2Vec(corpus, **TINY | {"dm": 1, "epochs": 200}).tag_rate == 1
    model = Doc2Vec(**TINY)
    model.tag_rate = "fast"
    model.build_vocab(corpus)
    with pytest.raises(TypeError, match="tag_rate"):
        model.train(corpus)


def test_texts_do_not_share_their_negatives():
    """With these output rows, a one-word text's vector shows which words it met."""
    vocabulary = [f"w{n}" for n in range(200)]
    model = Doc2Vec([vocabulary], **TINY | {"vector_size": 200, "epochs": 1})
    model.syn1neg = np.eye(200, dtype=np.float32)
    negatives = [model.infer_vector([word]) < 0 for word in vocabulary[:40]]
    assert np.sum(negatives, axis=0).max() < 10  # 1 is expected


@pytest.mark.parametrize("kind", [gensim.models.Doc2Vec, Doc2Vec])
@pytest.mark.parametrize("options", [{}, {"dm": 0}, {"hs": 1, "negative": 0}])
def test_a_model_that_was_saved_by_a_callback_infers(documents, kind, options, tmp_path):
    class Saving(gensim.models.callbacks.CallbackAny2Vec):
        def on_epoch_begin(self, model):
            (model.to_gensim() if kind is Doc2Vec else model).save(str(tmp_path / f"{len(saved)}"))
            saved.append(Doc2Vec.load(tmp_path / f"{len(saved)}"))

    saved = []
    kind(documents, epochs=2, callbacks=[Saving()], **SMALL, **options)
    assert saved[1].infer_vector(documents[0].words).any()
    with pytest.raises(RuntimeError, match="untrained"):
        saved[0].infer_vector(documents[0].words[:9])


def test_inference_outlives_a_learning_rate_that_was_lowered_past_zero():
    model = Doc2Vec([["a", "b"], ["b", "c"]], **TINY)
    expected = model.infer_vector(["a"], min_alpha=0)
    model.alpha = model.min_alpha = -0.001
    assert_array_equal(model.infer_vector(["a"], alpha=0.025), expected)


def test_a_file_trains_as_its_lines_do(tmp_path):
    lines = ["a b c", "", "  ", "c\u00a0d " * 6000, "b a", ""]
    (tmp_path / "text").write_text("".join(line + "\n" for line in lines), "utf-8")
    from_file = Doc2Vec(corpus_file=tmp_path / "text", **TINY)
    from_list = Doc2Vec([line.split() for line in lines], **TINY)
    assert from_file.dv.index_to_key == list(range(6))
    assert_array_equal(from_file.dv.vectors, from_list.dv.vectors)
