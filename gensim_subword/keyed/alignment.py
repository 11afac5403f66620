"""Keeping every table in step with the list of words, which programs edit as they please.

We note which words the rows belong to. When `index_to_key` no longer says the same, each row
follows its word. A table that the program has put in order itself is left as it is.
"""

import operator
import weakref
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import Floats, Ints
from ..corpus.encoded import Word
from ..training.start import own_rows
from ..vocabulary.huffman import Tree
from ..weights.allocation import new_rows, take_rows, trainable
from ..weights.compose import InputRows
from .tables import as_rows, bucket_lists, has_subwords, inputs_of, own_name, set_inputs


@dataclass
class _Record:
    words: list[Word]  # our own list, replaced when it changes
    listed: list[Word] | None = None  # the `index_to_key` that it was taken from
    tables: dict[str, Callable[[], Any]] = field(default_factory=dict)  # weak references
    revision: int = 0
    has_spare_rows: Callable[[], Any] = lambda: None
    # Models with tables of their own for these words, and how each brings those into step.
    followers: Any = field(default_factory=weakref.WeakKeyDictionary)


# Kept outside the vectors, which may be stock gensim's, and whose attributes programs look through.
# They go by identity, since a subclass need not be hashable.
_RECORDS: dict[int, _Record] = {}


def _record(keyed: KeyedVectors) -> _Record:
    if id(keyed) not in _RECORDS:
        rows = len(vars(keyed)[own_name(keyed)])
        _RECORDS[id(keyed)] = _Record(list(keyed.index_to_key[:rows]))
        weakref.finalize(keyed, _RECORDS.pop, id(keyed))
    return _RECORDS[id(keyed)]


def _tables(keyed: KeyedVectors) -> dict[str, Any]:
    """Those with an entry for each word. Vectors that are yet to be composed are not among them."""
    names = {"vectors", own_name(keyed), f"{own_name(keyed)}_lockf"}
    found = {name: vars(keyed).get(name) for name in names}
    found |= {f".{name}": values for name, values in keyed.expandos.items()}
    return {name: table for name, table in found.items() if isinstance(table, np.ndarray)}


def note_order(keyed: KeyedVectors, anew: bool = False) -> None:
    """Note the tables as they now are; `anew`, that they belong to the words as those now are."""
    record = _record(keyed)
    if anew:
        record.words, record.revision = list(keyed.index_to_key), record.revision + 1
    record.listed = keyed.index_to_key
    record.tables = {name: weakref.ref(table) for name, table in _tables(keyed).items()}


def row_words(keyed: KeyedVectors) -> list[Word]:
    """The words that the own rows belong to. It is the same list until they change."""
    record, name = _record(keyed), own_name(keyed)
    if name in record.tables and record.tables[name]() is not vars(keyed).get(name):
        align(keyed)
    return record.words


def revision(keyed: KeyedVectors) -> int:
    """Rises whenever we train or rearrange these vectors."""
    return _RECORDS[id(keyed)].revision if id(keyed) in _RECORDS else 0


def follow(keyed: KeyedVectors, follower: Any, method: Callable[[Any], Tree | None]) -> None:
    _record(keyed).followers[follower] = method


def catch_up(keyed: KeyedVectors) -> None:
    """Align the vectors and their models."""
    align(keyed)
    _call_followers(keyed)


def _call_followers(keyed: KeyedVectors) -> Tree | None:
    """Returns a model's tree, if one has any."""
    trees = [method(follower) for follower, method in list(_record(keyed).followers.items())]
    return next(filter(None, trees), None)


def get_vecattr(keyed: KeyedVectors, key: Word, attr: str) -> Any:
    """gensim's. A word's `point` and `code` come from the model's tree, which takes less room."""
    if attr not in keyed.expandos and attr in ("point", "code"):
        indexes_of(keyed, [key])
        if tree := _call_followers(keyed):
            return tree.path(keyed.get_index(key))[attr == "code"]
    index = keyed.key_to_index.get(key)
    return keyed.expandos[attr][keyed.get_index(key) if index is None else index]


def rows_changed(keyed: KeyedVectors) -> None:
    """Forget what was worked out from the rows, or for stock gensim, work it out again."""
    record, keyed.norms = _record(keyed), None
    record.revision += 1
    if hasattr(keyed, "ngram_table"):
        keyed.forget_composed()
    elif has_subwords(keyed):
        inputs = inputs_of(keyed)
        keyed.vectors = inputs.compose_known(record.words)
        keyed.buckets_word = bucket_lists(inputs.table.ngrams, record.words)


