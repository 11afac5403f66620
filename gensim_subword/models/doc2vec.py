"""`Doc2Vec`: Le and Mikolov's paragraph vectors."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ..boundary.conversion import copy_attributes
from ..boundary.formats.archive import Archive
from ..boundary.formats.word_attributes import restore_attributes, store_attributes
from ..boundary.keys import KeyedVectors
from ..boundary.tags import TaggedDocument, keyed_by, new_tags, stock_doc2vec
from ..foundations.arrays import Floats
from ..foundations.documents import Tag, TaggedCorpus, encode_documents, read_documents
from ..foundations.encoded import EncodedCorpus
from ..foundations.files import PathLike
from ..foundations.settings import Settings, whole_number
from ..text.inputs import Text, Texts, as_texts
from ..text.stand_ins import word_indexes
from ..training.inputs import InputTable
from ..training.layout import start_randomly, trainable
from ..training.paragraphs import DocumentTrainer, Inference
from ..training.progress import ProgressListener
from ..training.state import Locks
from ..training.trainer import Trainer
from ..training.vocabulary import Census, TrimRule
from .base import EmbeddingModel
from .fasttext import FastText
from .word2vec import Word2Vec

__all__ = ["Doc2Vec", "TaggedDocument"]

_TAG_SEED = 7919  # gensim's offset, which keeps documents from starting as words do
_TEXTS_A_BATCH = 10_000


class Doc2Vec(EmbeddingModel):
    """A stand-in for `gensim.models.Doc2Vec`. `dv` holds a vector for each tag.

    A document has `words` and `tags`, as a `TaggedDocument` does. A bare token list, or a line of
    `corpus_file`, is tagged with its position. Beyond the arguments of gensim and of `Word2Vec`:

    subwords: words are made of n-grams, by `min_n`, `max_n` and `bucket`, so that inference can use
        unseen ones. With `dm=0` it turns `dbow_words` on, since words would not be trained.
    """

    _KIND = "Doc2Vec"
    _MEMORISES = True

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: PathLike | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        *,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        sample: float = 1e-3,
        seed: int = 1,
        workers: int = 3,
        hs: int = 0,
        negative: int = 5,
        ns_exponent: float = 0.75,
        cbow_mean: int = 1,
        hashfxn: Callable[[Any], int] = hash,
        sorted_vocab: int = 1,
        batch_words: int = 10_000,
        compute_loss: bool = False,
        subwords: bool = False,
        min_n: int = 3,
        max_n: int = 6,
        bucket: int = 2_000_000,
        encoding: str = "utf-8-sig",
        tokenizer: str | None = None,
        progress: bool | ProgressListener | None = None,
    ) -> None:
        _refuse_concatenation(dm and dm_concat)
        if not subwords and (min_n, max_n, bucket) != (3, 6, 2_000_000):
            raise ValueError("min_n, max_n and bucket need subwords=True")
        if not subwords:
            min_n = max_n = bucket = 0
        sg = 1 - whole_number("dm", dm, 0, 1)
        cbow_mean = cbow_mean if dm_mean is None else whole_number("dm_mean", dm_mean, 0, 1)
        self.dbow_words = whole_number("dbow_words", dbow_words, 0, 1) or int(bool(subwords and sg))
        self.comment, self.compute_loss = comment, compute_loss
        self.dv = KeyedVectors(whole_number("vector_size", vector_size, 1))
        self._inference: Inference | None = None
        self._construct({**locals(), "sentences": documents})

    @property
    def dm(self) -> bool:
        return not self.sg

    @property
    def dbow(self) -> bool:
        return bool(self.sg)

    @property
    def subwords(self) -> bool:
        return bool(self.bucket)

    def __getitem__(self, key: Any) -> Floats:
        """A word's vector or, failing that, a tag's; for a list of keys, a matrix."""
        if not isinstance(key, str | int | np.integer):
            return np.vstack([self[each] for each in key])
        return self.wv[key] if key in self.wv.key_to_index else self.dv[key]

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_inference": None}

    def infer_vector(
        self,
        doc_words: Text,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """The vector of a new text: always the same one, and zero if no word of it is of use."""
        return self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0]

    def infer_vectors(
        self,
        documents: Texts,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        workers: int | None = None,
    ) -> Floats:
        """`infer_vector` for each text, on threads."""
        changes = {"alpha": alpha, "min_alpha": min_alpha, "epochs": epochs, "workers": workers}
        settings = self._settings.replace(**{k: v for k, v in changes.items() if v is not None})
        inference = self._inference
        if inference is None or inference.settings is not self._settings:
            if not (self.epoch_losses or self.train_count):
                raise RuntimeError("the model is untrained, so it cannot infer; call train() first")
            inference = self._inference = Inference(self._state())
        texts = as_texts(documents)
        vectors = np.empty((len(texts), settings.vector_size), np.float32)
        for at in range(0, len(texts), _TEXTS_A_BATCH):
            batch = slice(at, at + _TEXTS_A_BATCH)
            vectors[batch] = inference.run(word_indexes(self.wv, texts[batch]), settings)
        return vectors

    def similarity_unseen_docs(
        self,
        doc_words1: Text,
        doc_words2: Text,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> float:
        """The cosine of two texts' inferred vectors; 0 if either is zero."""
        first, second = self.infer_vectors([doc_words1, doc_words2], alpha, min_alpha, epochs)
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    def to_gensim(self) -> Any:
        """A stock gensim `Doc2Vec` with the same vectors. It cannot hold subwords."""
        return stock_doc2vec(self._state(), self.wv, self.dv, self.dbow_words)

    @classmethod
    def from_gensim(cls, model: Any) -> "Doc2Vec":
        """A copy of a gensim `Doc2Vec`, which can infer and go on training."""
        _refuse_concatenation(getattr(model, "dm_concat", 0) and model.dm)
        ours = super().from_gensim(model)
        ours._take_documents(model.dv.index_to_key, np.array(model.dv.vectors), model.dbow_words)
        copy_attributes(model.dv, ours.dv)
        return ours

    def _pack(self) -> Archive:
        archive, notes = super()._pack(), Archive()
        store_attributes(self.dv, notes)
        archive.fields.update(
            tags=self.dv.index_to_key, dbow_words=self.dbow_words, dv=notes.fields
        )
        archive.arrays["documents"] = self.dv.vectors
        return archive

    @classmethod
    def _unpack(cls, archive: Archive) -> "Doc2Vec":
        model, fields = super()._unpack(archive), archive.fields
        model._take_documents(fields["tags"], archive.arrays["documents"], fields["dbow_words"])
        restore_attributes(model.dv, Archive(fields["dv"]))
        return model

    def _take_documents(self, tags: Sequence[Tag], vectors: Floats, dbow_words: int) -> None:
        if vectors.shape != (len(set(tags)), self.vector_size) or len(tags) != len(vectors):
            raise ValueError("its documents' vectors do not fit their tags")
        self.dv, self.dbow_words = KeyedVectors(self.vector_size), dbow_words
        keyed_by(tags, np.ascontiguousarray(vectors, np.float32), self.dv)

    def _encode(self, sentences: Any, files: Any, on_read: Callable[[int], None]) -> EncodedCorpus:
        tokenizer = self.tokenizer
        if sentences is None:
            if not isinstance(files, str | os.PathLike):
                raise TypeError("corpus_file must be one path: its line numbers become the tags")
            sentences, tokenizer = read_documents(files, self.encoding), tokenizer or "whitespace"
        return encode_documents(sentences, tokenizer, on_read)

    def _build_from(
        self,
        corpus: EncodedCorpus,
        settings: Settings,
        update: bool,
        trim_rule: TrimRule | None,
        keep_raw_vocab: bool = False,
    ) -> None:
        assert isinstance(corpus, TaggedCorpus)
        tags = new_tags(self.dv if update else KeyedVectors(self.vector_size), corpus.tags)
        super()._build_from(corpus, settings, update, trim_rule, keep_raw_vocab)
        self._add_tags(tags)

    def _adopt(self, census: Census, settings: Settings, update: bool, *options: Any) -> None:
        super()._adopt(census, settings, update, *options)
        if not update:
            keyed_by([], np.zeros((0, self.vector_size), np.float32), self.dv)

    def _add_tags(self, tags: Sequence[Tag]) -> None:
        if tags:
            fresh = np.empty((len(tags), self.vector_size), np.float32)
            start_randomly(fresh, self.seed + _TAG_SEED + len(self.dv), self.vector_size)
            keyed_by([*self.dv.index_to_key, *tags], np.vstack([self.dv.vectors, fresh]), self.dv)

    def _new_trainer(self, corpus: EncodedCorpus) -> Trainer:
        assert isinstance(corpus, TaggedCorpus)
        if self.reproducible:
            raise NotImplementedError("Doc2Vec repeats itself only with workers=1")
        self._add_tags(new_tags(self.dv, corpus.tags))
        rows = np.fromiter(map(self.dv.key_to_index.get, corpus.tags), np.int64, len(corpus.tags))
        vectors = trainable(self.dv.vectors, self.vector_size)
        self.dv.vectors = vectors[:, : self.vector_size]
        words = bool(self.dbow and self.dbow_words)
        return DocumentTrainer(self._trainable_state(), corpus, vectors, rows, words)

    def _weights_changed(self, training_is_over: bool) -> None:
        self._words_model._weights_changed(self, training_is_over)
        self._inference = self.dv.norms = None
        if training_is_over:
            self.dv.vectors = np.ascontiguousarray(self.dv.vectors)

    @property
    def _words_model(self) -> Any:
        """The class whose way of holding `wv` this model borrows."""
        return FastText if self.subwords else Word2Vec

    def _new_vectors(self) -> Any:
        return self._words_model._new_vectors(self)

    def _get_inputs(self) -> tuple[InputTable, Locks]:
        return self._words_model._get_inputs(self)

    def _set_inputs(self, inputs: InputTable, locks: Locks | None = None) -> None:
        self._words_model._set_inputs(self, inputs, locks)
        self._inference = None

    def _input_memory(self, words: int) -> dict[str, int]:
        of_words = self._words_model._input_memory(self, words)
        return {
            **of_words,
            "doctag_lookup": 100 * len(self.dv),
            "doctag_syn0": self.dv.vectors.nbytes,
        }


def _refuse_concatenation(asked: object) -> None:
    if asked:
        raise NotImplementedError("dm_concat=1 is not offered: DM averages or sums its inputs")
