"""Stock gensim objects from our state, and our state from them. Nothing is shared."""

import dataclasses
from typing import Any

import numpy as np
from gensim.models import Doc2Vec, FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import FastTextKeyedVectors

from ..foundations.huffman import Tree
from ..foundations.machine import require_memory
from ..foundations.ngrams import Ngrams, Word
from ..foundations.sampling import keep_thresholds
from ..foundations.settings import NAMES, Settings
from ..training.inputs import InputTable
from ..training.layout import new_rows
from ..training.outputs import OutputTable
from ..training.state import History, Locks, ModelState
from ..training.vocabulary import Vocabulary
from .exporting import bucket_batches, own_rows_under
from .formats.word_attributes import TRAINING_ATTRIBUTES

_HISTORY = [field.name for field in dataclasses.fields(History) if field.name != "epoch_losses"]
_OURS = {"composition", "whole_word_ngram", "reproducible", "encoding", "tokenizer"}
_SUBWORD = {"min_n", "max_n", "bucket"}
_SHARED = [name for name in NAMES if name not in _OURS | _SUBWORD]


def stock_subword_vectors(table: InputTable, keyed: KeyedVectors) -> FastTextKeyedVectors:
    """The table with the keys of `keyed`. Each known word keeps its vector, whatever our rule."""
    ngrams = Ngrams(table.ngrams.min_n, table.ngrams.max_n, table.ngrams.bucket)
    size, words = table.vector_size, keyed.index_to_key
    require_memory(4 * ngrams.bucket * size, "gensim's full table of buckets", "Use model.save().")
    stock = FastTextKeyedVectors(size, ngrams.min_n, ngrams.max_n, ngrams.bucket)
    _copy_keys(keyed, stock, [_hashable(word) for word in words] if ngrams.bucket else words)
    stock.vectors_vocab = own_rows_under(table, words, ngrams, stock.index_to_key)
    stock.vectors_ngrams, at = np.empty((ngrams.bucket, size), np.float32), 0
    for rows in bucket_batches(table):
        stock.vectors_ngrams[at : at + len(rows)] = rows
        at += len(rows)
    stock.vectors = table.compose(words, known=True) if ngrams.bucket else stock.vectors_vocab
    starts, buckets = ngrams.buckets_of_all(stock.index_to_key)
    stock.buckets_word = np.split(buckets, starts[1:])[:-1]
    for name in "vectors_vocab_lockf", "vectors_ngrams_lockf":
        setattr(stock, name, np.array(getattr(keyed, name), np.float32))
    return stock


def stock_vectors(keyed: KeyedVectors) -> KeyedVectors:
    """A plain copy of the known words' vectors."""
    stock = KeyedVectors(keyed.vector_size)
    _copy_keys(keyed, stock, keyed.index_to_key)
    stock.vectors = np.array(keyed.vectors, np.float32, order="C")
    stock.vectors_lockf = np.array(getattr(keyed, "vectors_lockf", [1]), np.float32)
    return stock


def _copy_keys(source: KeyedVectors, stock: KeyedVectors, words: list[Word]) -> None:
    stock.index_to_key, stock.next_index = list(words), len(words)
    stock.key_to_index = {word: i for i, word in enumerate(words)}
    stock.expandos = {name: values.copy() for name, values in source.expandos.items()}
    stock.tokenizer = getattr(source, "tokenizer", None)


def copy_attributes(source: KeyedVectors, target: KeyedVectors) -> None:
    for name in source.expandos.keys() - TRAINING_ATTRIBUTES:
        source.allocate_vecattrs()
        places = [source.key_to_index[word] for word in target.index_to_key]
        target.expandos[name] = source.expandos[name][places]


def _hashable(word: Word) -> str:
    """gensim hashes only valid text, and spells other bytes with backslashes, as here."""
    if not isinstance(word, str):
        raise ValueError(f"gensim's FastText holds only strings, and {word!r} is not one")
    return word.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")


def to_gensim(state: ModelState, keyed: KeyedVectors) -> Word2Vec:
    """A gensim model that can go on training. `keyed` is the state's `wv`."""
    if state.kind == "FastText":
        model = FastText(**gensim_arguments(state.settings))
        model.wv = stock_subword_vectors(state.inputs, keyed)
    else:
        model = Word2Vec(**gensim_arguments(state.settings))
        model.wv = stock_vectors(keyed)
    give_training_state(state, model)
    return model


def gensim_arguments(settings: Settings) -> dict[str, Any]:
    # gensim has no workers=-1, and its generator takes a seed of 32 bits.
    narrowed = {"workers": settings.threads, "seed": settings.seed % 2**32}
    return {name: getattr(settings, name) for name in _SHARED} | narrowed


