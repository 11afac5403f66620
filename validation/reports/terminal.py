"""A document on the terminal."""

from rich import box
from rich import table as tables
from rich.console import Console
from rich.text import Text

from .document import Cell, Document, Table, printable

_STYLES = {"": "", "good": "green", "bad": "bold red", "notable": "yellow", "quiet": "dim"}


def print_document(document: Document, console: Console) -> None:
    """The verdict comes first, and again last if the first has scrolled away."""
    verdict = Text(printable(document.verdict), f"bold {_STYLES[document.tone]}")
    with console.capture() as captured:
        console.print(verdict)
        for section in document.sections:
            if not section.folded:
                console.print(Text(f"\n{printable(section.title)}", "bold"))
                for at, part in enumerate(section.parts):
                    console.line(bool(at))
                    console.print(Text(printable(part)) if isinstance(part, str) else _table(part))
    lines = captured.get().splitlines()
    console.file.write("".join(f"{line.rstrip()}\n" for line in lines))
    if console.is_terminal and len(lines) > console.height:
        console.print(Text("\n"), verdict, sep="")


def _table(table: Table) -> tables.Table:
    shown = tables.Table(
        box=box.SIMPLE_HEAD, show_header=bool(table.headings), show_edge=False, pad_edge=False
    )
    for column, heading in enumerate(table.headings or [""] * len(table.rows[0])):
        shown.add_column(Text(printable(heading)), overflow="fold")
        shown.columns[-1].justify = "right" if column in table.numbers else "left"
    for cells in table.cells:
        shown.add_row(*map(_cell, cells))
    return shown


def _cell(cell: Cell) -> Text:
    notes = ((f"\n{printable(note)}", "dim") for note in cell.notes)
    return Text.assemble((printable(cell.text), _STYLES[cell.tone]), *notes)
