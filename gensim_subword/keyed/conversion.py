"""Stock gensim objects from our state, and our state from them."""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import gensim.models
import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import FastTextKeyedVectors

from ..corpus.encoded import Word
from ..settings import NAMES, Settings
from ..training.start import with_every_loss, with_outputs
from ..vocabulary.ngrams import Ngrams
from ..weights.compose import InputRows
from ..weights.exporting import LazyRows, Rows, every_bucket, in_memory, known_rows, own_rows_of
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import HISTORY, DocumentRows, History, ModelState
from .alignment import align, note_order, rows_changed
from .outputs import tree_of
from .states import (
    attributes_of,
    documents_of,
    fill_documents,
    fill_words,
    state_of,
    users_attributes,
)
from .tables import as_rows, dense_rows, has_subwords, set_locks

# Bound before `patch_gensim` can run, as is every use of these names in the package.
STOCK = {name: getattr(gensim.models, name) for name in ("Word2Vec", "FastText", "Doc2Vec")}
_HISTORY = [name for name in HISTORY if name != "epoch_losses"]
_OURS = {"composition", "whole_word_ngram", "reproducible", "encoding", "tokenizer"}
_SHARED = [name for name in NAMES if name not in _OURS | {"min_n", "max_n", "bucket"}]
_OF_DOCUMENTS = "dm_concat", "dm_tag_count"
# What a model has of its own, in gensim or here, and so is not the user's.
OF_MODELS = {
    *(*NAMES, *HISTORY, "wv", "dv", "syn1neg", "syn1", "cum_table", "layer1_size", "random"),
    *("callbacks", "progress", "hashfxn", "load", "load_fasttext_format", "word_ngrams"),
    "dbow_words",
} - {"tokenizer"}  # ours is a setting that `vars(model)` does not show


def _keeper(lazy: bool) -> Callable[[Rows], Any]:
    """An object that will only be saved to a path may share arrays, and hold lazy rows."""
    if not lazy:
        return in_memory
    return lambda rows: rows if isinstance(rows, LazyRows) else np.asarray(rows)


def stock_vectors(state: ModelState, lazy: bool = False) -> KeyedVectors:
    """The state's `wv`. Each known word keeps its vector, whatever our rule of composition."""
    table, words, keep = state.inputs.table, state.vocabulary.words, _keeper(lazy)
    size, subwords = table.vector_size, state.kind == "FastText"
    ngrams = Ngrams(table.ngrams.min_n, table.ngrams.max_n, table.ngrams.bucket)
    table = dataclasses.replace(table, ngrams=ngrams, composition="mean")
    words = list(map(_hashable, words)) if subwords and ngrams.bucket else words
    own = keep(own_rows_of(state, table, words) if subwords else known_rows(state))
    plain = dataclasses.replace(
        state,
        vocabulary=dataclasses.replace(state.vocabulary, words=words),
        inputs=InputRows(own, NgramTable.empty(size, Ngrams(0, 0, 0))),
        locks=copy.deepcopy(state.locks),
        vectors=None,
    )
    fill_words(keyed := KeyedVectors(size), plain)
    if not subwords:
        return keyed
    buckets = every_bucket(table) if lazy else dense_rows(table)
    stock = FastTextKeyedVectors(size, ngrams.min_n, ngrams.max_n, ngrams.bucket)
    del keyed.vectors_lockf
    vars(stock).update(vars(keyed), vectors_vocab=own, vectors_ngrams=buckets)
    set_locks(stock, plain.locks)
    if not lazy:  # gensim saves neither `vectors` nor `buckets_word` to a path
        note_order(stock, anew=True)
        rows_changed(stock)
    return stock


