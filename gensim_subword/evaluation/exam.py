"""An experiment's text, written out once for both trainers, and the questions for their models."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gensim.models import KeyedVectors

from ..arrays import Ints
from ..corpus.encoded import EncodedCorpus
from . import unlabelled
from .question_sets import QuestionSet
from .scoring import Score, Scorer

# A stretch of text is kept from training once in so many words, or more in a large corpus.
_STRETCH, _ONCE_IN, _MOST_HELD = 50, 2500, 50_000
_DOCUMENTS = 500


@dataclass(frozen=True)
class Exam:
    held: list[list[str]]  # text that neither trainer sees
    documents: dict[int, list[str]]  # some that both do, by tag
    lines: Ints  # the number that each written line had
    sets: list[QuestionSet]

    def sit(self, model: Any) -> tuple[list[Score], KeyedVectors]:
        """A model's scores, and the vectors that it is for: its documents' or else its words'."""
        wv, scores, has_documents = model.wv, [], hasattr(model, "dv")
        if has_documents:
            scores.append(unlabelled.found_documents(model, self.documents))
        if not has_documents or model.dm or model.dbow_words:
            ranked = sorted(wv.index_to_key, key=lambda w: (-int(wv.get_vecattr(w, "count")), w))
            scores.append(unlabelled.missing_words(wv, ranked, self.held))
            typos = [unlabelled.misspellings(ranked)] if getattr(wv, "bucket", 0) else []
            scores += map(Scorer(wv).score, [*typos, *self.sets])
        source = model.dv if has_documents else wv
        plain = KeyedVectors(source.vector_size)
        keys = [f"line {self.lines[tag]}" for tag in source.index_to_key] if has_documents else None
        plain.add_vectors(keys or source.index_to_key, source.vectors)
        return scores, plain


def write_text(corpus: EncodedCorpus, path: Path, sets: list[QuestionSet]) -> Exam:
    """Write a sentence a line, without blank lines or the held-out stretches."""
    # gensim would cut a listed token at its spaces.
    words = ("_".join(str(word).split()) or "_" for word in corpus.words)
    spaced = np.array(["\n", *(f"{word} " for word in words)], object)
    period = max(_ONCE_IN, len(corpus.tokens) * _STRETCH // _MOST_HELD)
    held: list[list[str]] = []
    written, previous = [], 0  # whether each line was, and the last token
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
        for tokens in corpus.chunks():
            hidden = np.arange(len(tokens)) % period >= period - _STRETCH
            for start in range(period - _STRETCH, len(tokens), period):
                held += map(
                    str.split, "".join(spaced[tokens[start : start + _STRETCH]]).split("\n")
                )
            kept = tokens[~hidden | (tokens == 0)]
            # After a blank line, gensim's `corpus_file` trains each document under another's tag.
            blank = (kept == 0) & (np.append(previous, kept[:-1]) == 0)
            file.write("".join(spaced[kept[~blank]]))
            written.append(~blank[kept == 0])
            previous = kept[-1]
    documents, every = {}, corpus.sentences // _DOCUMENTS + 1
    with path.open(encoding="utf-8") as file:
        for number, line in enumerate(file):
            if number % every == 0 and len(text := line.split()) > 1:
                documents[number] = text[:1000]
    return Exam(held, documents, np.flatnonzero(np.concatenate(written)) + 1, sets)
