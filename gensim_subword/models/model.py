"""What the three models share: their state, their vocabulary, training, and their files."""

import copy
import dataclasses
import itertools
import logging
import operator
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

import gensim.models
import numpy as np
from gensim.utils import call_on_class_only

from ..arrays import Floats, Ints
from ..corpus.encoded import EncodedCorpus, Segment, Sieve, Word
from ..corpus.phrases import join_corpus
from ..corpus.records import TextSource, can_reread
from ..corpus.segmentation import check_segmented
from ..corpus.text_files import encode_files
from ..corpus.token_lists import Sentences, encode_sentences
from ..corpus.tokenizers import TOKENIZERS
from ..files import BinaryFile, PathLike
from ..formats import model_pickles, native, registry
from ..formats.attributes import split_sealed
from ..formats.checkpoint import Checkpoint
from ..formats.facebook import write_facebook
from ..formats.gensim_saving import SEPARATE_FROM, write_model
from ..formats.source import Options
from ..keyed import alignment, conversion, states, tables
from ..keyed.outputs import NAMES as OUTPUT_NAMES
from ..keyed.outputs import Outputs
from ..settings import NAMES, STRUCTURAL, Settings, whole_number
from ..training import start
from ..training.backend import Backend
from ..training.backends import backend_for
from ..training.job import Job
from ..training.likelihood import log_likelihoods
from ..training.progress import Progress, ProgressListener
from ..vectors.keyed_vectors import KeyedVectors
from ..vectors.neighbours import highest
from ..vectors.subword_vectors import SubwordVectors
from ..vocabulary.counts import NULL_WORD, TokenCounts, TrimRule, Vocabulary
from ..vocabulary.huffman import Tree
from ..vocabulary.sampling import Noise, keep_thresholds, noise_shares
from ..weights.freezing import Locks
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import HISTORY, Attributes, DocumentRows, History, ModelState
from .passes import can_change, is_plain
from .phrases import PhraseChoice, find_phrases, table_for
from .pretrained import pretrained_rows
from .progress_bar import listening
from .run import Run, checked_callbacks

logger = logging.getLogger(__name__)

Self = TypeVar("Self", bound="Model")
Corpus = Sentences | EncodedCorpus | None

# Programs look through `vars(model)`, and write to it. Many keep a `tokenizer` of their own there.
_SHOWN = tuple(name for name in NAMES if name != "tokenizer")
_OF_SETTINGS, _OF_VARS = operator.attrgetter(*_SHOWN), operator.itemgetter(*_SHOWN)
_VOCABULARY_STEPS = (
    *("scan_vocab", "prepare_vocab", "create_binary_tree", "make_cum_table"),
    *("prepare_weights", "init_weights", "update_weights"),
)


@dataclasses.dataclass
class _Private:
    """All that a model has besides gensim's attributes, under one name."""

    settings: Settings
    outputs: Outputs = dataclasses.field(default_factory=Outputs)
    sealed: Attributes = dataclasses.field(default_factory=dict)
    # What `build_vocab` read from a corpus that may be readable only once, until `train` takes it.
    unused: tuple[object, EncodedCorpus] | None = None
    scanned: EncodedCorpus | None = None  # from `scan_vocab`, until `prepare_vocab`
    inference: Any = None  # what `Doc2Vec.infer_vector` keeps between calls


