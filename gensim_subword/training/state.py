"""Everything that a model is, as plain data: what is saved, converted and pickled."""

from dataclasses import dataclass, field

from ..foundations.arrays import Floats
from ..foundations.settings import Settings
from .inputs import InputTable
from .outputs import OutputTable
from .vocabulary import Vocabulary


@dataclass
class History:
    """What a model has seen. The names are gensim's, where it has one."""

    corpus_count: int = 0
    corpus_total_words: int = 0
    effective_min_count: int = 0
    train_count: int = 0
    total_train_time: float = 0.0
    running_training_loss: float = 0.0
    min_alpha_yet_reached: float = 0.0
    epoch_losses: list[float] = field(default_factory=list)  # its length keys the random draws


@dataclass(frozen=True)
class Locks:
    """gensim's `lockf` arrays: factors on each row's updates, repeated if they are short."""

    words: Floats
    buckets: Floats


@dataclass(frozen=True)
class ModelState:
    """The arrays are the model's own, not copies."""

    kind: str  # the name of the model's class
    settings: Settings
    vocabulary: Vocabulary
    inputs: InputTable
    outputs: OutputTable
    history: History
    locks: Locks | None = None
    vectors: Floats | None = None  # known words, composed; left out, they are composed on demand

    def __post_init__(self) -> None:
        words, size = len(self.vocabulary), self.settings.vector_size
        if (
            not words == len(self.vocabulary.counts) == len(self.vocabulary.keep)
            or not self.outputs.words <= self.inputs.words == words
            or not self.inputs.vector_size == self.outputs.vector_size == size
            or (self.vectors is not None and self.vectors.shape != (words, size))
        ):
            raise ValueError("the model's words, weights and settings do not fit one another")
