"""Probes of what the models accept, refuse and report."""

import fractions
import inspect
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from gensim.models.doc2vec import TaggedDocument

from ..stock import models
from .probing import KINDS, MORE, SENTENCES, Maker, Probes, callback, reopened

PROBES = Probes()
_all, _fasttext, _doc2vec = PROBES.on(*KINDS), PROBES.on("FastText"), PROBES.on("Doc2Vec")
_words = PROBES.on("FastText", "Word2Vec")
_STRANGER = "zzqq"  # none of its buckets is one that these sentences train

# Arguments


@_all
def arguments_in_order_with_defaults(make: Maker) -> object:
    stock = inspect.signature(Maker(models, make.kind).cls).parameters.values()
    count = sum(each.kind is each.POSITIONAL_OR_KEYWORD for each in stock)
    return [(p.name, p.default) for p in inspect.signature(make.cls).parameters.values()][:count]


@_all
def train_without_epochs_or_totals(make: Maker) -> object:
    return make.built().train(make.corpus(SENTENCES)) and "trains"


@_all
def impossible_setting(make: Maker) -> object:
    return make.empty(negative=-1).negative


@_all
def every_core_trains(make: Maker) -> object:
    model = make.built(workers=-1)
    before = model.syn1neg.copy()
    make.train(model)
    return not np.array_equal(model.syn1neg, before)


@_all
def overridden_private_method_is_called(make: Maker) -> object:
    calls = []

    class Mine(make.cls):  # type: ignore[name-defined]
        def _do_train_job(self, *arguments: Any) -> Any:
            calls.append(arguments)
            return super()._do_train_job(*arguments)

    Mine(make.corpus(SENTENCES), vector_size=4, min_count=1, **_small_table(make))
    return bool(calls)


def _small_table(make: Maker) -> dict[str, int]:
    return {"bucket": 100} if make.kind == "FastText" else {}


# Corpora


@_words
def words_that_train_reports(make: Maker) -> object:
    return tuple(make.train(make.trained(), MORE))


@_all
def passes_over_corpus_in_three_epochs(make: Maker) -> object:
    class Counting:
        passes = 0

        def __iter__(self) -> Iterator[Any]:
            yield from make.corpus(SENTENCES)
            self.passes += 1

    make.trained().train(corpus := Counting(), total_examples=len(SENTENCES), epochs=3)
    return corpus.passes


@_all
def one_shot_iterator_trains(make: Maker) -> object:
    model = make.given(iter(make.corpus(SENTENCES)), hs=1)
    return not np.array_equal(model.syn1, make.built(hs=1).syn1)


@_all
def generator_as_corpus(make: Maker) -> object:
    return len(make.given(each for each in make.corpus(SENTENCES)).wv)


@_all
def strings_as_sentences(make: Maker) -> object:
    return len(make.trained(["one ring", "to rule"]).wv)


@_words
def words_trained_of_a_long_sentence(make: Maker) -> object:
    return make.train(make.trained(), [SENTENCES[0] * 2400], epochs=1)[0]


@_all
def empty_vocabulary(make: Maker) -> object:
    return len(make.built(min_count=1000).wv)


@_words
def training_that_can_learn_nothing(make: Maker) -> object:
    return len(make.trained([["one"], ["ring"]]).wv)


@_all
def vocabulary_after_update(make: Maker) -> object:
    model = make.trained()
    model.build_vocab(make.corpus(MORE), update=True)
    return [(word, int(model.wv.get_vecattr(word, "count"))) for word in model.wv.index_to_key]


@_all
def update_keeps_vectors(make: Maker) -> object:
    model = make.trained()
    before = model.wv["ring"].copy()
    model.build_vocab(make.corpus(MORE), update=True)
    return np.allclose(model.wv["ring"], before)


# The start, and the steps


def _first_word_rows(make: Maker, **changes: Any) -> object:
    rows = getattr(make.built(seed=7, **changes).wv, make.own_rows)
    return [round(float(weight), 6) for weight in rows[:3, 0]]


@_fasttext
def first_word_rows_without_ngrams(make: Maker) -> object:
    return _first_word_rows(make, max_n=0)


@_all
def first_word_rows(make: Maker) -> object:
    return _first_word_rows(make)


@_fasttext
def ngram_rows_start_at_zero(make: Maker) -> object:
    return not make.built().wv.vectors_ngrams.any()


@_fasttext
def ngram_table_is_writable(make: Maker) -> object:
    return make.trained().wv.vectors_ngrams.flags.writeable


@_all
def cbow_output_rows_start_at_zero(make: Maker) -> object:
    return not make.built().syn1neg.any()


@_fasttext
def same_start_and_no_chance_give_gensims_steps(make: Maker) -> object:
    def change(make: Maker) -> Any:
        sentences = [["to", "to", "be"]] * 20  # two words have only one tree
        model = make.built(sentences, sg=1, hs=1, negative=0, shrink_windows=False, min_alpha=0.025)
        model.wv.vectors_vocab[:] = 0.5 * np.eye(2, model.vector_size)
        model.wv.vectors_ngrams = np.zeros_like(model.wv.vectors_ngrams)
        make.train(model, sentences, epochs=1)
        return model.wv.vectors_vocab - 0.5 * np.eye(2, model.vector_size)

    ours, theirs = change(make), change(Maker(models, make.kind))
    return bool(np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs))


@_all
def order_of_callbacks(make: Maker) -> object:
    calls: list[str] = []
    events = "on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"
    noting: Any = {name: lambda _, name=name: calls.append(name) for name in events}
    make.trained(epochs=2, callbacks=[callback(**noting)])
    return calls