class Model(gensim.models.Word2Vec):
    """`wv`, `syn1neg` and `syn1` are the weights, as in gensim, and are trained where they are.

    Settings and history are attributes too: `model.window`, `model.corpus_count` and the like.
    It inherits gensim's class for `isinstance`, and overrides all of it that counts or trains.
    """

    _KIND: str
    _saves_as = registry.OURS  # `patch_gensim` changes it
    comment: str | None = None
    compute_loss = False  # it always is
    callbacks: Sequence[Any] = ()
    progress: bool | ProgressListener | None = None
    hashfxn: Any = staticmethod(hash)
    wv: Any
    running_training_loss: float
    syn1neg: Floats | None
    syn1: Floats | None

    def _create(
        self,
        settings: Settings,
        sentences: Corpus,
        corpus_file: TextSource | None,
        trim_rule: TrimRule | None,
        callbacks: Iterable[Any],
        hashfxn: Callable[[Any], int],
        progress: bool | ProgressListener | None,
        checkpoint: PathLike | None,
        phrases: PhraseChoice,
    ) -> None:
        self._start_empty(settings)
        if table := table_for(phrases, settings):
            self.wv.phrase_table = table
        self.callbacks, self.hashfxn, self.progress = (
            checked_callbacks(callbacks),
            hashfxn,
            progress,
        )
        if sentences is not None or corpus_file is not None:
            settings.check_trainable(self._uses_windows())
            store = None if checkpoint is None else Checkpoint(checkpoint)
            self._build_and_train(sentences, corpus_file, trim_rule, store)
        elif trim_rule is not None or self.callbacks or checkpoint is not None:
            logger.warning(
                "trim_rule, callbacks and checkpoint apply only to a corpus given with them; "
                "pass them to build_vocab() and train()"
            )
        self.add_lifecycle_event("created", params=str(self))

    def _build_and_train(
        self, sentences: Corpus, files: Any, trim_rule: TrimRule | None, store: Checkpoint | None
    ) -> None:
        if not self._overrides("build_vocab", "train", *_VOCABULARY_STEPS):
            corpus = self._build_vocab(sentences, files, self._settings, False, trim_rule, False)
            if not can_change(sentences, bool(self.callbacks)):
                sentences, files = corpus, None
            self._train(sentences, files, self.callbacks, store)
            return
        # The calls that gensim makes. They read the corpus twice.
        ours: dict[str, Any] = {"checkpoint": store} if store else {}
        self.build_vocab(corpus_iterable=sentences, corpus_file=files, trim_rule=trim_rule)
        self.train(
            corpus_iterable=sentences, corpus_file=files, total_examples=self.corpus_count,
            total_words=self.corpus_total_words, epochs=self.epochs, start_alpha=self.alpha,
            end_alpha=self.min_alpha, compute_loss=self.compute_loss, callbacks=self.callbacks,
            **ours,
        )  # fmt: skip

    def _overrides(self, *methods: str) -> bool:
        """Whether a user's subclass has its own version of any, which gensim would call."""
        return any(getattr(type(self), name) is not getattr(Model, name) for name in methods)

    # Attributes

    def __getattr__(self, name: str) -> Any:
        if name == "random":  # training does not draw from it
            self.random = np.random.RandomState(self.seed % 2**32)
            return self.random
        if name != "_own" and name in self._own.sealed.get("model", ()):
            raise AttributeError(f"{name} was saved as a pickle; load with allow_pickle=True")
        if name == "tokenizer":
            return self._own.settings.tokenizer
        raise AttributeError(f"this {type(self).__name__} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if "_own" not in self.__dict__:  # a subclass, before it calls our constructor
            super().__setattr__(name, value)
        elif name in _SHOWN or (name == "tokenizer" and self._means_our_tokenizer(value)):
            self._change_setting(name, value)
        else:
            if name in OUTPUT_NAMES:
                self._own.inference = None  # or it would keep the old array alive
                self._own.outputs.note_assignment(self.__dict__, name, value)
            super().__setattr__(name, value)
            if name == "wv" and isinstance(value, gensim.models.KeyedVectors):
                self._fit_settings()

    def _means_our_tokenizer(self, value: Any) -> bool:
        named = value is None or (isinstance(value, str) and value in TOKENIZERS)
        return named and "tokenizer" not in self.__dict__

    def __repr__(self) -> str:
        details = f"vocab={len(self.wv)}, vector_size={self.vector_size}, alpha={self.alpha}"
        return f"{type(self).__name__}<{details}>"

    def __str__(self) -> str:
        return repr(self)

    def _fit_settings(self) -> None:
        self._set_settings(states.fitted(self._settings, tables.ngram_table_of(self.wv)))

    @property
    def _settings(self) -> Settings:
        """With any that a program has written straight into `vars(model)`."""
        own = self._own
        if (found := _OF_VARS(self.__dict__)) != (shown := _OF_SETTINGS(own.settings)):
            self._set_settings(own.settings)
            for name, old, new in zip(_SHOWN, shown, found, strict=True):
                if new != old:
                    self._change_setting(name, new)
        return own.settings

    def _set_settings(self, settings: Settings) -> None:
        self._own.settings = settings
        self.__dict__.update(zip(_SHOWN, _OF_SETTINGS(settings), strict=True))

    def _set_own(self, own: _Private, history: History) -> None:
        self._own = own
        self._set_settings(own.settings)
        self.__dict__.update(vars(history), epoch_losses=[*history.epoch_losses])

    def _change_setting(self, name: str, value: Any) -> None:
        if name in STRUCTURAL:
            self._fit_settings()
            if value != getattr(self._settings, name):
                raise AttributeError(
                    f"{name} shapes the weights, so it is set when a model is made"
                )
        old = getattr(self._settings, name)
        self._set_settings(self._settings.replace(**{name: value}))
        if name == "ns_exponent" and value != old:
            self._own.outputs.noise = None
        elif name == "sample" and value and value != old and "count" in self.wv.expandos:
            self.wv.expandos["sample_int"][:] = keep_thresholds(self.wv.expandos["count"], value)

    @property
    def layer1_size(self) -> int:
        return self._settings.layer1_size

    @property
    def cum_table(self) -> Ints | None:
        """The negatives' cumulative distribution. It is read-only; assigning to it replaces it."""
        alignment.indexes_of(self.wv, [])
        self._follow_words()
        return self._noise().cum_table if self.negative and len(self.wv) else None

    @cum_table.setter
    def cum_table(self, table: Ints | None) -> None:
        words = len(self._aligned().vocabulary)
        self._own.outputs.noise = None if table is None else Noise.from_cum_table(table, words)

    def make_cum_table(self, domain: int = 2**31 - 1) -> None:
        """Draw negatives by the words' counts as they now are."""
        alignment.indexes_of(self.wv, [])
        if len(counts := self._view().vocabulary.counts):
            self._own.outputs.noise = Noise(noise_shares(counts, self.ns_exponent))

    def _noise(self) -> Noise:
        outputs = self._own.outputs
        if outputs.noise is None and self.negative:
            self.make_cum_table()  # as gensim does on loading, which a subclass may count on
        if outputs.noise is None:
            Model.make_cum_table(self)
        assert outputs.noise is not None
        return outputs.noise

    # The state

    def to_state(self) -> ModelState:
        """The whole model as plain data, which shares its arrays."""
        state, found = self._aligned(), self._attributes()
        sealed = self._own.sealed
        attributes = {place: sealed.get(place, {}) | found[place] for place in found}
        return dataclasses.replace(state, attributes=attributes)

    @classmethod
    def from_state(cls: type[Self], state: ModelState) -> Self:
        """The model that `state` describes, which shares its arrays."""
        # Word2vec is FastText without n-grams, so `FastText` takes both.
        if state.kind != cls._KIND and (state.kind, cls._KIND) != ("Word2Vec", "FastText"):
            raise ValueError(f"the model is a {state.kind}, not a {cls._KIND}; use {state.kind}")
        model = cls.__new__(cls)
        model._start_empty(state.settings)
        model._take(state)
        return model

    def _start_empty(self, settings: Settings) -> None:
        self._set_own(_Private(settings), History(min_alpha_yet_reached=settings.alpha))
        if self._KIND == "FastText" or settings.bucket:
            self.wv = SubwordVectors(NgramTable.of(settings))
        else:  # as in gensim, a subclass may have set its own
            self.wv = self.__dict__.get("wv", KeyedVectors(settings.vector_size))
            tables.set_locks(self.wv, Locks.none())
        if settings.tokenizer is not None:
            self.wv.tokenizer = settings.tokenizer
        self.raw_vocab: dict[Word, int] = {}
        self.__dict__["load"] = call_on_class_only  # it would seem to load into this model

    def _attributes(self) -> Attributes:
        own = states.users_attributes(self, conversion.OF_MODELS | {"_own"})
        if isinstance(own.get("raw_vocab"), defaultdict):  # which would be saved as a pickle
            own["raw_vocab"] = dict(self.raw_vocab)
        return {"model": own, **states.attributes_of(self.wv, "wv")}

    def _documents(self) -> DocumentRows | None:
        return None

    def _take(self, state: ModelState) -> None:
        """Become that model. `wv` stays the same object."""
        opened, sealed = split_sealed(state.attributes)
        states.fill_words(self.wv, dataclasses.replace(state, attributes=opened))
        self.__dict__.update(opened.get("model", {}))
        outputs = Outputs(alignment.row_words(self.wv))
        self._set_own(_Private(state.settings, outputs=outputs, sealed=sealed), state.history)
        self._set_outputs(state.outputs)
        self._follow_words()

    def _set_outputs(self, outputs: OutputRows) -> None:
        self._own.outputs.set_rows(self.__dict__, outputs, self._settings)

    def _aligned(self) -> ModelState:
        alignment.align(self.wv)
        return self._view()

    def _view(self) -> ModelState:
        """It costs no more in a large model. `wv` must be aligned, if only for the words in use."""
        self._follow_words()
        own, outputs = self._own, self._own.outputs.rows(self.__dict__)
        history = History(*(getattr(self, name) for name in HISTORY))
        rest = {"outputs": outputs, "history": history, "documents": self._documents()}
        state = states.state_of(self.wv, own.outputs.words, self._KIND, self._settings, **rest)
        self._set_settings(state.settings)
        return state

    def _follow_words(self) -> Tree | None:
        own, words = self._own, alignment.row_words(self.wv)
        alignment.follow(self.wv, self, Model._follow_words)
        if own.sealed.get("wv.expandos") and words != own.outputs.words:
            own.sealed = own.sealed | {"wv.expandos": {}}  # unopened, they cannot follow
        own.outputs.follow(self.__dict__, words, own.settings, self._KIND)
        return own.outputs.tree

    # The vocabulary

    def read_corpus(
        self, corpus_iterable: Corpus = None, corpus_file: TextSource | None = None
    ) -> EncodedCorpus:
        """Read a corpus once, into a form that `build_vocab` and `train` take again and again."""
        with listening(self.progress) as listener:
            return self._read(
                corpus_iterable, corpus_file, lambda n: listener(Progress("reading", n))
            )

    def build_vocab(
        self,
        corpus_iterable: Corpus = None,
        corpus_file: TextSource | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        *,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> None:
        """Choose the words and start the weights or, with `update`, add to what was learned."""
        settings = self._settings.given(min_count=min_count, sample=sample)
        if not dry_run and not self._overrides(*_VOCABULARY_STEPS):
            self._build_vocab(
                corpus_iterable, corpus_file, settings, update, trim_rule, keep_raw_vocab
            )
            return
        given = {"min_count": min_count, "sample": sample, "dry_run": dry_run or None}
        options: dict[str, Any] = {
            name: value for name, value in given.items() if value is not None
        }
        words, sentences = self.scan_vocab(
            corpus_iterable=corpus_iterable,
            corpus_file=corpus_file,
            progress_per=progress_per,
            trim_rule=trim_rule,
        )
        self.prepare_vocab(
            update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule, **options
        )
        if not dry_run:
            self.corpus_total_words, self.corpus_count = words, sentences
            self.prepare_weights(update=update)

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Word, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from each word's count."""
        self._check_update(update)
        seen = TokenCounts.of_counts(word_freq)
        if self._overrides(*_VOCABULARY_STEPS):
            self.raw_vocab, self._own.scanned = dict(word_freq), None
            self.prepare_vocab(update=update, keep_raw_vocab=keep_raw_vocab, trim_rule=trim_rule)
            self.prepare_weights(update=update)
        else:
            self._adopt(seen, self._settings, update, trim_rule, keep_raw_vocab)
        self.corpus_count = corpus_count or 0

    def scan_vocab(
        self,
        corpus_iterable: Corpus = None,
        corpus_file: TextSource | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """`build_vocab`'s first step: count into `raw_vocab`. Returns the words and sentences."""
        corpus, seen = self._count(corpus_iterable, corpus_file, trim_rule)
        self._own.scanned = corpus
        self.raw_vocab = defaultdict(int, zip(seen.words, seen.counts.tolist(), strict=True))
        return corpus.total_words, corpus.sentences

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Its second step: choose the words from `raw_vocab`, or with `dry_run` only report."""
        settings = self._settings.given(min_count=min_count, sample=sample)
        seen, scanned = TokenCounts.of_counts(self.raw_vocab), self._own.scanned
        report = seen.report(settings, trim_rule)
        logger.info("the vocabulary's plan: %s", report)
        self.effective_min_count = seen.min_count(settings)
        if not dry_run:
            self._check_update(update)
            self._adopt(seen, settings, update, trim_rule, keep_raw_vocab)
            if scanned is not None:
                self._note_corpus(scanned)
            if self.hs and self._overrides("create_binary_tree"):
                self.create_binary_tree()
            if self.negative and self._overrides("make_cum_table"):
                self.make_cum_table()
        return report

    def prepare_weights(self, update: bool = False) -> None:
        (self.update_weights if update else self.init_weights)()

    def init_weights(self) -> None:
        """Start the output weights afresh. As in gensim, words that have vectors keep them."""
        tree = self._aligned().outputs.tree
        self._set_outputs(OutputRows())
        fresh = start.with_every_loss(self._view())
        self._set_outputs(fresh._replace(tree=tree or fresh.tree))

    def update_weights(self) -> None:
        """Give rows to the words that have none. Any other use of the model does so too."""
        self._check_update(True)
        self._set_outputs(start.with_every_loss(self._aligned()))

    def create_binary_tree(self) -> None:
        """Build hierarchical softmax's tree from the words' counts as they now are."""
        state = self._aligned()
        self._own.outputs.tree = Tree.build(state.vocabulary.counts)

    def add_null_word(self) -> None:
        if NULL_WORD not in self.wv.key_to_index:
            self.wv.index_to_key.append(NULL_WORD)
            self._aligned()
            self.wv.set_vecattr(NULL_WORD, "count", 1)

    def reset_from(self, other_model: Any) -> None:
        """Take another model's words, with new weights."""
        alignment.align(keyed := other_model.wv)
        vocabulary = states.vocabulary_of(keyed, list(keyed.index_to_key), other_model.sample)
        self._take(start.new_model(self._KIND, self._settings, vocabulary))
        if table := getattr(keyed, "phrase_table", None):
            self.wv.phrase_table = table
        self.corpus_count = other_model.corpus_count
        self.corpus_total_words = other_model.corpus_total_words

    def _note_corpus(self, corpus: EncodedCorpus) -> None:
        self.corpus_count, self.corpus_total_words = corpus.sentences, corpus.total_words

    def _check_vocabulary(self, when: str = "first") -> None:
        if not len(self.wv):
            raise RuntimeError(f"the model has no vocabulary: call build_vocab() {when}")

    def _check_update(self, update: bool) -> None:
        if update:
            tables.ngram_table_of(self.wv).check_trainable()
        if update and not len(self.wv):
            raise RuntimeError(
                "update=True needs a vocabulary to add to; build one without it first"
            )

    def _count(
        self, sentences: Corpus, files: Any, trim_rule: TrimRule | None
    ) -> tuple[EncodedCorpus, TokenCounts]:
        limit, seen = self.max_vocab_size, None

        def choose(segments: Iterator[Segment]) -> set[Word]:
            nonlocal seen
            seen = TokenCounts.of_segments(segments, limit, trim_rule)
            return {*seen.words, *self.wv.key_to_index}

        with listening(self.progress) as listener:
            sieve = Sieve(limit, choose) if limit else None
            corpus = self._read(sentences, files, lambda n: listener(Progress("reading", n)), sieve)
        repeatable = is_plain(sentences) if files is None else can_reread(files)
        self._own.unused = (
            None if repeatable else (files if sentences is None else sentences, corpus)
        )
        return corpus, seen or TokenCounts.of_corpus(corpus, limit, trim_rule)

    def _read(
        self,
        sentences: Corpus,
        files: Any,
        on_read: Callable[[int], Any],
        sieve: Sieve | None = None,
    ) -> EncodedCorpus:
        if (sentences is None) == (files is None):
            raise TypeError("give one corpus: either an iterable of token lists or corpus_file=")
        if isinstance(sentences, EncodedCorpus):
            return self._joined(sentences)
        if getattr(self.wv, "phrase_table", None):
            sieve = None  # it would drop the words that phrases are made of
        corpus = self._joined(self._encode(sentences, files, on_read, sieve))
        logger.info("read %d words in %d sentences", corpus.total_words, corpus.sentences)
        return corpus

    def _joined(self, corpus: EncodedCorpus) -> EncodedCorpus:
        """With the model's phrases, which the first corpus that it reads decides."""
        table = getattr(self.wv, "phrase_table", None)
        if not table or not corpus.total_words or corpus.joined_by == table:
            return corpus
        if table["phrases"] is None:
            table = self.wv.phrase_table = find_phrases(corpus, self.min_count)
        return join_corpus(corpus, table)

    def _encode(self, sentences: Any, files: Any, *reading: Any) -> EncodedCorpus:
        if sentences is None:
            return encode_files(files, self.encoding, self._settings.tokenizer, *reading)
        return encode_sentences(sentences, self._settings.tokenizer, *reading)

    def _build_vocab(
        self,
        sentences: Corpus,
        files: TextSource | None,
        settings: Settings,
        update: bool,
        trim_rule: TrimRule | None,
        keep_raw_vocab: bool,
    ) -> EncodedCorpus:
        self._check_update(update)
        corpus, seen = self._count(sentences, files, trim_rule)
        if not update and (corpus.from_file or self._settings.tokenizer):
            check_segmented(corpus)
        self._adopt(seen, settings, update, trim_rule, keep_raw_vocab)
        self._note_corpus(corpus)
        self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))
        return corpus

    def _adopt(
        self,
        seen: TokenCounts,
        settings: Settings,
        update: bool,
        trim_rule: TrimRule | None,
        keep_raw_vocab: bool,
    ) -> None:
        if update:
            old = self._aligned().vocabulary
            vocabulary = old.updated(seen, settings, trim_rule)
            if len(vocabulary) > len(old):
                sources = np.r_[: len(old), np.full(len(vocabulary) - len(old), -1)]
                alignment.rearrange(self.wv, vocabulary.words, sources, settings.seed)
            states.set_vocabulary(self.wv, vocabulary)
            alignment.rows_changed(self.wv)
            self._set_outputs(start.with_every_loss(self._aligned()))
        else:
            vocabulary = Vocabulary.choose(seen, settings, trim_rule)
            # Locks go by index, so they do not outlive the words that they were set for.
            locks = Locks.none() if len(self.wv) else tables.locks_of(self.wv)
            state = start.new_model(self._KIND, settings, vocabulary)
            unused = self._own.unused
            self._take(dataclasses.replace(state, locks=locks, attributes=self._own.sealed))
            self._own.unused = unused
        self._own.outputs.noise = Noise(noise_shares(vocabulary.counts, settings.ns_exponent))
        self.effective_min_count, self._own.scanned = seen.min_count(settings), None
        counts = seen.counts.tolist() if keep_raw_vocab else []
        self.raw_vocab = dict(zip(seen.words, counts, strict=False))
        logger.info("%d words, of %d distinct tokens", len(vocabulary), len(seen.words))

    # Training

    def train(
        self,
        corpus_iterable: Corpus = None,
        corpus_file: TextSource | None = None,
        total_examples: int | None = None,
        total_words: int | None = None,
        epochs: int | None = None,
        start_alpha: float | None = None,
        end_alpha: float | None = None,
        word_count: int = 0,
        queue_factor: int = 2,
        report_delay: float = 1.0,
        compute_loss: bool = False,
        callbacks: Iterable[Any] = (),
        *,
        checkpoint: PathLike | Checkpoint | None = None,
    ) -> tuple[int, int]:
        """Train on a corpus. Returns the words trained on and the words read.

        As in gensim, `epochs` and the learning rates become the model's, and the rate falls as if
        the corpus had `total_examples` sentences or `total_words` words. Each may be left out.
        `checkpoint` is a file that is written now and then, and resumed from if it exists.
        """
        settings = self._settings.given(epochs=epochs, alpha=start_alpha, min_alpha=end_alpha)
        callbacks = checked_callbacks(callbacks)
        sentences = whole_number("total_examples", total_examples or 0, 0)
        words = whole_number("total_words", total_words or 0, 0)
        self._check_vocabulary("before train()")
        tables.ngram_table_of(self.wv).check_trainable()
        store = Checkpoint(checkpoint) if isinstance(checkpoint, str | os.PathLike) else checkpoint
        settings.check_trainable(self._uses_windows())
        self._set_settings(settings)
        return self._train(
            corpus_iterable, corpus_file, callbacks, store, sentences, words, report_delay
        )

    def _train(
        self, sentences: Corpus, files: TextSource | None, callbacks: Sequence[Any], *options: Any
    ) -> tuple[int, int]:
        source, unused = files if sentences is None else sentences, self._own.unused
        self._own.unused = None
        last = unused[1] if unused and unused[0] is source else None

        def read(on_read: Callable[[int], object]) -> EncodedCorpus:
            """One that turns out to be used up is taken from its last pass."""
            nonlocal last
            if last is not None and files is not None and not can_reread(files):
                return last  # a second reading would miss what the streams held
            limit = self.max_vocab_size
            sieve = Sieve(limit, lambda _: self.wv.key_to_index) if limit else None
            corpus = self._read(sentences, files, on_read, sieve)
            if corpus.total_words or last is None or is_plain(sentences):
                last = corpus
            return last

        with listening(self.progress) as listener:
            steps = self._backend, self._rows_changed, self._take
            changing = can_change(sentences, bool(callbacks))
            kept, words = Run(self, read, changing, *steps, listener, callbacks, *options).train()
        self.add_lifecycle_event("train", msg=f"trained on {kept} words of {words}")
        return kept, words

    def _backend(self, corpus: EncodedCorpus) -> Backend:
        self._settings.check_trainable(self._uses_windows())
        indexes = alignment.indexes_of(self.wv, corpus.words)
        state = start.made_trainable(self._view())
        tables.set_inputs(self.wv, state.inputs)
        alignment.note_order(self.wv)
        self._set_outputs(state.outputs)
        return backend_for(self._job(state, corpus, indexes))

    def _uses_windows(self) -> bool:
        return True

    def _job(self, state: ModelState, corpus: EncodedCorpus, indexes: Ints) -> Job:
        return Job.of(state, corpus, indexes, self._noise())

    def _rows_changed(self) -> None:
        alignment.rows_changed(self.wv)

    def use_pretrained(self, vectors: Any, freeze: bool = False) -> list[Word]:
        """Give each known word its vector in `vectors`, and return the words that got one.

        Call it between `build_vocab` and `train`. `vectors` is a model, `KeyedVectors`, a mapping
        from words to vectors, or a path that `load` opens.
        """
        self._check_vocabulary()
        words, rows = pretrained_rows(vectors, self._aligned().vocabulary.words, self.vector_size)
        alignment.set_vectors(self.wv, words, rows)
        alignment.rows_changed(self.wv)
        if freeze:
            self.freeze(words)
        return words

    def freeze(self, words: Iterable[Word]) -> None:
        """Keep these known words' vectors exactly as they are, however the model is trained.

        Their n-grams stop learning too, in the other words that share them.
        """
        words, state = [words] if isinstance(words, str) else list(words), self._aligned()
        if unknown := [word for word in words if word not in self.wv.key_to_index]:
            raise KeyError(f"only known words can be frozen, and {unknown[0]!r} is not one")
        chosen = {word: self.wv.key_to_index[word] for word in words}
        tables.set_locks(self.wv, state.locks.with_factor(state.inputs, chosen, 0.0))
        alignment.note_order(self.wv)

    def unfreeze(self) -> None:
        """Let every word learn again."""
        tables.set_locks(self.wv, Locks.none())

    # Questions

    def get_latest_training_loss(self) -> float:
        """The total cost of the epochs finished so far in the latest `train()` call."""
        return self.running_training_loss

    def score(
        self,
        sentences: Sentences,
        total_sentences: int = 1_000_000,
        chunksize: int = 100,
        queue_factor: int = 2,
        report_delay: float = 1,
    ) -> Floats:
        """The log-likelihood of each sentence, up to `total_sentences`. It needs `hs=1`."""
        self._check_vocabulary()
        corpus = encode_sentences(
            itertools.islice(sentences, int(total_sentences)),
            self._settings.tokenizer,
            lambda _: None,
        )
        corpus = self._joined(corpus)
        indexes, state = alignment.indexes_of(self.wv, corpus.words), self._view()
        if not self.hs or state.outputs.syn1 is None or state.settings.concatenates:
            raise RuntimeError("score needs a model trained with hs=1, and without dm_concat")
        start.with_every_loss(state)  # it checks the widths, which the kernel trusts
        words = np.concatenate([[-1], indexes])[corpus.tokens]
        ends = np.cumsum(words >= 0)[corpus.tokens == 0]
        return log_likelihoods(state, tables.as_rows(self.wv.vectors), words[words >= 0], ends)

    def predict_output_word(
        self, context_words_list: Sequence[Word], topn: int = 10
    ) -> list[tuple[Word, float]] | None:
        """The likeliest centre words for a context, or None if no word of it has a vector."""
        if isinstance(context_words_list, str):
            raise TypeError("the context must be a list of words, not a string")
        words = [word for word in context_words_list if word in self.wv]
        alignment.indexes_of(self.wv, words)
        self._follow_words()
        settings, rows = self._settings, self.__dict__.get("syn1neg")
        if not settings.negative or rows is None:
            raise RuntimeError("predict_output_word needs a model trained with negative > 0")
        if not words:
            logger.warning("no word of the context has a vector")
            return None
        context = self.wv[words].sum(axis=0) / (len(words) if settings.cbow_mean else 1)
        scores = tables.as_rows(rows) @ context
        best = highest(scores, topn)
        chances = np.exp(np.subtract(scores, scores.max(), out=scores), out=scores)
        found = zip(best.tolist(), (chances[best] / chances.sum()).tolist(), strict=True)
        return [(self._own.outputs.words[i], chance) for i, chance in found]

    def estimate_memory(
        self, vocab_size: int | None = None, report: dict[str, int] | None = None
    ) -> dict[str, int]:
        """Bytes needed to train, under gensim's keys, for this vocabulary or another size."""
        settings, words, report = self._settings, vocab_size or len(self.wv), report or {}
        row = 4 * settings.vector_size
        report["vocab"] = words * (700 if settings.hs else 500)
        report["syn0_vocab" if tables.has_subwords(self.wv) else "vectors"] = words * row
        if settings.bucket:
            # An English word takes about 2.3 rows besides its own, and lists 20 as its parts.
            each = len(tables.ngram_table_of(self.wv).data) / len(self.wv) if len(self.wv) else 2.3
            report["syn0_ngrams"] = min(round(each * words), settings.bucket) * row
            report["buckets_word"] = words * 20 * 12
        if settings.hs:
            report["syn1"] = words * row
        if settings.negative:
            report["syn1neg"] = words * row
        report["total"] = sum(report.values()) - report.get("total", 0)
        return report

    def init_sims(self, replace: bool = False) -> None:
        """gensim's deprecated call, which old pipelines still make."""
        self.wv.init_sims(replace=replace)

    # Files, pickles and stock gensim

    def save(
        self,
        fname_or_handle: BinaryFile,
        separately: Any = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write one file, with all that training needs. `ignore` names attributes to leave out.

        Under `patch_gensim` it writes gensim's files, if those can hold the model.
        """
        self.add_lifecycle_event("saving", fname_or_handle=str(fname_or_handle))
        state, ignored = self.to_state(), set(ignore or ())
        kept = {
            place: {name: value for name, value in named.items() if name not in ignored}
            for place, named in state.attributes.items()
        }
        state = dataclasses.replace(state, attributes=kept)
        if self._saves_as is registry.GENSIM and conversion.fits_gensim(state):
            options = {"separately": separately, "sep_limit": sep_limit or SEPARATE_FROM}
            write_model(state, fname_or_handle, ignore=ignored, **options)
        else:
            native.write_native(state, fname_or_handle)

    def _save_specials(self, *_: Any) -> list[Any]:
        """Inside one of gensim's objects that is being saved, a model is simply pickled."""
        return []

    def _load_specials(self, *_: Any) -> None:
        pass

    @classmethod
    def load(
        cls: type[Self],
        fname: BinaryFile,
        mmap: str | None = None,
        *,
        allow_pickle: bool = False,
        encoding: str = "utf-8",
        unicode_errors: str | None = None,
        limit: int | None = None,
    ) -> Self:
        """Like `gensim_subword.load`, for a file that holds this kind of model."""
        options = Options(mmap, allow_pickle, encoding, unicode_errors, limit=limit)
        subclass = cls.__module__, cls.__qualname__, cls._KIND
        found = registry.read(fname, dataclasses.replace(options, subclass=subclass))
        if isinstance(found, cls):
            return found
        if not isinstance(found, ModelState | Model):
            raise ValueError(f"{fname} holds a {type(found).__name__}; open it with load(path)")
        state = found.to_state() if isinstance(found, Model) else found
        # As in gensim, `Word2Vec.load` also opens the two kinds that inherit from it.
        kinds = {vars(each).get("_KIND"): each for each in cls.__subclasses__()}
        model = kinds.get(state.kind, cls).from_state(state)
        model.add_lifecycle_event("loaded", fname=str(fname))
        return model

    def save_facebook(self, path: BinaryFile, encoding: str | None = None) -> None:
        """Write fastText's .bin, compressed if the name says so."""
        write_facebook(self._aligned(), path, encoding)

    def to_gensim(self) -> Any:
        """A stock gensim model with the same vectors, which can go on training."""
        return conversion.to_gensim(
            dataclasses.replace(self._aligned(), attributes=self._attributes())
        )

    @classmethod
    def from_gensim(cls: type[Self], model: Any) -> Self:
        """A copy of a gensim model, or of its vectors alone, which can go on training."""
        if isinstance(model, Model):
            return cls.from_state(copy.deepcopy(model.to_state()))
        return cls.from_state(conversion.from_gensim(model))

    def __copy__(self: Self) -> Self:
        shallow = object.__new__(type(self))
        own = dataclasses.replace(self._own, outputs=copy.copy(self._own.outputs))
        shallow.__dict__.update(self.__dict__, _own=own)
        return shallow

    def __getstate__(self) -> dict[str, Any]:
        """`wv` is pickled for itself, so that it stays the same object as in a `TextEncoder`.

        Callbacks and listeners belong to one run, and stay behind.
        """
        file = model_pickles.packed(self._aligned(), self._own.sealed)
        rest = {
            name: value
            for name, value in self.__dict__.items()
            if name not in ("_own", "load", *OUTPUT_NAMES, *_SHOWN, *HISTORY)
        }
        rest |= {"callbacks": (), "progress": None}
        noise = self._own.outputs.noise  # it may come from a `cum_table` that was assigned
        return {"file": file, "attributes": rest, "noise": noise and noise.shares}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        if not pickled.keys() & {"file", "_settings"}:  # a stock model, under `patch_gensim`
            object.__setattr__(self, "__class__", conversion.STOCK[self._KIND])
            self.__dict__.update(pickled)
            return
        settings, history, outputs, attributes, sealed = model_pickles.unpacked(pickled)
        self.__dict__.update(attributes)
        for keyed in attributes.get("wv"), attributes.get("dv"):
            if type(keyed) is gensim.models.KeyedVectors:
                keyed.__class__ = KeyedVectors
        rows = max((len(table) for table in outputs[:2] if table is not None), default=0)
        noise = None if pickled.get("noise") is None else Noise(pickled["noise"])
        followed = Outputs(self.wv.index_to_key[:rows], noise=noise)
        self._set_own(_Private(settings, outputs=followed, sealed=sealed), history)
        self._set_outputs(outputs)
        self._aligned()
