"""Which columns of a table of questions hold the words, and which the score."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

LAYOUTS = {
    "typos": "a misspelling and its word",
    "similarity": "two words and a score",
    "analogies": "four words",
}
_WORD = re.compile(r"word|term|token|^w\W?\d$", re.IGNORECASE)
_SCORE = re.compile(r"^\W*(score|sim|rating|relat|human|mean|av|gold)|score", re.IGNORECASE)
_WRONG = re.compile(r"#?(misspel\w*|typo|wrong|error)s?", re.IGNORECASE)
_RIGHT = re.compile(r"#?(word|correct\w*|right)s?", re.IGNORECASE)
# One that starts with a digit or has a decimal point, or a spreadsheet's error.
_SPOILT_SCORE = re.compile(r"^\W*\d|\d[.,]\d|^#.*[!?]$")


@dataclass(frozen=True)
class Layout:
    words: list[int]
    score: int | None
    header: list[str] | None

    @property
    def kind(self) -> str:
        if self.score is not None:
            return "similarity"
        return "typos" if len(self.words) == 2 else "analogies"

    @property
    def columns(self) -> list[int]:
        return self.words if self.score is None else [*self.words, self.score]

    @property
    def last(self) -> int:
        return max(self.columns)

    def named(self, width: int) -> str:
        """The columns that are read, unless they are all of them, in order."""
        names = _names(self.header, width)
        return "" if self.columns == [*range(width)] else ", ".join(names[c] for c in self.columns)


def find_layout(rows: list[list[str]], asked: Sequence[str]) -> Layout:
    """`rows` are of one width. An error's message goes on from the file's name."""
    width, top = len(rows[0]), rows[0]
    cells = list(zip(*(rows[1:] or rows), strict=True))
    numbers = [c for c in range(width) if _are_numbers(cells[c])]
    of_typos = any(map(_WRONG.fullmatch, top)) and any(map(_RIGHT.fullmatch, top))
    by_name = not all(map(str.isdecimal, asked))
    header = top if of_typos or by_name or any(is_heading(top[c]) for c in numbers) else None
    if asked:
        return _as_asked(asked, header, width)
    if width == 1:
        raise ValueError(f"has 1 column; a line must hold {', or '.join(LAYOUTS.values())}")
    if of_typos:
        pair = [[bool(name.fullmatch(h)) for h in top].index(True) for name in (_WRONG, _RIGHT)]
        return Layout(pair, None, header)
    cells = list(zip(*(rows[bool(header) :] or rows), strict=True))
    texts = [c for c in range(width) if c not in numbers and any(cells[c])]
    if width == 3 and (2 in numbers or len(texts) != 2):  # its words may be numbers, as nodes are
        return Layout([0, 1], 2, header)
    scores = [c for c in numbers if c == width - 1 or not _counts_rows(cells[c])]
    if len(scores) > 1 and header:
        scores = [c for c in scores if _SCORE.search(header[c])][:1] or scores
    elif len(scores) > 1 and texts[:2] == [0, 1]:  # published sets add each rater's score
        scores = scores[:1]
    wanted = [2] if scores else [2, 4]
    if len(texts) not in wanted:
        named = [c for c in texts if header and _WORD.search(header[c])]
        texts = named if len(named) in wanted else _without_labels(texts, cells)
    if len(texts) not in wanted or len(scores) > 1:
        raise ValueError(
            f"has {width} columns, and it is not clear which to read. Name two words and a score, "
            f"a misspelling and its word, or four words with --columns, from "
            f"{', '.join(_names(header, width)):.300}"
        )
    return Layout(texts, scores[0] if scores else None, header)


def _as_asked(asked: Sequence[str], header: list[str] | None, width: int) -> Layout:
    places = {str(c + 1): c for c in range(width)}
    places |= {name.lower(): c for c, name in enumerate(header or []) if not name.isdecimal()}
    if missing := [name for name in asked if name.lower() not in places]:
        listed = ", ".join(_names(header, width))
        raise ValueError(f"has no column {missing[0]!r}; it has {listed:.300}")
    columns = [places[name.lower()] for name in asked]
    if not 2 <= len(set(columns)) == len(columns) <= 4:
        raise ValueError("needs two, three or four different columns in --columns")
    if len(columns) == 3:
        return Layout(columns[:2], columns[2], header)
    return Layout(columns, None, header)


def _names(header: list[str] | None, width: int) -> list[str]:
    return [name or str(c + 1) for c, name in enumerate(header or [""] * width)]


def _without_labels(texts: list[int], cells: list[tuple[str, ...]]) -> list[int]:
    """A label, such as a part of speech, has far fewer values than a column of words."""
    variety = {c: len(set(cells[c])) for c in texts}
    label = min(texts, key=variety.__getitem__, default=0)
    rest = [c for c in texts if c != label]
    return rest if all(2 * variety[label] <= variety[c] for c in rest) else texts


def _are_numbers(cells: Sequence[str]) -> bool:
    return 2 * sum(number_in(cell) is not None for cell in cells) > len(cells)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Whole numbers that never repeat and only rise are no one's ratings."""
    if len(cells) < 3 or not all(map(str.isdecimal, cells)):
        return False
    return [*map(int, cells)] == sorted({*map(int, cells)})


def is_heading(cell: str) -> bool:
    """Is this the name of a column, and not a score that is mistyped or missing?"""
    missing = cell.lower().strip("#+-") in {"", "na", "n/a", "nan", "inf", "infinity", "null"}
    return not missing and not _SPOILT_SCORE.search(cell)


def number_in(cell: str) -> float | None:
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
