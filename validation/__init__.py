"""Checks that an implementation of FastText conforms to gensim."""

from .adapters.drop_in import DropIn
from .corpus import Corpus
from .model_file import validate_file
from .protocol import Model, Replay, Subject, Unsupported
from .reference.bin_file import read_bin
from .report import Report
from .suite import validate
from .trial import Trial
from .weights import Weights

__all__ = [
    "Corpus",
    "DropIn",
    "Model",
    "Replay",
    "Report",
    "Subject",
    "Trial",
    "Unsupported",
    "Weights",
    "read_bin",
    "validate",
    "validate_file",
]