def _hashable(word: Word) -> str:
    """gensim hashes only valid text, and spells other bytes with backslashes, as here."""
    if not isinstance(word, str):
        raise ValueError(f"gensim's FastText holds only strings, and {word!r} is not one")
    return word.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def to_gensim(state: ModelState, lazy: bool = False) -> Any:
    """A model that can go on training. Its kernels cast raw pointers, so the types are exact."""
    # gensim has no workers=-1, and its generator takes a seed of 32 bits.
    settings = state.settings.replace(
        workers=state.settings.threads, seed=state.settings.seed % 2**32
    )
    keep = _keeper(lazy)
    arguments = {name: getattr(settings, name) for name in _SHARED}
    if state.documents is None:
        model = STOCK[state.kind](**{k: v for k, v in arguments.items() if k not in _OF_DOCUMENTS})
    else:
        dm, _ = 1 - arguments.pop("sg"), arguments.pop("null_word")
        model = STOCK[state.kind](dm=dm, dbow_words=state.documents.dbow_words, **arguments)
        tags, vectors, locks, dbow_words = state.documents
        documents = DocumentRows(tags, keep(vectors), locks.copy(), dbow_words)
        fill_documents(model.dv, documents, state.attributes)
    model.wv, model.raw_vocab = stock_vectors(state, lazy), {}
    vars(model).update(state.attributes.get("model", {}))
    vars(model).update({name: getattr(state.history, name) for name in _HISTORY})
    syn1neg, syn1, tree = with_every_loss(state) if len(model.wv) else OutputRows()
    if syn1neg is not None:
        model.syn1neg = keep(syn1neg)
        model.make_cum_table()
    if syn1 is not None and tree is not None:
        model.syn1 = keep(syn1)
        points, codes = np.empty((2, len(tree)), object)
        for word in range(len(tree)):
            nodes, turns = tree.path(word)
            points[word], codes[word] = nodes.astype(np.uint32), turns.astype(np.uint8)
        model.wv.expandos.update(point=points, code=codes)
    return model


def fits_gensim(state: ModelState) -> bool:
    """Whether `to_gensim` would keep all that the model can answer."""
    settings = state.settings
    gensims_rule = settings.composition == "mean" and settings.whole_word_ngram
    return not settings.bucket or (gensims_rule and state.documents is None)


def is_gensims(model: Any) -> bool:
    return isinstance(model, STOCK["Word2Vec"] | KeyedVectors)


def from_gensim(model: Any, shared: bool = False) -> ModelState:
    """The state of a gensim model, or of its vectors alone; if `shared`, in its own arrays."""
    if not is_gensims(model):
        raise ValueError(f"expected a gensim model or its vectors; got a {type(model).__name__}")
    keyed, kind, documents = _aligned_copy(getattr(model, "wv", model)), "Word2Vec", None
    given = _settings_of(model)
    seen = {name: getattr(model, name) for name in _HISTORY if hasattr(model, name)}
    seen["corpus_count"] = seen.get("corpus_count") or 0
    attributes = attributes_of(keyed, "wv")
    if isinstance(model, STOCK["Word2Vec"]):
        attributes["model"] = users_attributes(model, OF_MODELS)
    if isinstance(model, STOCK["Doc2Vec"]):
        kind, tagged = "Doc2Vec", _aligned_copy(model.dv)
        documents = documents_of(tagged, model.dbow_words)
        attributes |= attributes_of(tagged, "dv")
        if any(np.any(getattr(model, name, None)) for name in ("syn1neg", "syn1")):
            attributes["model"].setdefault("tag_rate", 1.0)  # gensim's, which trained it
    state = state_of(
        keyed,
        [word.item() if isinstance(word, np.generic) else word for word in keyed.index_to_key],
        "FastText" if has_subwords(keyed) else kind,
        Settings(**given, tokenizer=getattr(keyed, "tokenizer", None)),
        history=History(**seen),
        documents=documents,
    )
    state = with_outputs(state, _outputs(model, keyed, state.settings))
    return dataclasses.replace(state if shared else copy.deepcopy(state), attributes=attributes)


def _settings_of(model: Any) -> dict[str, Any]:
    """gensim checks none, so its files hold such values as `sg=2` and `workers=0`."""
    given = {name: getattr(model, name) for name in _SHARED if hasattr(model, name)}
    switches = given.keys() & {"sg", "hs", "cbow_mean", "sorted_vocab", "dm_concat"}
    given |= {name: int(bool(given[name])) for name in switches}
    return given | {"workers": 1} if given.get("workers") == 0 else given


def _aligned_copy(keyed: KeyedVectors) -> KeyedVectors:
    if type(keyed) not in (KeyedVectors, FastTextKeyedVectors) and hasattr(keyed, "tokenizer"):
        align(keyed)  # ours, whose rows we have kept track of
        return keyed
    shallow = copy.copy(keyed)
    shallow.expandos, shallow.index_to_key = dict(keyed.expandos), list(keyed.index_to_key)
    align(shallow)
    return shallow


def _outputs(model: Any, keyed: KeyedVectors, settings: Settings) -> OutputRows:
    syn1neg, syn1 = (
        None if (rows := getattr(model, name, None)) is None or not used else as_rows(rows)
        for name, used in (("syn1neg", settings.negative), ("syn1", settings.hs))
    )
    return OutputRows(syn1neg, syn1, None if syn1 is None else tree_of(keyed, len(syn1)))
