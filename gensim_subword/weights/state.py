"""Everything that a model is, as plain data: what is trained, saved and converted."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..corpus.documents import Tag
from ..settings import Settings
from ..vocabulary.counts import Vocabulary
from .compose import InputRows
from .freezing import Locks
from .outputs import OutputRows

# What users have set, by where: "model", "wv" or "dv", or "wv.expandos" or "dv.expandos".
Attributes = dict[str, dict[str, Any]]


@dataclass
class History:
    """What a model has seen. The names are gensim's, where it has one."""

    corpus_count: int = 0
    corpus_total_words: int | None = 0  # old versions of gensim did not count them
    effective_min_count: int = 0
    train_count: int = 0
    total_train_time: float = 0.0
    running_training_loss: float = 0.0
    min_alpha_yet_reached: float = 0.0
    epoch_losses: list[float] = field(default_factory=list)  # its length keys the random draws


HISTORY = tuple(each.name for each in fields(History))


class DocumentRows(NamedTuple):
    tags: list[Tag]
    vectors: Floats
    locks: Floats
    dbow_words: int


@dataclass(frozen=True)
class ModelState:
    """A view of a model: the arrays are the model's own, and making one copies nothing."""

    kind: str  # the name of the model's class
    settings: Settings
    vocabulary: Vocabulary
    inputs: InputRows
    outputs: OutputRows = OutputRows()
    history: History = field(default_factory=History)
    locks: Locks = field(default_factory=Locks.none)
    vectors: Floats | None = None  # what `wv[word]` gives, where it is not left to be composed
    documents: DocumentRows | None = None
    attributes: Attributes = field(default_factory=dict)

    def __post_init__(self) -> None:
        """Kernels trust these shapes."""
        words, size, outputs = len(self.vocabulary), self.settings.vector_size, self.outputs
        documents = self.documents or DocumentRows([], np.zeros((0, 0)), np.ones(1), 0)
        for name, rows, shape in (
            (
                "wv.vectors_vocab" if self.settings.bucket else "wv.vectors",
                self.inputs.own,
                (words, size),
            ),
            ("wv.vectors", self.vectors, (words, size)),
            ("dv.vectors", documents.vectors, (len(documents.tags),)),
            ("syn1neg", outputs.syn1neg, (words,)),
            ("syn1", outputs.syn1, (words,)),
        ):
            if rows is not None and (rows.ndim != 2 or rows.shape[: len(shape)] != shape):
                raise ValueError(f"{name} must have shape {shape[0], size}; got {rows.shape}")
        if (
            not words == len(self.vocabulary.counts) == len(self.vocabulary.keep)
            or self.inputs.table.vector_size != size
            or (self.settings.concatenates and (self.kind != "Doc2Vec" or self.settings.bucket))
            or (outputs.syn1 is not None and len(outputs.tree or ()) != words)
        ):
            raise ValueError("the model's words, weights and settings do not fit one another")

    def known_vectors(self) -> Floats:
        return (
            self.inputs.compose_known(self.vocabulary.words)
            if self.vectors is None
            else self.vectors
        )
