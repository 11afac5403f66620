"""What version 0.2.4 stored in forms that are no longer written."""

import dataclasses
import hashlib
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..corpus import tokenizers
from ..settings import Settings
from ..vocabulary.huffman import Tree
from ..vocabulary.ngrams import Ngrams
from ..weights.compose import InputRows
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import Attributes, History, ModelState

_OLD_MODULES = tuple(f"gensim_subword.{name}." for name in ("foundations", "boundary", "training"))
_SAME_FIELDS = {each.__name__: each for each in (Settings, History, Ngrams, Tree)}


def attributes_of_0_2_4(fields: dict[str, Any]) -> Attributes:
    """A model file had a field for the comment, and two for what `set_vecattr` had set."""
    attributes = {"model": {"comment": fields["comment"]}} if "comment" in fields else {}
    for place, owner in ("wv", fields), ("dv", fields.get("dv", {})):
        attributes[f"{place}.expandos"] = {
            name: np.fromiter(column["values"], column["dtype"])
            for name, column in owner.get("attributes", {}).items()
        }
    return attributes


def moved_name(module: str, name: str) -> Any:
    """What stands for a name in an old pickle: an object, a public name, or None if it holds."""
    if not module.startswith(_OLD_MODULES):
        return None
    if module.endswith(".tokenizers"):
        return getattr(tokenizers, name)
    return name if name == "SubwordVectors" else _SAME_FIELDS.get(name, SimpleNamespace)


def pickled_vectors(old: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a `SubwordVectors`, which kept all its rows in one padded table."""
    new = {name: old[name] for name in old.keys() - {"table", "_vectors", "_dense", "_piece_index"}}
    rows, size, words = (getattr(old["table"], name) for name in ("data", "vector_size", "words"))
    ngrams, index = old["table"].ngrams, old["table"].index
    index = index - np.array([0, words], np.int32) if index is not None and ngrams.bucket else None
    new["ngram_table"] = NgramTable(rows[words:], size, ngrams, old["table"].composition, index)
    new["vectors_vocab"] = np.array(rows[:words, :size])
    return new if old.get("_vectors") is None else new | {"vectors": old["_vectors"]}


def pickled_model(old: dict[str, Any]) -> tuple[Settings, History, OutputRows, dict[str, Any]]:
    """A model's private parts, and its other attributes."""
    rest = {name: old[name] for name in old.keys() - {"_outputs", "_last_read", "_inference"}}
    table = old["_outputs"]
    rows = np.array(table.data[:, : table.vector_size])
    outputs = OutputRows.from_stacked(rows, table.words, table.sampled, table.tree)
    return rest.pop("_settings"), rest.pop("_history"), outputs, rest


def is_cluster_checkpoint(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as file:
        return "job.npy" in file.namelist()


class ClusterCheckpoint:
    """Bare padded weights, after a number of rounds of a plan that was not stored."""

    def __init__(self, path: Path) -> None:
        with np.load(path) as file:
            self._arrays, job = dict(file), json.loads(file["job"].item())
        self._vocabulary = job["vocabulary"]
        settings = {name: job.get(name, default) for name, default in vars(Settings()).items()}
        self.mark = {name: job[name] for name in ("shards", "corpus")}
        self.mark |= {"settings": settings, "ledger": self._arrays["ledger"].tolist()}

    def state_like(self, fresh: ModelState) -> ModelState | None:
        """`fresh` lays its rows out as that run did, if it has the same words."""
        words, size = fresh.vocabulary.words, fresh.settings.vector_size
        if hashlib.sha256(ascii(words).encode()).hexdigest() != self._vocabulary:
            return None
        self.mark["epoch"], self.mark["start"] = self._place(fresh.history.corpus_total_words or 1)
        own, shared = np.split(self._arrays["inputs"], [len(words)])
        table = dataclasses.replace(fresh.inputs.table, data=shared)
        rows, sampled = np.array(self._arrays["outputs"][:, :size]), fresh.settings.negative > 0
        outputs = OutputRows.from_stacked(rows, len(words), sampled, fresh.outputs.tree)
        return dataclasses.replace(
            fresh, inputs=InputRows(np.array(own[:, :size]), table), outputs=outputs
        )

    def _place(self, words: int) -> tuple[int, float]:
        """That version's plan, with its numbers: the epoch, and the share of it that is done."""
        epochs, shards, _ = self._arrays["ledger"].shape
        average = max(epochs / (40 * max(shards - 1, 1)), 16_000 * shards / words)
        epoch, start = 0, 0.0
        for _ in range(int(self._arrays["rounds"])):
            length = average * 1.6 * ((epoch + start) / epochs) ** (1 - 1 / 1.6)
            length = max(min(length, (epoch + start) / 4), 4_000 * shards / words)
            epoch, start = (epoch, start + length) if start + 1.5 * length < 1 else (epoch + 1, 0.0)
        return epoch, start
