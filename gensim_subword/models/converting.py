"""`convert`: writing a model in any format, smaller on the way, and measuring what that cost."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import Word
from ..files import PathLike, check_writable, local_path
from ..formats import fitting, floret, native
from ..formats.quantised import is_quantised
from ..formats.registry import FLORET, OURS, Format, format_named
from ..keyed.conversion import from_gensim
from ..settings import whole_number
from ..shrinking.budget import in_bytes
from ..shrinking.dense import fitted_table, with_table
from ..shrinking.examples import misspellings
from ..shrinking.projection import projected
from ..shrinking.solver import Listener, unheard
from ..weights.exporting import known_rows
from ..weights.state import ModelState
from .loading import load_model
from .model import Model

_SAMPLE = 20_000  # words on which each error is measured
_LARGE_TABLE = 100e6  # bytes


@dataclass(frozen=True)
class Cost:
    """How far some words' vectors have moved. The cosines are None if no word has a vector left."""

    relative_error: float
    cosine: float | None
    lowest_cosine: float | None
    without_vector: float  # the share that had one, and now has none

    def __str__(self) -> str:
        if not self.relative_error:
            return "unchanged"
        parts = [f"relative error {self.relative_error:.3%}"]
        if self.cosine is not None:
            parts += [f"cosine to the original {self.cosine:.4f} (lowest {self.lowest_cosine:.4f})"]
        if self.without_vector:
            parts += [f"{self.without_vector:.1%} with no vector"]
        return ", ".join(parts)


@dataclass
class Conversion:
    """What `convert` wrote. A cost is None where nothing was shrunk, or there are no such words."""

    format: str
    files: list[Path]  # the target, and any parts that gensim keeps beside it
    words: int
    kept: Cost | None = None
    dropped: Cost | None = None
    unseen: Cost | None = None  # made-up misspellings, other than those that were fitted
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.files)

    def __str__(self) -> str:
        costs = {
            "Words kept": self.kept,
            "Words dropped, now made from pieces": self.dropped,
            "Unseen misspellings": self.unseen,
        }
        return "\n".join([f"{name}: {cost}" for name, cost in costs.items() if cost] + self.notes)


def convert(
    model: Any,
    target: PathLike,
    *,
    to: str | None = None,
    size: int | str | None = None,
    keep: int | None = None,
    bucket: int | None = None,
    vector_size: int | None = None,
    float16: bool = False,
    progress: Listener | None = None,
) -> Conversion:
    """Write a model, its vectors, or the model in a file, as `gensim-subword convert` does.

    to: the format's name. Left out, the target's ending chooses.
    size: the most that may be written, in bytes or as text such as "30MB".
    keep: the number of words, of which the commonest are kept.
    bucket: the number of rows in a table of n-grams that is fitted anew.
    vector_size: fewer dimensions, by principal components.
    progress: called with the name of a step, and the share of it that is done.
    """
    chosen, listener = format_named(Path(target), to), progress or unheard
    limit = None if size is None else in_bytes(size)
    keep, bucket, vector_size = (
        None if value is None else whole_number(name, value, 1, 2**31 - 1)
        for name, value in (("keep", keep), ("bucket", bucket), ("vector_size", vector_size))
    )
    check_writable(target)
    original = state = _state_of(model)
    _check(state, chosen, limit, keep, bucket, vector_size, float16)
    axes, stale = None, files_of(target)
    if vector_size and vector_size < state.settings.vector_size:
        state, axes = projected(state, vector_size, listener)

    written: ModelState | floret.FloretTable
    if chosen is FLORET:
        written = floret.fitted(state, floret.rows_within(state, limit, bucket), listener)
        floret.write_table(written, target, limit)
    elif chosen is OURS:
        if bucket and bucket != state.settings.bucket:
            state = with_table(
                state, fitted_table(state, bucket, keep or len(state.vocabulary), listener)
            )
        written, float16 = fitting.for_ours(state, limit, keep, float16, listener)
        if float16:
            native.write_halved(written, target)
            written = load_model(target, False).to_state()  # so that its rounding is measured
        else:
            chosen.write(written, target)
    else:
        written = fitting.for_others(state, chosen, limit, keep, bucket, listener)
        chosen.write(written, target)

    now = files_of(target)
    files = [path for path in now if now[path] != stale.get(path) or path == local_path(target)]
    words = len((written if isinstance(written, ModelState) else state).vocabulary)
    result = Conversion(chosen.name, files, words)
    if limit or keep or bucket or vector_size or float16 or chosen is FLORET:
        listener("measuring the cost", 0)
        _measure(result, original, written, axes, chosen)
    result.notes += _notes(original, written, chosen, float16)
    if len(files) > 1:
        result.notes.append(f"Keep these with it: {', '.join(path.name for path in files[1:])}")
    if unused := [path.name for path in now if path not in files]:
        result.notes.append(f"It does not use these, which were there before: {', '.join(unused)}")
    return result


def files_of(target: PathLike) -> dict[Path, tuple[int, int]]:
    """A model's file and gensim's parts beside it, each with what changes when it is written."""
    path = local_path(target)
    found = [path, *sorted(path.parent.glob(f"{glob.escape(path.name)}.*.np[yz]"))]
    return {each: (each.stat().st_ino, each.stat().st_mtime_ns) for each in found if each.exists()}