@_words
def loss_is_reported(make: Maker) -> object:
    make.train(model := make.trained(), compute_loss=True)
    return bool(model.get_latest_training_loss() > 0)


@_all
def loss_is_reported_unasked(make: Maker) -> object:
    return bool(make.trained().get_latest_training_loss() > 0)


@_all
def vectors_are_current_in_callbacks(make: Maker) -> object:
    seen = []
    look = callback(on_epoch_end=lambda model: seen.append(model.wv["ring"].copy()))
    return np.array_equal(make.trained(callbacks=[look]).wv["ring"], seen[-1])


# Words with no vector


@_fasttext
def unseen_word_without_buckets(make: Maker) -> object:
    return make.trained(max_n=0).wv[_STRANGER]


@_fasttext
def untrained_word_is_in_wv(make: Maker) -> object:
    return _STRANGER in make.trained().wv


@_all
def neighbours_of_untrained_word(make: Maker) -> object:
    return len(make.trained().wv.most_similar(_STRANGER, topn=3))


@_doc2vec
def neighbours_of_a_text_with_no_known_word(make: Maker) -> object:
    model = make.trained()
    return len(model.dv.most_similar([model.infer_vector([_STRANGER])], topn=3))


# Documents


@_doc2vec
def steps_of_a_tag_in_dbow_dm_concatenation_and_shared(make: Maker) -> object:
    """Each is the tag's first step, over what `alpha` and the word2vec rule give."""

    def step(tag_of_other: int = 1, **changes: Any) -> int:
        documents = [TaggedDocument(["to"], [0]), TaggedDocument(["be"], [tag_of_other])]
        model = make.empty(hs=1, negative=0, alpha=0.01, min_alpha=0.01, window=1, **changes)
        model.build_vocab(documents)
        model.dv.vectors[:], model.wv.vectors[:], model.syn1[:] = 0, 0, 0
        # The words take opposite turns at the root, so only one is trained if they share the tag.
        model.syn1[model.wv.get_vecattr("to", "point")[0], 0] = 1
        trained = [documents[0], TaggedDocument([_STRANGER], [tag_of_other])]
        model.train(trained, total_examples=2, epochs=1)
        return round(abs(float(model.dv[0][0])) / 0.005)

    return step(dm=0), step(dm=1), step(dm_concat=1), step(0, dm=0)


@_doc2vec
def inference_starts_from_zero(make: Maker) -> object:
    return not make.trained().infer_vector([_STRANGER]).any()


@_doc2vec
def inference_repeats_itself(make: Maker) -> object:
    model = make.trained()
    return np.array_equal(model.infer_vector(SENTENCES[0]), model.infer_vector(SENTENCES[0]))


@_doc2vec
def inference_before_training(make: Maker) -> object:
    return len(make.built().infer_vector(SENTENCES[0]))


@_doc2vec
def documents_without_tags(make: Maker) -> object:
    (model := make.empty()).build_vocab(SENTENCES)
    return len(model.dv)


@_doc2vec
def string_as_tags(make: Maker) -> object:
    return list(make.given([TaggedDocument(SENTENCES[0], "ab")]).dv.index_to_key)


@_doc2vec
def tag_that_is_first_met_in_training(make: Maker) -> object:
    model = make.trained()
    model.train([TaggedDocument(SENTENCES[0], ["new"])], total_examples=1, epochs=1)
    return "new" in model.dv


@_doc2vec
def wrong_number_of_tags_to_concatenate(make: Maker) -> object:
    return len(make.given([TaggedDocument(SENTENCES[0], [0, 1])], dm_concat=1).dv)


@_doc2vec
def end_of_a_long_document_is_trained(make: Maker) -> object:
    sentences = [SENTENCES[0] * 2400 + ["the", "end"]]
    model = make.built(sentences)
    model.syn1neg[:], before = 0.1, model.wv["end"].copy()
    make.train(model, sentences, epochs=1)
    return not np.array_equal(model.wv["end"], before)


@_doc2vec
def summary_tells_modes_apart(make: Maker) -> object:
    return str(make.empty(dm=0)), str(make.empty(dm=1))


# Files


def _reopens(original: Any, opener: Any) -> bool:
    try:
        copy = reopened(original, opener)
    except Exception:
        return False
    before, after = (getattr(each, "wv", each) for each in (original, copy))
    word = "rings" if hasattr(before, "bucket") else "ring"
    return np.allclose(before[word], after[word], atol=1e-7)


@_all
def gensim_opens_saved_vectors(make: Maker) -> object:
    return _reopens(make.trained().wv, models.KeyedVectors)


@_all
def gensim_opens_saved_model(make: Maker) -> object:
    return _reopens(make.trained(), Maker(models, make.kind).cls)


@_all
def load_opens_gensims_pickle(make: Maker) -> object:
    return _reopens(Maker(models, make.kind).trained(), make.cls)


@_words
def vectors_alone_open_as_a_model(make: Maker) -> object:
    return _reopens(make.trained().wv, make.cls)


@_all
def load_rebuilds_any_object(make: Maker) -> object:
    model = make.trained()
    model.note = fractions.Fraction(1, 3)
    return hasattr(reopened(model, make.cls), "note")


@_all
def large_arrays_are_saved_beside_the_model(make: Maker) -> object:
    with TemporaryDirectory(prefix="validation-") as folder:
        make.trained().save(str(Path(folder, "model")), sep_limit=1)
        return len(list(Path(folder).iterdir())) > 1


@_all
def word_with_a_space_in_a_vector_file(make: Maker) -> object:
    with TemporaryDirectory(prefix="validation-") as folder:
        make.trained([["one ring", "rules"]]).wv.save_word2vec_format(str(Path(folder, "vectors")))
        return "written"
