"""What changes for a user when one model takes another's place."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors
from gensim_subword_validation.reports.document import Document

from ..files import PathLike
from .geometry import Geometry, Neighbours, Scale, Threshold
from .question_sets import QuestionSet, read_set, shipped_sets
from .rotation import vectors_of
from .scoring import Scorer
from .wording import Presented, comparison_document

_THRESHOLDS = 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99
_EXAMPLES, _DRIFTED = 6, 10
_EQUAL_QUALITY = 1.5  # points; gensim's own runs differ by about one
# A shipped set is in English, and says little about a model that can answer less of it.
_LEAST_ANSWERED = 0.2


@dataclass(frozen=True)
class Scores:
    """Out of 100, or None where a model cannot be scored."""

    name: str
    kind: str
    questions: int
    old: float | None
    new: float | None
    old_again: float | None = None  # the old trainer, at another seed

    @property
    def margin(self) -> float:
        """A smaller gap is chance. With few questions it is two standard errors of a percentage."""
        return max(_EQUAL_QUALITY, 100 / math.sqrt(self.questions or 1))

    @property
    def change(self) -> str:
        """One of higher, lower, level and not scored."""
        if self.old is None or self.new is None:
            return "not scored"
        olds = self.old, self.old if self.old_again is None else self.old_again
        if self.new < min(olds) - self.margin:
            return "lower"
        return "higher" if self.new > max(olds) + self.margin else "level"


@dataclass(frozen=True)
class Side:
    name: str
    words: int
    vector_size: int
    scale: Scale


@dataclass(frozen=True, repr=False)
class Comparison(Presented):
    old: Side
    new: Side
    gained: list[Any]  # commonest first
    lost: list[Any]
    scores: list[Scores]
    overlap: float  # the percentage of its nearest neighbours that a common word keeps
    thresholds: list[Threshold]
    examples: list[Neighbours]
    drifted: list[Neighbours]
    geometry: Geometry

    @classmethod
    def of(
        cls,
        old: KeyedVectors,
        new: KeyedVectors,
        names: Sequence[str],
        scores: list[Scores],
        thresholds: Iterable[float] = (),
    ) -> "Comparison":
        geometry = Geometry(old, new)
        found = map(geometry.threshold, sorted({*_THRESHOLDS, *thresholds}))
        return cls(
            old=Side(names[0], len(old), old.vector_size, geometry.old_scale),
            new=Side(names[1], len(new), new.vector_size, geometry.new_scale),
            gained=[word for word in new.index_to_key if word not in old.key_to_index],
            lost=[word for word in old.index_to_key if word not in new.key_to_index],
            scores=scores,
            overlap=geometry.overlap,
            thresholds=[each for each in found if each],
            examples=geometry.examples(_EXAMPLES),
            drifted=geometry.drifted(_DRIFTED),
            geometry=geometry,
        )

    def threshold(self, old: float) -> float:
        """The cosine that as many pairs of words reach in the new model as this one did."""
        if (found := self.geometry.threshold(old)) is None:
            raise ValueError(
                f"the threshold {old} cannot be carried over: in the old model, almost no pair "
                "of common words lies on one side of it"
            )
        return found.new

    def document(self) -> Document:
        return comparison_document(self)

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "old": asdict(self.old),
            "new": asdict(self.new),
            "scores": [{**asdict(each), "change": each.change} for each in self.scores],
            "overlap": self.overlap,
            "thresholds": [asdict(each) for each in self.thresholds],
            "examples": [asdict(each) for each in self.examples],
            "drifted": [asdict(each) for each in self.drifted],
            "gained": self.gained,
            "lost": self.lost,
        }


def compare(
    old: Any,
    new: Any,
    sets: Iterable[PathLike | QuestionSet] = (),
    thresholds: Iterable[float] = (),
    *,
    names: Sequence[str] | None = None,
    allow_pickle: bool = False,
) -> Comparison:
    """Compare two models, two `KeyedVectors`, or the files that hold them.

    sets: files that `evaluate` reads. With none, gensim's English sets are used if they apply.
    thresholds: cosines to carry over from the old model, besides the usual ones.
    """
    questions = question_sets(sets)
    both = vectors_of(old, allow_pickle), vectors_of(new, allow_pickle)
    scorers = [Scorer(wv) for wv in both]
    scores = [_score(each, scorers, bool(questions)) for each in questions or shipped_sets()]
    names = names or [_name(old, "the old model"), _name(new, "the new model")]
    return Comparison.of(*both, names, [each for each in scores if each], thresholds)


def question_sets(sets: Iterable[PathLike | QuestionSet]) -> list[QuestionSet]:
    listed = [sets] if isinstance(sets, str | os.PathLike) else sets
    return [each if isinstance(each, QuestionSet) else read_set(each) for each in listed]


def _score(questions: QuestionSet, scorers: list[Scorer], asked: bool) -> Scores | None:
    old, new = (scorer.answerable(questions) for scorer in scorers)
    both = [first and second for first, second in zip(old, new, strict=True)]
    if not asked and max(sum(old), sum(new)) < _LEAST_ANSWERED * len(both):
        return None
    # Every pair is scored. Other questions count only where they can, so both get the same ones.
    if questions.kind != "similarity":
        questions = replace(questions, words=list(compress(questions.words, both)))
    values = [scorer.score(questions).value if questions.words else None for scorer in scorers]
    return Scores(questions.name, questions.kind, len(questions.words), *values)


def _name(source: Any, otherwise: str) -> str:
    return str(Path(source)) if isinstance(source, str | os.PathLike) else otherwise
