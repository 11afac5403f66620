"""What a program written for gensim would notice. Each probe runs on both, and must agree."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from gensim.models.callbacks import CallbackAny2Vec

from ..protocol import Subject
from ..results import Check
from ..stock import fasttext
from ..trial import Trial

_SENTENCES = [line.split() for line in ("one ring to rule them", "one ring to find them")] * 20
_MORE = [["bring", "them", "all", "and", "bind", "them", "all"]] * 30
_SETTINGS = {"vector_size": 12, "min_count": 1, "bucket": 20_000, "workers": 1, "sample": 0}
_STRANGER = "zzqq"  # none of its buckets is one that these sentences train

_Probe = Callable[[Any], object]
_PROBES: list[_Probe] = []


def run(check: Check, subject: Subject, trial: Trial) -> None:
    with check.ask("probes", "Small programs give the result that they give on gensim") as finding:
        api = subject.gensim_api()
        for probe in _PROBES:
            finding.expect(probe.__name__, _observe(probe, api), _observe(probe, fasttext))


def _observe(probe: _Probe, api: Any) -> object:
    try:
        return probe(api)
    except Exception as error:
        return "raises " + ("KeyError" if isinstance(error, KeyError) else type(error).__name__)


def _probe(function: _Probe) -> _Probe:
    _PROBES.append(function)
    return function


def _model(api: Any, sentences: Any = _SENTENCES, **changes: Any) -> Any:
    return api.FastText(sentences, **{**_SETTINGS, **changes})


@_probe
def arguments_in_order_with_defaults(api: Any) -> object:
    count = len(inspect.signature(fasttext.FastText).parameters)
    parameters = list(inspect.signature(api.FastText).parameters.values())[:count]
    return [(parameter.name, parameter.default) for parameter in parameters]


@_probe
def words_that_train_reports(api: Any) -> object:
    return tuple(_model(api).train(_MORE, total_examples=len(_MORE), epochs=2))


@_probe
def order_of_callbacks(api: Any) -> object:
    calls: list[str] = []
    callback = CallbackAny2Vec()
    for name in ("on_train_begin", "on_epoch_begin", "on_epoch_end", "on_train_end"):
        setattr(callback, name, lambda model, name=name: calls.append(name))
    _model(api, epochs=2, callbacks=[callback])
    return calls


@_probe
def vocabulary_after_update(api: Any) -> object:
    model = _model(api)
    model.build_vocab(_MORE, update=True)
    return [(word, int(model.wv.get_vecattr(word, "count"))) for word in model.wv.index_to_key]


@_probe
def update_keeps_vectors(api: Any) -> object:
    model = _model(api)
    before = model.wv["ring"].copy()
    model.build_vocab(_MORE, update=True)
    return np.allclose(model.wv["ring"], before)


def _first_word_rows(api: Any, **changes: Any) -> object:
    model = _model(api, None, seed=7, **changes)
    model.build_vocab(_SENTENCES)
    return [round(float(weight), 6) for weight in model.wv.vectors_vocab[:3, 0]]


@_probe
def first_word_rows_without_ngrams(api: Any) -> object:
    return _first_word_rows(api, max_n=0)


@_probe
def first_word_rows(api: Any) -> object:
    return _first_word_rows(api)


@_probe
def unseen_word_without_buckets(api: Any) -> object:
    return _model(api, max_n=0).wv[_STRANGER]


@_probe
def ngram_rows_start_at_zero(api: Any) -> object:
    model = _model(api, None)
    model.build_vocab(_SENTENCES)
    return not model.wv.vectors_ngrams.any()


@_probe
def same_start_and_no_chance_give_gensims_steps(api: Any) -> object:
    def change(api: Any) -> Any:
        sentences = [["to", "to", "be"]] * 20  # two words have only one tree
        model = _model(api, None, sg=1, hs=1, negative=0, shrink_windows=False, min_alpha=0.025)
        model.build_vocab(sentences)
        model.wv.vectors_vocab[:] = 0.5 * np.eye(2, model.vector_size)
        model.wv.vectors_ngrams = np.zeros_like(model.wv.vectors_ngrams)
        model.train(sentences, total_examples=len(sentences), epochs=1)
        return model.wv.vectors_vocab - 0.5 * np.eye(2, model.vector_size)

    ours, theirs = change(api), change(fasttext)
    return bool(np.linalg.norm(ours - theirs) < 0.05 * np.linalg.norm(theirs))


@_probe
def cbow_output_rows_start_at_zero(api: Any) -> object:
    model = _model(api, None)
    model.build_vocab(_SENTENCES)
    return not model.syn1neg.any()


@_probe
def ngram_table_is_writable(api: Any) -> object:
    return _model(api).wv.vectors_ngrams.flags.writeable


@_probe
def untrained_word_is_in_wv(api: Any) -> object:
    return _STRANGER in _model(api).wv


@_probe
def neighbours_of_untrained_word(api: Any) -> object:
    return len(_model(api).wv.most_similar(_STRANGER, topn=3))


@_probe
def passes_over_corpus_in_three_epochs(api: Any) -> object:
    class Counting:
        passes = 0

        def __iter__(self) -> Iterator[list[str]]:
            yield from _SENTENCES
            self.passes += 1

    corpus = Counting()
    _model(api).train(corpus, total_examples=len(_SENTENCES), epochs=3)
    return corpus.passes


@_probe
def one_shot_iterator_trains(api: Any) -> object:
    return bool(_model(api, iter(_SENTENCES), sg=1).syn1neg.any())


@_probe
def strings_as_sentences(api: Any) -> object:
    return len(_model(api, ["one ring", "to rule"]).wv)


@_probe
def words_trained_of_a_long_sentence(api: Any) -> object:
    return _model(api).train([_SENTENCES[0] * 2400], total_examples=1, epochs=1)[0]


@_probe
def loss_is_reported(api: Any) -> object:
    model = _model(api)
    model.train(_SENTENCES, total_examples=len(_SENTENCES), epochs=1, compute_loss=True)
    return bool(model.get_latest_training_loss() > 0)


@_probe
def vectors_are_current_in_callbacks(api: Any) -> object:
    seen = []
    callback = CallbackAny2Vec()
    callback.on_epoch_end = lambda model: seen.append(model.wv["ring"].copy())
    model = _model(api, callbacks=[callback])
    return np.array_equal(seen[-1], model.wv["ring"])


@_probe
def gensim_opens_saved_vectors(api: Any) -> object:
    return _reopens(_model(api).wv, fasttext.FastTextKeyedVectors)


@_probe
def gensim_opens_saved_model(api: Any) -> object:
    return _reopens(_model(api), fasttext.FastText)


@_probe
def load_opens_gensims_pickle(api: Any) -> object:
    return _reopens(_model(fasttext), api.FastText)


def _reopens(original: Any, opener: Any) -> bool:
    with TemporaryDirectory(prefix="validation-") as folder:
        original.save(path := str(Path(folder, "model")))
        try:
            copy = opener.load(path)
        except Exception:
            return False
        before, after = (getattr(each, "wv", each)["rings"] for each in (original, copy))
        return np.allclose(before, after, atol=1e-7)