def give_training_state(state: ModelState, model: Word2Vec) -> None:
    """gensim's kernels cast raw pointers, so each array has exactly the type that they expect."""
    for name in _HISTORY:
        setattr(model, name, getattr(state.history, name))
    model.raw_vocab = {}
    if not len(state.vocabulary):
        return
    outputs, keyed = state.outputs.fitted(state.vocabulary.counts, state.settings), model.wv
    if state.locks is not None:
        own = "vectors_vocab_lockf" if state.kind == "FastText" else "vectors_lockf"
        setattr(keyed, own, np.array(state.locks.words))
    keyed.expandos["count"] = np.array(state.vocabulary.counts, np.int64)
    keyed.expandos["sample_int"] = np.array(state.vocabulary.keep, np.uint32)
    if outputs.word_rows is not None:
        model.syn1neg = np.array(outputs.word_rows, np.float32, order="C")
        model.make_cum_table()
    if outputs.tree is not None:
        model.syn1 = np.array(outputs.node_rows, np.float32, order="C")
        points, codes = np.empty((2, len(keyed)), object)
        for word in range(len(keyed)):
            nodes, turns = outputs.tree.path(word)
            points[word], codes[word] = nodes.astype(np.uint32), turns.astype(np.uint8)
        keyed.expandos.update(point=points, code=codes)


def kind_of(model: Any) -> str:
    """The name of our class for a gensim model, or for its vectors."""
    if not isinstance(model, Word2Vec | KeyedVectors):
        raise ValueError(f"expected a gensim model or its vectors; got a {type(model).__name__}")
    if isinstance(model, Doc2Vec):
        return "Doc2Vec"
    return "FastText" if isinstance(model, FastText | FastTextKeyedVectors) else "Word2Vec"


def from_gensim(model: Any) -> ModelState:
    """The state of a FastText or a Word2Vec, or of either's vectors. Of a Doc2Vec, its words'."""
    kind, keyed = kind_of(model), getattr(model, "wv", model)
    subwords, size = kind == "FastText", keyed.vector_size
    given = {name: getattr(model, name) for name in _SHARED if hasattr(model, name)}
    given |= {name: getattr(keyed, name) if subwords else 0 for name in _SUBWORD}
    settings = Settings(**given, tokenizer=getattr(keyed, "tokenizer", None))
    words = [w.item() if isinstance(w, np.generic) else w for w in keyed.index_to_key]
    seen = {name: getattr(model, name, None) for name in _HISTORY}
    return ModelState(
        kind,
        settings,
        _vocabulary(keyed, words, settings),
        _inputs(keyed, settings) if words else InputTable.empty(size, settings.ngrams),
        _outputs(model) if words and keyed is not model else OutputTable.empty(size),
        History(**{name: value for name, value in seen.items() if value is not None}),
        Locks(
            _factors(keyed, "vectors_vocab_lockf" if subwords else "vectors_lockf"),
            _factors(keyed, "vectors_ngrams_lockf"),
        ),
    )


def _vocabulary(keyed: KeyedVectors, words: list[Word], settings: Settings) -> Vocabulary:
    def column(name: str, dtype: type) -> np.ndarray:  # gensim's add_vectors leaves them short
        values = keyed.expandos[name][: len(words)].astype(dtype)
        return np.pad(values, (0, len(words) - len(values)))

    counted, sampled = "count" in keyed.expandos, "sample_int" in keyed.expandos
    counts = column("count", np.int64) if counted else np.arange(len(words), 0, -1)
    keep = column("sample_int", np.uint32) if sampled else keep_thresholds(counts, settings.sample)
    return Vocabulary(words, counts, keep)


def _inputs(keyed: KeyedVectors, settings: Settings) -> InputTable:
    words, size = len(keyed), settings.vector_size
    own = getattr(keyed, "vectors_vocab", keyed.vectors)
    if not settings.bucket:
        return InputTable(np.array(keyed.vectors, np.float32), size, words, settings.ngrams)
    if np.shape(keyed.vectors_ngrams) != (settings.bucket, size):
        raise ValueError(f"the gensim model lacks rows for some of its {settings.bucket:,} buckets")
    data = new_rows(words + settings.bucket, size)
    data[: len(own), :size], data[words:, :size] = own, keyed.vectors_ngrams
    table = InputTable(data, size, words, settings.ngrams)
    # A word that gensim's add_vector made has a vector, but no row.
    added = slice(len(own), words)
    table.own_rows[added] = table.own_rows_for(keyed.index_to_key[added], keyed.vectors[added])
    return table


def _outputs(model: Word2Vec) -> OutputTable:
    word_rows = getattr(model, "syn1neg", None) if model.negative else None
    node_rows = getattr(model, "syn1", None) if model.hs else None
    if node_rows is None:
        if word_rows is None:
            return OutputTable.empty(model.vector_size)
        return OutputTable.holding(word_rows, None, None)
    points, codes = (tuple(model.wv.expandos[name][: len(node_rows)]) for name in ("point", "code"))
    return OutputTable.holding(word_rows, node_rows, Tree.from_paths(points, codes))


def _factors(keyed: KeyedVectors, name: str) -> np.ndarray:
    return np.array(getattr(keyed, name, [1]), np.float32)
