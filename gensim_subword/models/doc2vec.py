"""`Doc2Vec`: Le and Mikolov's paragraph vectors."""

import copy
import operator
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import gensim.models
import numpy as np
from gensim.models.doc2vec import TaggedDocument as TaggedDocument

from ..arrays import Floats, Ints
from ..corpus.documents import TaggedCorpus, encode_documents, numbered
from ..corpus.encoded import EncodedCorpus
from ..corpus.phrases import with_phrases
from ..corpus.records import Records
from ..corpus.text_files import encode_files
from ..files import PathLike
from ..formats.attributes import split_sealed
from ..keyed import alignment, states, tables
from ..keyed.outputs import NAMES as OUTPUT_NAMES
from ..keyed.tags import check_room_for_tags, count_tags, rows_of_tags
from ..settings import Settings, chosen_seed, real_number, whole_number
from ..text.inputs import Text, Texts, as_texts
from ..text.stand_ins import known_words
from ..training.documents import (
    Inference,
    ShortInference,
    choose_tag_rate,
    infer,
    share_tags,
    usual_tag_rate,
    with_documents,
)
from ..training.job import Job, Padding
from ..training.progress import ProgressListener
from ..training.start import is_untrained
from ..vectors.keyed_vectors import KeyedVectors
from ..vocabulary.counts import NULL_WORD, TrimRule
from ..weights.allocation import trainable
from ..weights.freezing import Locks
from ..weights.state import Attributes, DocumentRows, ModelState
from .model import Model
from .phrases import PhraseChoice
from .word2vec import Word2Vec

_TEXTS_A_BATCH = 10_000


