"""What a report says, as plain text and tables, for the terminal and the page to lay out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["", "good", "bad", "notable", "quiet"]


@dataclass(frozen=True)
class Cell:
    text: str
    tone: Tone = ""
    notes: Sequence[str] = ()  # smaller lines under the text
    detail: str = ""  # one more, which only the page has room for
    bar: float | None = None  # from 0 to 1, drawn on the page


@dataclass(frozen=True)
class Table:
    headings: Sequence[str]  # none, for a list of names and values
    rows: Sequence[Sequence[Cell | str]]
    numbers: Sequence[int] = ()  # the columns that are aligned right

    @property
    def cells(self) -> list[list[Cell]]:
        return [[c if isinstance(c, Cell) else Cell(c) for c in row] for row in self.rows]


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table]
    folded: bool = False  # for look-up: closed on the page, and left off the terminal


@dataclass(frozen=True)
class Document:
    title: str
    verdict: str
    tone: Tone
    sections: list[Section] = field(default_factory=list)


def pairs(named: Mapping[str, object]) -> Table:
    return Table((), [(name, str(value)) for name, value in named.items()])


def printable(text: object, limit: int = 2000) -> str:
    """Escapes what could steer a terminal or cannot be encoded, and cuts what is too long."""
    whole = str(text)
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in whole[:limit])
    return shown + ("..." if len(whole) > limit else "")
