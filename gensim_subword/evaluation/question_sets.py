"""Reading the files that vectors are scored on: rated pairs, misspellings and analogies."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gensim.test.utils import datapath

from ..files import PathLike, open_text
from .layouts import LAYOUTS, Layout, find_layout, is_heading, number_in

_SHIPPED = {
    "WordSim-353": "wordsim353.tsv",
    "SimLex-999": "simlex999.txt",
    "Google analogies": "questions-words.txt",
}
_MARKS = "#", ":"  # each may start a comment, a section's name, or a word such as #metoo
_REMARK = re.compile(r"(#+|:)( |$)")


@dataclass(frozen=True)
class QuestionSet:
    name: str
    kind: str  # "similarity", "typos" or "analogies"
    words: list[list[str]]  # of each question
    ratings: list[float]  # of each pair, in a similarity set
    columns: str = field(default="", compare=False)  # those read, if not simply all in order


def shipped_sets() -> list[QuestionSet]:
    """The English sets that come with gensim."""
    return [read_set(datapath(file), name=name) for name, file in _SHIPPED.items()]


def read_set(
    path: PathLike,
    encoding: str = "utf-8-sig",
    name: str | None = None,
    columns: Sequence[str] = (),
) -> QuestionSet:
    """Read a table, whose columns say what kind of set it is.

    `columns` has the headings or numbers of those to read, with any score last.
    """
    rows, delimiter = _read_rows(path, encoding)
    plain = [row for row in rows.values() if not row[0].startswith(_MARKS)]
    width = Counter(map(len, plain or rows.values())).most_common(1)[0][0]
    try:
        layout = find_layout([row for row in rows.values() if len(row) == width], columns)
    except ValueError as error:
        raise ValueError(f"{path} {error}") from None
    words, ratings, begun = [], [], False
    decimal_comma = layout.score is not None and not any(
        "." in row[layout.score] for row in rows.values() if len(row) == width
    )
    for number, row in rows.items():
        # Past the columns that are read, as with each rater's own score, a row may end early.
        fits = len(row) == width or (layout.last + 1 < width and layout.last < len(row) < width)
        if row == layout.header:
            begun = True
        elif fits and (question := _question(row, layout, decimal_comma)):
            words.append(question[0])
            ratings += question[1]
            begun = True
        elif row[0].startswith(_MARKS) and not (fits and delimiter and begun):
            continue
        elif begun or not (len(row) == 1 or (fits and is_heading(row[layout.last]))):
            expected = LAYOUTS[layout.kind]
            raise ValueError(f"{path}, line {number}: expected {expected}; got {row!r:.80}")
    if not words:
        raise ValueError(
            f"{path} has {width} columns, but no line holds {LAYOUTS[layout.kind]}. "
            "If some are not to be read, name the others with --columns."
        )
    return QuestionSet(name or Path(path).name, layout.kind, words, ratings, layout.named(width))


def _question(
    row: list[str], layout: Layout, decimal_comma: bool
) -> tuple[list[str], list[float]] | None:
    words = [row[column] for column in layout.words]
    if not all(words):
        return None
    if layout.score is None:
        return (words, []) if number_in(words[-1]) is None else None
    rating = number_in(row[layout.score])
    if rating is None or ("," in row[layout.score] and not decimal_comma):
        return None
    return words, [rating]


def _read_rows(path: PathLike, encoding: str) -> tuple[dict[int, list[str]], str]:
    """The cells of each line, by its number, and what separates them if spaces do not."""
    if not Path(path).is_file():
        raise FileNotFoundError(f"there is no file {path}")
    with open_text(path, encoding) as file:
        lines = {n: line.strip(" \n") for n, line in enumerate(file, 1) if line.strip("\t,; \n")}
    lines = {n: line for n, line in lines.items() if not _REMARK.match(line)}
    if not lines:
        raise ValueError(f"{path} holds no questions")
    if any("\0" in line for line in lines.values()):
        raise ValueError(f"{path} holds NUL characters; name its encoding, such as utf-16")
    plain = [line for line in lines.values() if not line.startswith(_MARKS)] or [*lines.values()]
    for mark in "\t;,|":
        if 2 * sum(mark in line.strip() for line in plain) > len(plain):
            rows = {n: _cells(line, mark, f"{path}, line {n}") for n, line in lines.items()}
            return rows, mark
    return {n: line.split() for n, line in lines.items() if line.split()}, ""


def _cells(line: str, delimiter: str, place: str) -> list[str]:
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ValueError(f"{place}: {error}") from None
    while len(cells) > 1 and not cells[-1].strip():
        cells.pop()
    return [cell.strip() for cell in cells]
