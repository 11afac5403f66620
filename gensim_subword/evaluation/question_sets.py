"""Reading the files that vectors are scored on: rated pairs, misspellings and analogies."""

import csv
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..files import PathLike, open_text
from .examples import shipped_file

_KINDS = {2: "typos", 3: "similarity", 4: "analogies"}
_LAYOUTS = {
    "typos": "a misspelling and its word",
    "similarity": "two words and a score",
    "analogies": "four words",
}
_SHIPPED = {
    "WordSim-353": "wordsim353.tsv",
    "SimLex-999": "simlex999.txt",
    "Google analogies": "questions-words.txt",
}


@dataclass(frozen=True)
class QuestionSet:
    name: str
    kind: str  # "similarity", "typos" or "analogies"
    words: list[list[str]]  # of each question
    ratings: list[float]  # of each pair, in a similarity set


def shipped_sets() -> list[QuestionSet]:
    """The English sets that come with gensim."""
    return [read_set(shipped_file(file), name=name) for name, file in _SHIPPED.items()]


def read_set(path: PathLike, encoding: str = "utf-8-sig", name: str | None = None) -> QuestionSet:
    """Read a table, whose number of columns says what kind of set it is."""
    rows = _read_rows(path, encoding)
    width = Counter(map(len, rows.values())).most_common(1)[0][0]
    if width not in _KINDS:
        raise ValueError(
            f"{path} has {width} column(s); a line must hold {', or '.join(_LAYOUTS.values())}"
        )
    kind, words, ratings = _KINDS[width], [], []
    for number, row in rows.items():
        rating = _rating(row[-1])
        fits = len(row) == width and all(row)
        if fits and kind != "similarity" and rating is None:
            words.append(row)
        elif fits and kind == "similarity" and rating is not None:
            words.append(row[:2])
            ratings.append(rating)
        elif words or not (len(row) == 1 or (fits and _is_heading(row[-1]))):
            raise ValueError(f"{path}, line {number}: expected {_LAYOUTS[kind]}; got {row!r:.80}")
    if not words:
        raise ValueError(f"{path} has {width} columns, but no line holds {_LAYOUTS[kind]}")
    return QuestionSet(name or Path(path).name, kind, words, ratings)


def _read_rows(path: PathLike, encoding: str) -> dict[int, list[str]]:
    """The cells of each line, by its number. `#` starts a comment and `:` a section."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"there is no file {path}")
    with open_text(path, encoding) as file:
        lines = {n: line for n, line in enumerate(file, 1) if line.strip("\t,; \n")}
    lines = {n: line.strip() for n, line in lines.items() if line.lstrip()[0] not in "#:"}
    if not lines:
        raise ValueError(f"{path} holds no questions")
    if any("\0" in line for line in lines.values()):
        raise ValueError(f"{path} holds NUL characters; name its encoding, such as utf-16")
    for mark in "\t;,":
        if 2 * sum(mark in line for line in lines.values()) > len(lines):
            return {
                n: _cells(line.rstrip(mark), mark, f"{path}, line {n}") for n, line in lines.items()
            }
    return {n: line.split() for n, line in lines.items()}


def _cells(line: str, delimiter: str, place: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{place}: {error}") from None
    return [cell.strip() for cell in cells]


def _is_heading(cell: str) -> bool:
    """Is this the name of a column, and not a score that is mistyped or missing?"""
    missing = cell.lower().strip("#+-") in {"", "na", "n/a", "nan", "inf", "infinity", "null"}
    return not missing and not any(map(str.isdigit, cell))


def _rating(cell: str) -> float | None:
    try:
        return float(cell) if math.isfinite(float(cell)) else None
    except ValueError:
        return None
