"""The adapter for any implementation that has gensim's Python interface."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models.doc2vec import TaggedDocument

from ..protocol import Model, Sentences, Settings, Subject, Unsupported
from ..weights import Floats, Weights


class DropInModel(Model):
    """A model with gensim's attributes: a FastText, a Word2Vec or a Doc2Vec."""

    def __init__(self, model: Any, api: Any) -> None:
        self.model, self.api = model, api

    def vectors(self, words: Sequence[str]) -> Floats:
        return np.array([self.model.wv[word] for word in words])

    def document_vectors(self, numbers: Sequence[int]) -> Floats:
        return np.array([self.model.dv[number] for number in numbers])

    def infer(self, sentences: Sentences) -> Floats:
        return np.array([self.model.infer_vector(words) for words in sentences])

    def weights(self) -> Weights:
        model, wv = self.model, self.model.wv
        words = list(wv.index_to_key)
        has_ngrams = hasattr(wv, "vectors_vocab")
        return Weights(
            words,
            np.array([wv.get_vecattr(word, "count") for word in words]),
            np.array(wv.vectors_vocab if has_ngrams else wv.vectors),
            np.array(wv.vectors_ngrams if has_ngrams else wv.vectors[:0]),
            getattr(wv, "min_n", 0),
            getattr(wv, "max_n", 0),
            negative_rows=np.array(model.syn1neg) if model.negative else None,
            tree_rows=np.array(model.syn1) if model.hs else None,
            keep=np.array([wv.get_vecattr(word, "sample_int") for word in words]) / (2**32 - 1),
        )

    def save(self, path: Path) -> None:
        member(self.api, "save_facebook_model")(self.model, str(path))


class DropIn(Subject):
    """Override gensim_api() to return a module with `FastText`.

    `Word2Vec`, `Doc2Vec`, `load_facebook_model` and `save_facebook_model` are used if it has them.
    """

    model_class = DropInModel

    def build(self, sentences: Sentences, settings: Settings) -> DropInModel:
        arguments = dict(settings)
        trim_rule = arguments.pop("trim_rule", None)
        model = self.gensim_api().FastText(**arguments)
        model.build_vocab(sentences, trim_rule=trim_rule)
        return self.wrap(model)

    def train(self, sentences: Sentences, settings: Settings) -> DropInModel:
        return self.wrap(self.gensim_api().FastText(sentences, **settings))

    def train_word2vec(self, sentences: Sentences, settings: Settings) -> DropInModel:
        return self.wrap(member(self.gensim_api(), "Word2Vec")(sentences, **settings))

    def train_doc2vec(self, sentences: Sentences, settings: Settings) -> DropInModel:
        documents = [TaggedDocument(words, [number]) for number, words in enumerate(sentences)]
        return self.wrap(member(self.gensim_api(), "Doc2Vec")(documents, **settings))

    def load(self, path: Path) -> DropInModel:
        return self.wrap(member(self.gensim_api(), "load_facebook_model")(str(path)))

    def wrap(self, model: Any) -> DropInModel:
        return self.model_class(model, self.gensim_api())


def member(api: Any, name: str) -> Any:
    if not hasattr(api, name):
        raise Unsupported(f"the subject has no {name}")
    return getattr(api, name)
