"""Exams on the generated corpora. Each process draws its own copy of the text."""

from dataclasses import dataclass

import numpy as np

from .generated import TOPICS, Groups, graph_walks, topic_text
from .portrait import Figures, Portrait, length, nearest, scale, score, units
from .protocol import Model
from .weights import Floats, Ints

_DOCUMENTS, _INFERRED, _GRAPH_NEIGHBOURS = 5000, 500, 5
# A probe's few words succeed or fail together, so it counts as this many items.
_ALL_OR_NOTHING = 4
# A document's vector is a new draw at each seed, so its scores are allowed four standard errors.
_DRAWS_AN_ITEM = 4**2


class WordExam:
    @property
    def sentences(self) -> list[list[str]]:
        return topic_text().sentences

    def portray(self, model: Model) -> Portrait:
        text = topic_text()
        topical, rare = model.vectors(text.topical.words), model.vectors(text.rare.words)
        centres = _centres(topical, text.topical.labels)

        def placed(groups: Groups) -> float:
            return _placed(model.vectors(groups.words), groups.labels, centres)

        figures = {
            "topics": score(
                "A word's neighbours are of its topic",
                _purity(topical, text.topical.labels),
                len(topical),
            ),
            # These come in runs, which take one step size and one worker.
            "whole corpus": score(
                "Rare words are learned, wherever they are in the corpus",
                placed(text.rare),
                len(rare) // 5,
            ),
            "window's edge": score(
                "Words learn from the last word in their window",
                placed(text.at_edge),
                _ALL_OR_NOTHING,
            ),
            "past the window": score(
                "Words learn from beyond their window (they should not)",
                placed(text.past_edge),
                _ALL_OR_NOTHING,
                "ceiling",
            ),
            "subsampling": score(
                "Words learn from across stop words, which subsampling drops",
                placed(text.past_stop_words),
                _ALL_OR_NOTHING,
            ),
            **scale(topical, "topical words"),
            "common length": length(model.vectors(text.plain), "words of no topic"),
            "rare length": length(rare, "rare words"),
        }
        return Portrait(figures)


@dataclass(frozen=True)
class DocumentExam(WordExam):
    """Each sentence is a document."""

    with_words: bool

    def portray(self, model: Model) -> Portrait:
        text = topic_text()
        whole = np.flatnonzero(text.topic_of_sentence >= 0)
        chosen = whole[:: len(whole) // _DOCUMENTS]
        vectors, topics = model.document_vectors(chosen.tolist()), text.topic_of_sentence[chosen]
        inferred = model.infer([text.sentences[at] for at in chosen[:_INFERRED]])
        centres = _centres(vectors, topics)
        figures: Figures = {
            "documents": score(
                "A document's vector shows its topic",
                _placed(vectors, topics, centres),
                len(vectors) // _DRAWS_AN_ITEM,
            ),
            "inference": score(
                "An inferred vector shows its topic",
                _placed(inferred, topics[:_INFERRED], centres),
                len(inferred) // _DRAWS_AN_ITEM,
            ),
            **scale(vectors[:_INFERRED], "documents", "documents' "),
        }
        return Portrait(figures | (super().portray(model).figures if self.with_words else {}))


class GraphExam:
    @property
    def sentences(self) -> list[list[str]]:
        return graph_walks()[0]

    def portray(self, model: Model) -> Portrait:
        nodes = graph_walks()[1]
        vectors = model.vectors(nodes.words)
        purity = _purity(vectors, nodes.labels, _GRAPH_NEIGHBOURS)
        label, directions = "A node's five neighbours are of its community", units(vectors)
        return Portrait(
            {"communities": score(label, purity, len(vectors)), **scale(vectors, "nodes")},
            nearest(directions, len(vectors)),
            (directions @ directions.T)[np.triu_indices(len(vectors), 1)],
        )


def _purity(vectors: Floats, labels: Ints, count: int = 10) -> float:
    neighbours = nearest(units(vectors), len(vectors), count)
    return 100 * float((labels[neighbours] == labels[:, None]).mean())


def _centred(vectors: Floats) -> Floats:
    """Without the direction that they all share."""
    return units(vectors) - units(vectors).mean(axis=0)


def _centres(vectors: Floats, topics: Ints) -> Floats:
    centred = _centred(vectors)
    return units(np.array([centred[topics == topic].mean(axis=0) for topic in range(TOPICS)]))


def _placed(vectors: Floats, topics: Ints, centres: Floats) -> float:
    """The percentage that are nearest to the centre of their own topic."""
    return 100 * float(((_centred(vectors) @ centres.T).argmax(axis=1) == topics).mean())
