"""The formats that commands write, and how a file's name chooses one."""

from pathlib import Path

import click

OURS = "subword"
_BY_ENDING = {
    ".bin": "fasttext",
    ".vec": "word2vec-text",
    ".txt": "word2vec-text",
    ".w2v": "word2vec-binary",
    ".gensim": "gensim",
    ".kv": "gensim-vectors",
}
_COMPRESSED = ".gz", ".bz2", ".xz", ".zst"

format_flag = click.option(
    "--to",
    "format_name",
    type=click.Choice([OURS, *dict.fromkeys(_BY_ENDING.values())]),
    metavar="FORMAT",
    help="The format to write. Left out, the name chooses: "
    + ", ".join(f"{ending} is {name}" for ending, name in _BY_ENDING.items())
    + f", and any other is {OURS}, our own.",
)


def format_of(path: Path) -> str:
    plain = path.with_suffix("") if path.suffix in _COMPRESSED else path
    return _BY_ENDING.get(plain.suffix.lower(), OURS)


def size_of(*paths: Path) -> str:
    size = sum(path.stat().st_size for path in paths)
    unit, name = next(pair for pair in ((1e9, "GB"), (1e6, "MB"), (0, "kB")) if size >= pair[0])
    return f"{size / (unit or 1e3):,.1f} {name}"
