"""Probes that read or change a model's arrays, as the packages built on gensim do."""

import copy
import pickle
from typing import Any

import numpy as np

from ..stock import models
from .probing import KINDS, SENTENCES, Maker, Probes, callback, reopened

PROBES = Probes()
_all = PROBES.on(*KINDS)


def _tables(make: Maker, model: Any) -> dict[str, tuple[Any, str]]:
    """The owner and attribute of each table that training changes, by how a program names it."""
    tables = {f"wv.{make.own_rows}": (model.wv, make.own_rows), "syn1neg": (model, "syn1neg")}
    if make.kind == "FastText":
        tables["wv.vectors_ngrams"] = model.wv, "vectors_ngrams"
    if make.kind == "Doc2Vec":
        tables["dv.vectors"] = model.dv, "vectors"
    return tables


def _copies(make: Maker, model: Any) -> dict[str, Any]:
    return {name: np.array(getattr(*place)) for name, place in _tables(make, model).items()}


def _still(make: Maker, model: Any, before: dict[str, Any]) -> list[str]:
    return [name for name, now in _copies(make, model).items() if np.array_equal(now, before[name])]


@_all
def tables_with_padded_rows(make: Maker) -> object:
    """Compiled code, such as fse's, reads a table through its pointer."""
    padded = set()

    def look(model: Any) -> None:
        for name, place in {**_tables(make, model), "wv.vectors": (model.wv, "vectors")}.items():
            if not (table := getattr(*place)).flags.c_contiguous or table.dtype != np.float32:
                padded.add(name)

    look(model := make.built())
    make.train(model, callbacks=[callback(on_epoch_end=look)])
    look(model)
    look(reopened(model, make.cls))
    return sorted(padded)


@_all
def tables_that_lose_the_epochs_after_a_callback_assigns_them(make: Maker) -> object:
    lost = []
    for name in _tables(make, make.built()):
        assigned: dict[str, Any] = {}

        def assign(model: Any, name: str = name, assigned: dict[str, Any] = assigned) -> None:
            if not assigned:
                setattr(*(place := _tables(make, model)[name]), np.array(getattr(*place)))
                assigned.update(_copies(make, model))

        model = make.trained(callbacks=[callback(on_epoch_end=assign)])
        lost += [name] if _still(make, model, assigned) else []
    return lost


@_all
def training_changes_the_same_arrays(make: Maker) -> object:
    model = make.trained()
    held, before = (getattr(model.wv, make.own_rows), model.syn1neg), _copies(make, model)
    make.train(model)
    now = getattr(model.wv, make.own_rows), model.syn1neg
    return _still(make, model, before), [*map(np.array_equal, held, now)]


@_all
def callback_changes_the_window(make: Maker) -> object:
    narrow = callback(on_epoch_begin=lambda model: setattr(model, "window", 1))
    changed, meant = make.trained(window=5, callbacks=[narrow]), make.trained(window=1)
    return np.allclose(changed.wv.vectors, meant.wv.vectors, atol=1e-6)


@_all
def tables_that_locks_hold_still(make: Maker) -> object:
    model = make.trained()
    for owner, attribute in _tables(make, model).values():
        if owner is not model:
            setattr(owner, f"{attribute}_lockf", np.zeros(1, np.float32))
    before = _copies(make, model)
    make.train(model)
    return _still(make, model, before)


@_all
def written_row_is_what_queries_give(make: Maker) -> object:
    model = make.trained()
    model.wv.vectors[model.wv.key_to_index["ring"]] = 0.5
    return model.wv["ring"].tolist()


@_all
def assigned_vectors_survive_saving(make: Maker) -> object:
    model = make.trained()
    model.wv.vectors = -model.wv.vectors
    return np.allclose(reopened(model, make.cls).wv["ring"], model.wv["ring"], atol=1e-6)


@_all
def attribute_survives_saving(make: Maker) -> object:
    (model := make.trained()).labels = {"ring": [1, 2]}
    return reopened(model, make.cls).labels


@_all
def copies_train_on_alone(make: Maker) -> object:
    model = make.trained()
    before, copies = _copies(make, model), [copy.deepcopy(model), pickle.loads(pickle.dumps(model))]
    for each in copies:
        make.train(each)
    return [_still(make, each, before) for each in (model, *copies)]


@_all
def words_can_be_cut_away(make: Maker) -> object:
    wv = make.trained().wv
    wv.vectors, wv.index_to_key = wv.vectors[:3], wv.index_to_key[:3]
    wv.key_to_index = {word: at for at, word in enumerate(wv.index_to_key)}
    if make.kind == "FastText":
        wv.vectors_vocab = wv.vectors_vocab[:3]
    return list(reopened(wv, models.KeyedVectors).index_to_key)


@_all
def sorting_changes_no_vector(make: Maker) -> object:
    wv = make.trained(sorted_vocab=0).wv
    before = {word: wv[word].copy() for word in wv.index_to_key}
    wv.sort_by_descending_frequency()
    return all(np.allclose(wv[word], before[word], atol=1e-6) for word in before)


@_all
def own_vectors_are_trained(make: Maker) -> object:
    model, stock = make.empty(), Maker(models, make.kind).empty()
    model.wv = vectors = stock.wv
    model.build_vocab(make.corpus(SENTENCES))
    before = vectors.vectors.copy()
    make.train(model)
    return not np.array_equal(vectors.vectors, before)


@_all
def what_init_sims_normalises(make: Maker) -> object:
    (model := make.trained()).init_sims(replace=True)
    tables = {name: getattr(model, name).vectors for name in ("wv", "dv") if hasattr(model, name)}
    return [name for name, rows in tables.items() if np.allclose((rows**2).sum(axis=1), 1)]


@_all
def used_up_corpus_trains_again(make: Maker) -> object:
    model, corpus = make.built(), iter(make.corpus(SENTENCES))
    model.train(corpus, total_examples=len(SENTENCES), epochs=1)
    before = _copies(make, model)
    model.train(corpus, total_examples=len(SENTENCES), epochs=1)
    return not _still(make, model, before)


@_all
def assigning_sample_changes_what_is_kept(make: Maker) -> object:
    model = make.built(sample=0.1)
    before = int(model.wv.get_vecattr("ring", "sample_int"))
    model.sample = 0.001
    return int(model.wv.get_vecattr("ring", "sample_int")) != before


@_all
def assigning_the_vector_size(make: Maker) -> object:
    (model := make.built()).vector_size = 5
    return model.vector_size


@_all
def alpha_may_fall_past_zero(make: Maker) -> object:
    (model := make.built()).alpha -= 1
    return model.alpha


@_all
def table_of_negatives_is_writable(make: Maker) -> object:
    return make.built().cum_table.flags.writeable
