"""The corpora and evaluation sets that are installed with gensim."""

from pathlib import Path

import gensim


def shipped_file(name: str) -> Path:
    return Path(gensim.__file__).parent / "test" / "test_data" / name
