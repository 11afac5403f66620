"""The benchmark corpora, made from Debian's `dict-gcide` package."""

import gzip
import re
import string
from collections import Counter
from pathlib import Path

_DICTIONARY = Path("/usr/share/dictd/gcide.dict.dz")
_PRONUNCIATION, _ETYMOLOGY = r"\\[^\\\n]*\\", r"\[[^\]]{0,400}\]"
_COMMON_WORDS = 3000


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


def write_tenfold(gcide: Path, path: Path) -> None:
    """Ten copies. Each rotates the letters of all but the commonest words by its own amount, so
    that the vocabulary and the n-grams grow too."""
    lines = [line.split() for line in gcide.read_text().splitlines()]
    ranked = [word for word, _ in Counter(w for line in lines for w in line).most_common()]
    letters = string.ascii_lowercase
    with path.open("w") as corpus:
        for shift in range(9, -1, -1):
            rotation = str.maketrans(letters, letters[shift:] + letters[:shift])
            respelt = {word: word.translate(rotation) for word in ranked[_COMMON_WORDS:]}
            corpus.writelines(" ".join(map(respelt.get, line, line)) + "\n" for line in lines)
