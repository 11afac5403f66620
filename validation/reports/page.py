"""A document as one HTML page, with no script and nothing to fetch."""

import html
from pathlib import Path

from .document import Cell, Document, Section, Table, printable

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def render_page(document: Document) -> str:
    style = Path(__file__).with_name("page.css").read_text("utf-8")
    title = _text(document.title)
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{style}</style></head>\n"
        f'<body><main><h1>{title}</h1>\n<p class="verdict {document.tone}">'
        f"{_text(document.verdict)}</p>\n"
        + "\n".join(map(_section, document.sections))
        + "\n</main></body></html>\n"
    )


def _section(section: Section) -> str:
    parts = (f"<p>{_text(p)}</p>" if isinstance(p, str) else _table(p) for p in section.parts)
    if section.folded:
        return f"<details><summary>{_text(section.title)}</summary>{''.join(parts)}</details>"
    return f"<h2>{_text(section.title)}</h2>{''.join(parts)}"


def _table(table: Table) -> str:
    def row(tag: str, contents: list[str]) -> str:
        kinds = dict.fromkeys(table.numbers, ' class="number"')
        cells = (f"<{tag}{kinds.get(c, '')}>{text}</{tag}>" for c, text in enumerate(contents))
        return f"<tr>{''.join(cells)}</tr>"

    head = f"<thead>{row('th', [*map(_text, table.headings)])}</thead>" if table.headings else ""
    body = "\n".join(row("td", [*map(_cell, cells)]) for cells in table.cells)
    return f'<div class="wide"><table>{head}<tbody>{body}</tbody></table></div>'


def _cell(cell: Cell) -> str:
    text = f'<span class="tag {cell.tone}">{_text(cell.text)}</span>' if cell.tone else ""
    bar = "" if cell.bar is None else f'<div class="bar" style="width:{9 * cell.bar:.2f}rem"></div>'
    notes = "".join(f"<small>{_text(note)}</small>" for note in (*cell.notes, cell.detail) if note)
    return (text or _text(cell.text)) + bar + notes


def _text(value: object) -> str:
    return html.escape(printable(value))