def indexes_of(keyed: KeyedVectors, keys: Sequence[Word]) -> Ints:
    """Each key's row, or -1. While these keys are in place, no others are looked at."""
    record, found = _record(keyed), list(map(keyed.key_to_index.get, keys, repeat(-1)))
    words = record.words
    if (
        record.listed is not keyed.index_to_key
        or len(words) != len(keyed)
        or max(found, default=-1) >= len(words)
        or any(i >= 0 and words[i] != key for i, key in zip(found, keys, strict=True))
    ):
        align(keyed)
        found = list(map(keyed.key_to_index.get, keys, repeat(-1)))
    return np.array(found, np.int64)


def sources_of(old: list[Word], words: list[Word]) -> Ints:
    """Each word's place among the old ones, or -1. One that took another's place was renamed."""
    places = dict(zip(old, range(len(old)), strict=True))
    sources = np.fromiter(map(places.get, words, repeat(-1)), np.int64, len(words))
    if len(old) == len(words) and len(new := np.flatnonzero(sources < 0)):
        renamed = np.setdiff1d(new, sources)
        sources[renamed] = renamed
    return sources


def align(keyed: KeyedVectors, seed: int = 0) -> None:
    """Bring the tables into step with the words. A word that has no row gets one, from `seed`."""
    record = _record(keyed)
    if len(keyed.key_to_index) > len(keyed):
        _list_new_keys(keyed, record)
    words = list(keyed.index_to_key)
    if words != record.words:
        in_step = _in_step(keyed, len(words))
        _rearrange(keyed, words, sources_of(record.words, words), in_step, seed)
    if not _numbers(keyed.key_to_index, words):
        # Look-ups go by `key_to_index`, where gensim leaves out the integers that index themselves.
        found = {word: i for i, word in enumerate(words) if word == i} | keyed.key_to_index
        kept = [word for word in sorted(found, key=found.__getitem__) if found[word] < len(words)]
        if kept != words:
            keyed.vectors = keyed.vectors  # composed now, for the words that it belongs to
            rearrange(keyed, kept, np.array([found[word] for word in kept], np.int64))
        keyed.key_to_index = dict(zip(kept, range(len(kept)), strict=True))
    keyed.allocate_vecattrs()
    note_order(keyed)


def _list_new_keys(keyed: KeyedVectors, record: _Record) -> None:
    """Keys that were given the next indexes become words, as after `key_to_index["<pad>"] = n`."""
    if record.listed is None and len(vars(keyed)[own_name(keyed)]) != len(keyed.key_to_index):
        return  # we never saw the old words, so these may be ones that were cut
    listed = {*record.words, *keyed.index_to_key}
    new = {index: key for key, index in keyed.key_to_index.items() if key not in listed}
    while len(keyed) in new:
        keyed.index_to_key.append(new[len(keyed)])


def _numbers(index: dict[Word, int], words: list[Word]) -> bool:
    """Whether it gives each word its place. Most are in order, and need no look-ups."""
    places = range(len(words))
    if list(index) == words and all(map(operator.eq, index.values(), places)):
        return True
    return index == dict(zip(words, places, strict=True))


def _in_step(keyed: KeyedVectors, words: int) -> set[str]:
    """The tables that the program has itself brought into step with this many words."""
    record, tables = _record(keyed), _tables(keyed)
    if words != len(record.words):
        return {name for name, table in tables.items() if len(table) == words}
    moved = {name for name, old in record.tables.items() if tables.get(name) is not old()}
    if own_name(keyed) not in moved:
        keyed.vectors = keyed.vectors  # composed now: what `wv[word]` gives must not change
    columns = {name for name in tables if name[0] == "."}
    moved |= {"vectors", *(columns if moved & columns else ())}
    return {name for name, table in _tables(keyed).items() if name in moved and len(table) == words}


def moved_ahead(keyed: KeyedVectors, words: list[Word], old: Any, new: Any) -> bool:
    """Whether a table that is being assigned is meant for other words than `old`'s."""
    if keyed.index_to_key != words:
        return True
    if not isinstance(old, np.ndarray) or np.shape(new) != old.shape or not old.size:
        return False
    before, after = (np.reshape(rows, (len(old), -1))[:, 0] for rows in (old, new))
    return not np.array_equal(before, after) and np.array_equal(np.sort(before), np.sort(after))


def set_attribute(keyed: KeyedVectors, name: str, value: Any) -> None:
    """The `__setattr__` of our classes."""
    old, record = vars(keyed).get(name), _RECORDS.get(id(keyed))
    object.__setattr__(keyed, name, value)
    if name == "vectors":
        keyed.norms = None  # old lengths would give cosines over 1
    elif record is None or name not in record.tables or not isinstance(value, np.ndarray):
        return
    elif value is not old and not moved_ahead(keyed, record.words, old, value):
        record.tables[name] = weakref.ref(value)


