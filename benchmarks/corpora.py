"""The benchmark corpora: from the data folder, or from Debian's `dict-gcide` package."""

import gzip
import lzma
import re
from pathlib import Path

_DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
_PRONUNCIATION, _ETYMOLOGY = r"\\[^\\\n]*\\", r"\[[^\]]{0,400}\]"


def write_gcide(path: Path) -> None:
    """4,222,963 lower-case words, a dictionary entry a line."""
    if not _DICTIONARY.exists():
        raise SystemExit("the benchmark corpus needs Debian's package dict-gcide")
    with gzip.open(_DICTIONARY, "rt", encoding="utf-8", errors="replace", newline="") as file:
        text = re.sub(_ETYMOLOGY, " ", re.sub(_PRONUNCIATION, " ", file.read()))
    with path.open("w") as corpus:
        for entry in re.split(r"\n(?=\S)", text.lower()):
            if len(words := re.findall("[a-z]+", entry)) >= 3:
                print(*words, file=corpus)


def write_corpus(name: str, data: Path, path: Path) -> None:
    if name == "gcide":
        write_gcide(path)
    elif name == "graph":
        path.write_bytes(lzma.decompress((data / "graph/walks.txt.xz").read_bytes()))
    else:
        source = "german-novels" if name == "german" else "wikipedia"
        _write_prose(data / f"corpora/{source}.txt.xz", path, 10**6 if name == "million" else 10**9)


def _write_prose(source: Path, path: Path, most: int) -> None:
    """Lower-case words, a paragraph a line."""
    with lzma.open(source, "rt", encoding="utf-8") as text, path.open("w", encoding="utf-8") as out:
        for line in text:
            if len(words := re.findall(r"[^\W\d_]+", line.lower())) >= 3:
                print(*words, file=out)
                if (most := most - len(words)) <= 0:
                    return
