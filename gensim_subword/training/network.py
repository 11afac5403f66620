"""Putting weights and a corpus into the form that the kernels take."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from ..foundations.arrays import Floats
from ..foundations.encoded import EncodedCorpus
from ..foundations.kernels.plan import Text
from ..foundations.kernels.workspace import Network
from ..foundations.ngrams import Word
from ..foundations.settings import Settings
from .inputs import InputTable
from .layout import list_parts, trainable, without_sharing
from .state import Locks, ModelState
from .vocabulary import Vocabulary


def made_trainable(state: ModelState) -> ModelState:
    """The same model, with tables that cover its words and that kernels can write to."""
    size, inputs = state.settings.vector_size, state.inputs
    if state.locks is not None and len(np.unique(state.locks.buckets)) > 1:
        inputs = without_sharing(inputs)
    outputs = state.outputs.fitted(state.vocabulary.counts, state.settings)
    return dataclasses.replace(
        state,
        inputs=dataclasses.replace(inputs, data=trainable(inputs.data, size)),
        outputs=dataclasses.replace(outputs, data=trainable(outputs.data, size)),
        vectors=None,
    )


def network_of(state: ModelState) -> Network:
    """The kernels' view of a state from `made_trainable`. Training it trains the state."""
    rates = None if state.locks is None else _row_rates(state.inputs, state.locks)
    words: Sequence[Word] = state.vocabulary.words
    return Network(state.inputs.data, state.outputs.data, *list_parts(state.inputs, words, rates))


def text_of(corpus: EncodedCorpus, vocabulary: Vocabulary, settings: Settings) -> Text:
    index = dict(zip(vocabulary.words, range(len(vocabulary)), strict=True))
    words = np.array([-1, *(index.get(word, -1) for word in corpus.words)], np.int32)
    keep = vocabulary.keep >> 1 if settings.sample else np.full(len(index), 2**31 - 1)
    limits = np.append(keep.astype(np.int32), np.int32(-1))[words]
    return Text(corpus.tokens, np.stack([words, limits], axis=1))


def _row_rates(inputs: InputTable, locks: Locks) -> Floats:
    rates = np.ones(len(inputs.data), np.float32)
    rates[: inputs.words] = np.resize(locks.words, inputs.words)
    if inputs.index is None:
        rates[inputs.words :] = np.resize(locks.buckets, inputs.ngrams.bucket)
    else:
        rates[inputs.index[:, 1]] = locks.buckets[inputs.index[:, 0] % len(locks.buckets)]
    return rates