def rearrange(keyed: KeyedVectors, words: list[Word], sources: Ints, seed: int = 0) -> None:
    """Make these the words of aligned vectors. Each keeps row `sources`, or with -1 is new."""
    _rearrange(keyed, list(words), sources, (), seed)
    keyed.index_to_key, keyed.next_index = list(words), len(words)
    keyed.key_to_index = dict(zip(words, range(len(words)), strict=True))
    note_order(keyed)


def _rearrange(
    keyed: KeyedVectors, words: list[Word], sources: Ints, in_step: Collection[str], seed: int
) -> None:
    """Nothing changes until all has been worked out, so that an error loses nothing."""
    record, tables, name = _record(keyed), _tables(keyed), own_name(keyed)
    inputs, moved = inputs_of(keyed), {}
    if name not in in_step:
        inputs = inputs._replace(own=own_rows(inputs, words, sources, seed))
    if has_subwords(keyed):
        is_old = np.fromiter(map(set(record.words).__contains__, words), bool, len(words))
        new = np.flatnonzero(~is_old)
        inputs = inputs._replace(table=inputs.table.with_words([words[i] for i in new.tolist()]))
        if "vectors" in tables:
            given = np.arange(len(words)) if "vectors" in in_step else sources
            vectors = take_rows(as_rows(tables["vectors"]), given, new_rows(*inputs.own.shape))
            # A new word that was given a vector gets the own row that keeps it.
            new, rest = new[(given[new] >= 0) & (name not in in_step)], np.flatnonzero(given < 0)
            if len(new):
                inputs.own[new] = inputs.own_rows_for([words[i] for i in new], vectors[new])
            vectors[rest] = inputs.compose([words[i] for i in rest], rest)
            if inputs.table.ngrams.bucket or not np.array_equal(vectors, inputs.own):
                moved["vectors"] = vectors
    locks = tables.get(f"{name}_lockf", ())
    if f"{name}_lockf" not in in_step and len(locks) == len(record.words) > 1:
        moved[f"{name}_lockf"] = take_rows(locks, sources, np.ones(len(words), np.float32))
    for key, values in keyed.expandos.items():
        if f".{key}" not in in_step:
            values = np.asarray(values)
            keyed.expandos[key] = take_rows(values, sources, np.zeros(len(words), values.dtype))
    set_inputs(keyed, inputs)
    record.words = words
    rows_changed(keyed)
    vars(keyed).update(moved)


def sort_by_descending_frequency(keyed: KeyedVectors) -> None:
    """gensim's order. Every table follows, those of the model too, so no answer changes."""
    if len(keyed):
        catch_up(keyed)
        order = np.argsort(keyed.expandos["count"], kind="stable")[::-1]
        if (np.diff(order) < 0).any():
            rearrange(keyed, list(map(keyed.index_to_key.__getitem__, order.tolist())), order)
            catch_up(keyed)


def append(keyed: KeyedVectors, keys: Sequence[Word]) -> Floats:
    """Add keys to aligned plain vectors, and return their rows, for the caller to fill.

    Spare rows are kept, so that few keys cost little.
    """
    record, old = _record(keyed), keyed.vectors
    size = len(old) + len(keys)
    room = old.base if record.has_spare_rows() is old else old[:0]
    if len(room) < size:
        room = np.empty((size + len(old) // 8, old.shape[1]), np.float32)
        room[: len(old)] = old
    keyed.vectors, keyed.next_index = room[:size], size
    places: Sequence[Any] = range(len(old), size)
    if all(map(operator.eq, keys, places)):  # as numbered documents are: one object is both
        places = keys
    keyed.key_to_index.update(zip(keys, places, strict=True))
    keyed.index_to_key += keys
    keyed.allocate_vecattrs()
    if len(getattr(keyed, "vectors_lockf", ())) == len(old) > 1:
        keyed.vectors_lockf = np.pad(keyed.vectors_lockf, (0, len(keys)), constant_values=1)
    record.words += keys
    record.has_spare_rows = weakref.ref(keyed.vectors)
    note_order(keyed)
    return room[len(old) : size]


def set_vectors(keyed: KeyedVectors, words: list[Word], vectors: Floats) -> None:
    """Give known words of aligned vectors these values, and the own rows that keep them."""
    indexes, (own, table) = [keyed.key_to_index[word] for word in words], inputs_of(keyed)
    inputs, known = InputRows(trainable(own), table), keyed.vectors
    inputs.own[indexes] = inputs.own_rows_for(words, vectors)
    set_inputs(keyed, inputs)
    keyed.vectors = inputs.own if known is own or not has_subwords(keyed) else trainable(known)
    keyed.vectors[indexes], keyed.norms = vectors, None
    _record(keyed).revision += 1
    note_order(keyed)