def _state_of(model: Any) -> ModelState:
    model = load_model(model, False) if isinstance(model, str | os.PathLike) else model
    return model.to_state() if isinstance(model, Model) else from_gensim(model, shared=True)


def _check(
    state: ModelState,
    chosen: Format,
    size: int | None,
    keep: int | None,
    bucket: int | None,
    vector_size: int | None,
    float16: bool,
) -> None:
    shrinks, width = size or keep or bucket or vector_size, state.settings.vector_size
    if float16 and chosen is not OURS:
        raise ValueError(f"--float16 needs our own format, and this is {chosen.name}")
    if shrinks and state.documents is not None:
        raise ValueError("only word models can be shrunk, and this is a Doc2Vec; try --float16")
    if shrinks and not len(state.vocabulary):
        raise ValueError("the model has no words to keep; train it first")
    if bucket and not (state.settings.bucket and chosen.ngrams):
        holder = f"{chosen.name} holds" if state.settings.bucket else "the model has"
        raise ValueError(f"--bucket sizes the table of n-grams, and {holder} none")
    if keep and chosen is FLORET:
        raise ValueError("a floret table lists no words, so --keep does nothing; use --bucket")
    if vector_size and vector_size > width:
        raise ValueError(f"--vector-size can only lower the model's {width}; got {vector_size}")


def _measure(
    result: Conversion,
    original: ModelState,
    written: ModelState | floret.FloretTable,
    axes: Floats | None,
    chosen: Format,
) -> None:
    def cost(words: Sequence[Word]) -> Cost | None:
        if not words:
            return None
        sample = list(words[:: -(-len(words) // _SAMPLE)])
        new = _vectors(written, sample)
        return _cost(_vectors(original, sample), new if axes is None else new @ axes)

    words = original.vocabulary.words
    kept = set(written.vocabulary.words if isinstance(written, ModelState) else words)
    result.kept = cost([word for word in words if word in kept])
    dropped = [word for word in words if word not in kept]
    if original.settings.bucket and chosen.holds_ngrams(original):
        result.dropped, known = cost(dropped), set(words)
        slips = misspellings(original.vocabulary, _SAMPLE, seed=1)
        result.unseen = cost([word for word in slips if word not in known])
    elif dropped:
        result.notes.append(f"Words dropped: {len(dropped):,}, which now have no vector")


def _vectors(model: ModelState | floret.FloretTable, words: list[Word]) -> Floats:
    """The words are all known, or all unseen."""
    if not isinstance(model, ModelState):
        return model.vectors(list(map(str, words)))
    places = {word: i for i, word in enumerate(model.vocabulary.words)}
    if words[0] in places:
        return known_rows(model)[np.array([places[word] for word in words])]
    return model.inputs.compose(words)


def _cost(old: Floats, new: Floats) -> Cost:
    old, new = old.astype(np.float64), new.astype(np.float64)
    before, after = np.linalg.norm(old, axis=1), np.linalg.norm(new, axis=1)
    usable = (before > 0) & (after > 0)
    cosines = (old * new).sum(axis=1)[usable] / (before * after)[usable]
    error = float(np.linalg.norm(new - old) / (np.linalg.norm(old) or 1))
    return Cost(
        error if error > 1e-5 else 0.0,  # less is float32's rounding
        float(cosines.mean()) if len(cosines) else None,
        float(cosines.min()) if len(cosines) else None,
        float(np.mean((before > 0) & ~usable)),
    )


def _notes(
    original: ModelState, written: ModelState | floret.FloretTable, chosen: Format, halved: bool
) -> list[str]:
    old, notes = original.settings, []
    if not isinstance(written, ModelState):
        notes.append(
            f"The table has {len(written.rows):,} rows, for n-grams of {written.min_n} to "
            f"{written.max_n} characters. In spaCy it takes {written.rows.nbytes / 1e6:,.1f} MB."
        )
    elif not chosen.holds_ngrams(original):
        if old.bucket:
            notes.append("This format holds no pieces, so unseen words will have no vector.")
    elif chosen is OURS and is_quantised(written.inputs):
        table = written.inputs.table
        notes.append(
            f"The rows of the words and of {len(table.index):,} buckets are quantised. "
            "This model cannot go on training, so keep the original."
            if table.index is not None
            else "The vectors are quantised. Training would start its output weights anew."
        )
    elif (new := written.settings).bucket != old.bucket:
        notes.append(
            f"The table was fitted anew: {new.bucket:,} buckets, for n-grams of {new.min_n} to "
            f"{new.max_n} characters."
        )
    elif chosen is not OURS and (size := 4 * new.bucket * new.vector_size) > _LARGE_TABLE:
        notes.append(f"The buckets take {size / 1e6:,.0f} MB. --size 30MB fits a smaller table.")
    if halved:
        notes.append("The weights are stored as float16.")
    if original.documents is not None and not chosen.documents:
        notes.append("This format holds only words, so the documents' vectors were left out.")
    return notes