class Doc2Vec(Word2Vec, gensim.models.Doc2Vec):
    """A stand-in for `gensim.models.Doc2Vec`. `dv` holds a vector for each tag.

    A document has `words` and `tags`, as a `TaggedDocument` does. A bare token list, or a line of
    `corpus_file`, is tagged with its position. Beyond the arguments of gensim and of `Word2Vec`:

    subwords: words are made of n-grams, by `min_n`, `max_n` and `bucket`, so that inference can use
        unseen ones. With `dm=0` it turns `dbow_words` on, since words would not be trained.
    """

    __module__ = "gensim_subword"  # the public path, for pickles
    _KIND = "Doc2Vec"
    tag_rate: float | None = None  # a document's own tags' step, over `alpha`; training chooses it

    def __init__(
        self,
        documents: Iterable[Any] | None = None,
        corpus_file: PathLike | Records | None = None,
        vector_size: int = 100,
        dm_mean: int | None = None,
        dm: int = 1,
        dbow_words: int = 0,
        dm_concat: int = 0,
        dm_tag_count: int = 1,
        dv: gensim.models.KeyedVectors | None = None,
        dv_mapfile: PathLike | None = None,
        comment: str | None = None,
        trim_rule: TrimRule | None = None,
        callbacks: Iterable[Any] = (),
        window: int = 5,
        epochs: int = 10,
        shrink_windows: bool = True,
        *,
        alpha: float = 0.025,
        min_alpha: float = 0.0001,
        min_count: int = 5,
        max_vocab_size: int | None = None,
        max_final_vocab: int | None = None,
        sample: float = 1e-3,
        seed: int | None = 1,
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
        phrases: PhraseChoice = False,
        progress: bool | ProgressListener | None = None,
        checkpoint: PathLike | None = None,
    ) -> None:
        if dm and dm_concat and subwords:
            raise ValueError("dm_concat=1 joins whole words' vectors, so it cannot have subwords")
        if not subwords and (min_n, max_n, bucket) != (3, 6, 2_000_000):
            raise ValueError("min_n, max_n and bucket need subwords=True")
        if not subwords:
            min_n = max_n = bucket = 0
        sg = 1 - whole_number("dm", dm, 0, 1)
        # As in gensim 4, `dm_mean` and `dv_mapfile` have no effect, and an empty `dv` is not used.
        if dv:
            self.dv = dv
        self.dbow_words = whole_number("dbow_words", dbow_words, 0, 1) or int(bool(subwords and sg))
        self.comment, self.compute_loss = comment, compute_loss
        settings = Settings(
            sg=sg, min_n=min_n, max_n=max_n, bucket=bucket, vector_size=vector_size, alpha=alpha,
            window=window, min_count=min_count, max_vocab_size=max_vocab_size, sample=sample,
            seed=chosen_seed(seed), workers=workers, min_alpha=min_alpha, hs=hs, negative=negative,
            ns_exponent=ns_exponent, cbow_mean=cbow_mean, epochs=epochs, sorted_vocab=sorted_vocab,
            batch_words=batch_words, max_final_vocab=max_final_vocab, shrink_windows=shrink_windows,
            encoding=encoding, tokenizer=tokenizer, dm_concat=dm_concat, dm_tag_count=dm_tag_count,
            null_word=int(bool(dm_concat)),
        )  # fmt: skip
        self._create(
            settings, documents, corpus_file, trim_rule, callbacks, hashfxn, progress, checkpoint,
            phrases,
        )  # fmt: skip

    def __str__(self) -> str:
        return super(Model, self).__str__()  # gensim's summary of the settings

    @property
    def subwords(self) -> bool:
        return bool(self.bucket)

    def __getitem__(self, key: Any) -> Floats:
        """A word's vector or, failing that, a tag's; for a list of keys, a matrix."""
        if not isinstance(key, str | int | np.integer):
            return np.vstack([self[each] for each in key])
        return self.wv[key] if key in self.wv.key_to_index else self.dv[key]

    def infer_vector(
        self,
        doc_words: Text,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
    ) -> Floats:
        """The vector of a new text: always the same one, and zero if no word of it is of use."""
        short = type(doc_words) is list and len(doc_words) <= ShortInference.LONGEST
        if short and not (own := self._settings).bucket and own.tokenizer != "trigrams":
            settings = self._inference_settings(alpha=alpha, min_alpha=min_alpha, epochs=epochs)
            indexes = alignment.indexes_of(self.wv, with_phrases(self.wv, doc_words))
            if inference := self._short_inference():
                vector = inference.infer(indexes[indexes >= 0], settings)
                if vector is not None:
                    return vector
        return self.infer_vectors([doc_words], alpha, min_alpha, epochs)[0]

    def _inference_settings(self, **given: Any) -> Settings:
        settings = self._settings
        if settings.min_alpha < 0:  # as a loop that lowers it by hand may leave it
            settings = settings.replace(min_alpha=0.0)
        settings = settings.given(**given)
        settings.check_trainable(self._uses_windows())
        return settings

    def _inference(self) -> Inference:
        has_history, rate = self._has_history(), self._checked_tag_rate()
        if not has_history and is_untrained(self._view()):
            raise RuntimeError("the model is untrained, so it cannot infer; call train() first")
        from_0_2_4 = has_history and not rate  # it goes on giving each text the same vector
        return Inference(rate or usual_tag_rate(self._settings), self._padding(), not from_0_2_4)

    def _has_history(self) -> bool:
        return bool(self.epoch_losses or self.train_count)

    def _checked_tag_rate(self) -> float | None:
        return self.tag_rate and real_number("tag_rate", self.tag_rate, 0, 1000)

    def _short_inference(self) -> ShortInference | None:
        """It is kept for as long as the model has the very arrays that it reads."""
        own, wv = self._own, self.wv

        def tables() -> tuple[Any, ...]:
            return wv.vectors, wv.expandos.get("sample_int"), *map(vars(self).get, OUTPUT_NAMES)

        def sources() -> tuple[Any, ...]:
            words, outputs = alignment.row_words(wv), own.outputs
            return self.tag_rate, words, outputs.noise, outputs.tree, *tables()

        kept, inference = own.inference or ((), None)
        same_arrays = all(map(operator.is_, kept, sources()))
        if not (inference and same_arrays and inference.fits(self._settings)):
            own.inference, how, state = None, self._inference(), self._view()
            read = state.inputs.own, state.vocabulary.keep, *state.outputs[:2]
            if not all(map(operator.is_, read, tables())):
                return None  # it would read a converted copy, and miss later writes
            inference = ShortInference(state, self._noise(), how)
            own.inference = sources(), inference
        return inference

    def infer_vectors(
        self,
        documents: Texts,
        alpha: float | None = None,
        min_alpha: float | None = None,
        epochs: int | None = None,
        workers: int | None = None,
    ) -> Floats:
        """`infer_vector` for each text, on threads."""
        given = {"alpha": alpha, "min_alpha": min_alpha, "epochs": epochs, "workers": workers}
        settings, how = self._inference_settings(**given), self._inference()
        texts = as_texts(documents)
        vectors = np.empty((len(texts), settings.vector_size), np.float32)
        for at in range(0, len(texts), _TEXTS_A_BATCH):
            corpus = known_words(self.wv, texts[at : at + _TEXTS_A_BATCH], settings.tokenizer)
            indexes, state = alignment.indexes_of(self.wv, corpus.words), self._view()
            job = Job.of(replace(state, settings=settings), corpus, indexes, self._noise())
            vectors[at : at + _TEXTS_A_BATCH] = infer(job, how)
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
        texts = doc_words1, doc_words2
        first, second = (self.infer_vector(text, alpha, min_alpha, epochs) for text in texts)
        return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) or 1))

    def init_sims(self, replace: bool = False) -> None:
        self.dv.init_sims(replace=replace)

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        of_tags = {"doctag_lookup": 100 * len(self.dv), "doctag_syn0": self.dv.vectors.nbytes}
        return super().estimate_memory(vocab_size, (report or {}) | of_tags)

    def _start_empty(self, settings: Settings) -> None:
        super()._start_empty(settings)
        if "dv" not in vars(self):
            self.dv = KeyedVectors(settings.vector_size)
        tables.set_locks(self.dv, Locks.none())

    def _attributes(self) -> Attributes:
        return super()._attributes() | states.attributes_of(self._dv_if_kept(), "dv")

    def _dv_if_kept(self) -> gensim.models.KeyedVectors:
        """Or an empty one. Programs that only infer drop `dv`, or its vectors, to save memory."""
        dv = vars(self).get("dv")
        dropped = dv is None or (len(dv) and (dv.vectors is None or not np.size(dv.vectors)))
        return KeyedVectors(self.vector_size) if dropped else dv

    def _documents(self) -> DocumentRows:
        alignment.indexes_of(dv := self._dv_if_kept(), [])
        return states.documents_of(dv, self.dbow_words)

    def _aligned(self) -> ModelState:
        alignment.align(self._dv_if_kept())
        return super()._aligned()

    def _take(self, state: ModelState) -> None:
        if (documents := state.documents) is None:  # a new vocabulary starts with no tags
            locks = Locks.none() if len(self.dv) else tables.locks_of(self.dv)
            if len(self.dv):
                self.__dict__.pop("tag_rate", None)
            rows = np.zeros((0, state.settings.vector_size), np.float32)
            documents = DocumentRows([], rows, locks.words, self.dbow_words)
        states.fill_documents(self.dv, documents, split_sealed(state.attributes)[0])
        self.dbow_words = documents.dbow_words
        super()._take(state)

    def _encode(self, sentences: Any, files: Any, *reading: Any) -> EncodedCorpus:
        if sentences is not None:
            corpus = encode_documents(sentences, self._settings.tokenizer, *reading)
        elif isinstance(files, str | os.PathLike | Records):
            on_read, sieve = reading
            corpus = numbered(
                encode_files(files, self.encoding, self._settings.tokenizer, on_read, sieve, True)
            )
        else:
            raise TypeError("corpus_file must be one file: its line numbers become the tags")
        check_room_for_tags(self._dv_if_kept(), corpus.tags)
        return corpus

    def _note_corpus(self, corpus: EncodedCorpus) -> None:
        super()._note_corpus(corpus)
        rows = self._rows_of_tags(corpus)
        assert isinstance(corpus, TaggedCorpus)
        count_tags(self.dv, corpus, rows)

    def reset_from(self, other_model: Any) -> None:
        """Take another model's words and tags, with new weights."""
        super().reset_from(other_model)
        rows_of_tags(self.dv, other_model.dv.index_to_key, self.seed)
        self.dv.expandos = copy.deepcopy(other_model.dv.expandos)

    def _rows_of_tags(self, corpus: EncodedCorpus) -> Ints:
        if not isinstance(corpus, TaggedCorpus):
            raise TypeError("this corpus has no tags; read it with a Doc2Vec's read_corpus()")
        if self._dv_if_kept() is not vars(self).get("dv"):
            raise ValueError("dv's vectors were dropped; to train, assign a new KeyedVectors to dv")
        if corpus.from_file and len(self.dv) == corpus.sentences and 0 not in self.dv.key_to_index:
            return np.arange(corpus.sentences)  # as in gensim, line i trains the i-th named row
        return rows_of_tags(self.dv, corpus.tags, self.seed)

    def _job(self, state: ModelState, corpus: EncodedCorpus, indexes: Ints) -> Job:
        if self.reproducible:
            raise NotImplementedError("Doc2Vec repeats itself only with workers=1")
        rows = self._rows_of_tags(corpus)
        self.dv.vectors = trainable(self.dv.vectors)
        assert isinstance(corpus, TaggedCorpus)
        if not self._has_history() and share_tags(rows, corpus.tag_starts) and is_untrained(state):
            # gensim's start. Beside a label, a document's own tag would learn mostly our noise.
            for table in state.outputs[:2]:
                if table is not None:
                    table[:] = 0
        rate = self._checked_tag_rate() or choose_tag_rate(state.settings, rows, corpus.tag_starts)
        self.tag_rate, job = rate, super()._job(state, corpus, indexes)
        return with_documents(job, self._documents(), rows, rate, self._padding())

    def _uses_windows(self) -> bool:
        return bool(self.dbow_words) if self.sg else not self.dm_concat

    def _padding(self) -> Padding | None:
        if not self._settings.concatenates:
            return None
        if NULL_WORD not in self.wv.key_to_index:
            raise ValueError("dm_concat=1 needs the null word in wv; call add_null_word()")
        row, locks = (
            int(alignment.indexes_of(self.wv, [NULL_WORD])[0]),
            tables.locks_of(self.wv).words,
        )
        return row, locks[row % len(locks)]

    def _rows_changed(self) -> None:
        super()._rows_changed()
        alignment.rows_changed(self.dv)


def __getattr__(name: str) -> Any:
    """The other names of gensim's module."""
    return getattr(gensim.models.doc2vec, name)
