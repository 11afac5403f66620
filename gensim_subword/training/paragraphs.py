"""Training documents' vectors along with a model, and inferring them against a finished one."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from ..foundations.arrays import Floats, Ints, aligned_zeros, starts_of
from ..foundations.documents import TaggedCorpus
from ..foundations.encoded import EncodedCorpus
from ..foundations.errors import DivergenceError
from ..foundations.kernels.epoch import STOP
from ..foundations.kernels.paragraphs import (
    FIRST_WORD_SLOT,
    Documents,
    infer_documents,
    train_documents,
)
from ..foundations.kernels.plan import Objective, Plan, new_plan
from ..foundations.kernels.rows import PART
from ..foundations.kernels.workspace import Network, Workspace, new_workspace
from ..foundations.settings import Settings
from . import schedule
from .layout import new_rows
from .network import made_trainable, network_of, text_of
from .state import ModelState
from .threads import run_on_threads
from .trainer import Trainer, Worker

_TOKENS_A_THREAD = 500  # With fewer to do, starting a thread costs more than it saves.
# A tag takes longer steps than a word, for it is met far less often. In DM it is also just one of
# some seven inputs, and learns little at gensim's rate.
_DBOW_TAG_RATE, _DM_TAG_RATE = 2, 8


class DocumentTrainer(Trainer):
    """Trains `vectors` in place; `rows` gives the row of each of the corpus's tags."""

    def __init__(
        self, state: ModelState, corpus: TaggedCorpus, vectors: Floats, rows: Ints, words: bool
    ) -> None:
        super().__init__(state, corpus)
        self.objective = _with_fresh_negatives(self.objective)
        self._documents = Documents(
            vectors, corpus.ends(), corpus.tag_starts, _as_parts(rows, self.settings)
        )
        self._uses = self.schedule.max_uses if words else None

    def new_worker(self, thread: int) -> Worker:
        plan = self.new_plan()
        work = _new_workspace(plan, self.network)
        shared = self.network, self.objective, self.text, self._documents
        return lambda epoch, last_turn, control, tally: train_documents(
            *shared,
            epoch,
            last_turn,
            _window(self.settings),
            self._uses,
            plan,
            work,
            control,
            tally,
        )


class Inference:
    """Fits vectors to new documents. It shares the state's weights, and only reads them."""

    def __init__(self, state: ModelState) -> None:
        state = made_trainable(state)
        self.settings = state.settings
        self._network = network_of(state)
        objective = state.outputs.objective(state.vocabulary.counts, state.settings)
        self._objective = _with_fresh_negatives(objective)
        words = state.vocabulary  # A corpus in which token t is word t - 1.
        every_word = EncodedCorpus(
            np.zeros(0, np.uint32), words.words, words.counts, 0, 0, False, None
        )
        self._text = text_of(every_word, words, state.settings)
        self._key = np.random.SeedSequence(state.settings.seed).generate_state(1, np.uint64)[0]

    def run(self, documents: Sequence[Sequence[int]], settings: Settings) -> Floats:
        """A vector for each list of word indexes, with the epochs, steps and threads asked for."""
        lengths = np.array([len(words) + 1 for words in documents], np.int64)
        ended = chain.from_iterable((*words, -1) for words in documents)
        tokens = (np.fromiter(ended, np.int64, lengths.sum()) + 1).astype(np.uint32)
        text = self._text._replace(tokens=tokens)
        vectors, places = (
            new_rows(len(documents), settings.vector_size),
            np.arange(len(lengths) + 1),
        )
        batch = Documents(
            vectors, starts_of(lengths)[1:] - 1, places, _as_parts(places[:-1], settings)
        )
        alphas = np.linspace(settings.alpha, settings.min_alpha, settings.epochs)
        longest = int(lengths.max(initial=1))
        # The limit ignores the batch, so that a long document is always cut in the same places.
        block_length = min(schedule.affordable_length(settings, settings.window), longest)
        control = np.zeros(STOP + 1, np.int64)

        def work() -> None:
            plan = new_plan(self._objective, block_length, longest)
            infer_documents(
                self._network, self._objective, text, batch, self._key, block_length, alphas,
                _window(settings), plan, _new_workspace(plan, self._network), control,
            )  # fmt: skip

        threads = min(settings.threads, len(documents), len(tokens) // _TOKENS_A_THREAD)
        if threads:
            run_on_threads([work] * threads, control)
        else:
            work()
        if not np.isfinite(vectors).all():
            raise DivergenceError(f"inference diverged with alpha={settings.alpha:g}; lower it")
        return np.ascontiguousarray(vectors[:, : settings.vector_size])


def _window(settings: Settings) -> int | None:
    return None if settings.sg else settings.window


def _with_fresh_negatives(objective: Objective) -> Objective:
    # One tag meets every centre's negatives, so using a set again would only add to its noise.
    return objective._replace(noise_uses=1)


def _as_parts(rows: Ints, settings: Settings) -> np.ndarray:
    parts = np.ones(len(rows), PART)
    parts["row"], parts["rate"] = rows, _DBOW_TAG_RATE if settings.sg else _DM_TAG_RATE
    return parts


def _new_workspace(plan: Plan, network: Network) -> Workspace:
    width = network.inputs.shape[1]
    work = new_workspace(plan, len(network.words), width)
    # DM's ring of slots is a power of two, and so up to twice as long as a plan.
    return work._replace(held=aligned_zeros(FIRST_WORD_SLOT + 4 * len(plan.words), width))
