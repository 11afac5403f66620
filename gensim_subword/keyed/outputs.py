"""A model's `syn1neg` and `syn1`, which are its plain attributes, kept in step with its words."""

from dataclasses import dataclass, field
from typing import Any

from gensim.models import KeyedVectors

from ..corpus.encoded import Word
from ..settings import Settings
from ..training.start import rearranged
from ..vocabulary.huffman import Tree
from ..vocabulary.sampling import Noise
from ..weights.outputs import OutputRows
from .alignment import moved_ahead, sources_of
from .states import vocabulary_of
from .tables import as_rows

NAMES = "syn1neg", "syn1"


@dataclass
class Outputs:
    """What goes with those arrays. Its methods take the model's attributes, `vars(model)`."""

    words: list[Word] = field(default_factory=list)  # that the rows belong to
    tree: Tree | None = None
    noise: Noise | None = None
    moved: frozenset[str] = frozenset()  # arrays that the program has put in another order itself

    def rows(self, model: dict[str, Any]) -> OutputRows:
        syn1neg, syn1 = (None if model.get(n) is None else as_rows(model[n]) for n in NAMES)
        return OutputRows(syn1neg, syn1, None if syn1 is None else self.tree)

    def set_rows(self, model: dict[str, Any], rows: OutputRows, settings: Settings) -> None:
        """As in gensim, a model lacks the array of a loss that it does not use."""
        self.tree = rows.tree
        for name, table, used in zip(NAMES, rows, (settings.negative, settings.hs), strict=False):
            model[name] = table
            if table is None and not (used and self.words):
                del model[name]

    def note_assignment(self, model: dict[str, Any], name: str, table: Any) -> None:
        if moved_ahead(model["wv"], self.words, model.get(name), table):
            self.moved |= {name}

    def follow(
        self, model: dict[str, Any], words: list[Word], settings: Settings, kind: str
    ) -> None:
        """Move the rows to `words`, which are those of the aligned `wv`."""
        if words is not self.words and words != self.words:
            old, counts = self.rows(model), vocabulary_of(model["wv"], words, 0).counts
            moving: dict[str, Any] = {
                name: table
                for name, table in zip(NAMES, old, strict=False)
                if table is not None and len(table) == len(self.words)
                if name not in self.moved or len(table) != len(words)
            }
            old = OutputRows(**moving, tree=old.tree if "syn1" in moving else None)
            new = rearranged(old, sources_of(self.words, words), counts, settings, kind)
            model.update({name: getattr(new, name) for name in moving})
            self.tree, self.noise = new.tree, None
        self.words, self.moved = words, frozenset()
        if self.tree is None and model.get("syn1") is not None:
            counts = vocabulary_of(model["wv"], words, 0).counts
            self.tree = tree_of(model["wv"], len(words)) or Tree.build(counts)


def tree_of(keyed: KeyedVectors, words: int) -> Tree | None:
    """The tree that gensim has noted for the first words, if it has."""
    if not words or "point" not in keyed.expandos:
        return None
    return Tree.from_paths(*(tuple(keyed.expandos[name][:words]) for name in ("point", "code")))
