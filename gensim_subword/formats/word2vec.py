"""word2vec's text and binary formats, which hold each word's vector and nothing else."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import MAX_WORD_LENGTH, Word, check_length
from ..files import BinaryFile, decoding, writing
from ..settings import Settings
from ..vocabulary.counts import Vocabulary
from ..weights.compose import InputRows
from ..weights.exporting import known_rows, slices_of
from ..weights.ngram_table import NgramTable
from ..weights.state import History, ModelState
from .source import Options, Source
from .words import decoded, encoded, first_of_each

_HEADER = re.compile(r"(\d{1,18})[ \t]+(\d{1,18})")
_FLORET_HEADER = re.compile(r"(\d{1,18} ){6}< >")
_BINARY_START = re.compile(rb"(\d{1,18}) (\d{1,18}) ?\r?\n[^ ]* ")
_NUMBERS, _PRINTABLE = re.compile(rb"[-+.\deE \t\r]+"), re.compile(rb"[ -~\t\r]+")
_SEPARATOR = re.compile(r"[ \t]+")
_TAB_THEN_NUMBER = re.compile(r"\t[-+.\d]")
_FRACTION = re.compile(r"[-+]?\d*\.\d+([eE][-+]?\d+)?")
_NOT_TEXT = re.compile("[\udc80-\udcff]")
# UTF-8 text, and then a leading byte with too few bytes after it.
_CUT_WORD = re.compile("[^\udc80-\udcff]+[\udcc2-\udcf4][\udc80-\udcbf]{0,2}")
_WIDE_CHARACTER = re.compile("[^\0-\x7f\udc80-\udcff]")
_LONGEST_LINE = 1 << 22  # room for the longest word and the longest vector
_SAMPLE = 1 << 16


def read_word2vec(source: Source, options: Options) -> ModelState:
    """Counts are not stored, so as in gensim they fall by one from each word to the next."""
    read = _read_binary if _is_binary(source.peek(_SAMPLE)) else _read_text
    with decoding(source.name, options.encoding):
        words, vectors = read(source, options)
    if not np.isfinite(vectors).all():
        word = words[np.flatnonzero(~np.isfinite(vectors).all(axis=1))[0]]
        raise source.damaged(f"the vector of {word!r:.60} is not finite")
    if len(kept := first_of_each(words)) < len(words):
        words, vectors = [words[i] for i in kept], vectors[kept]
    size, counts = vectors.shape[1], np.arange(len(words), 0, -1)
    settings = Settings(vector_size=size, min_n=0, max_n=0, bucket=0)
    return ModelState(
        "Word2Vec",
        settings,
        Vocabulary.counted(words, counts, 0),
        InputRows(vectors, NgramTable.of(settings)),
        history=History(min_alpha_yet_reached=settings.alpha),
    )


def _is_binary(start: bytes) -> bool:
    """Both start with the same header. What follows the first word tells them apart."""
    found = _BINARY_START.match(start)
    if found is None:
        return False
    size, rest = int(found[2]), start[found.end() :]
    line = rest.split(b"\n", 1)[0]
    if _NUMBERS.fullmatch(line) and len(line.split()) == size:
        return False
    # Text with a fault in its first line should still be told that it is faulty text.
    return not (len(line) > 5 and _PRINTABLE.fullmatch(line)) or b"\0" in rest


def _read_binary(source: Source, options: Options) -> tuple[list[Word], Floats]:
    promised, size = map(int, source.read_until(b"\n", 64, "its header").split())
    count = min(promised, options.limit or promised)
    source.require(count * (4 * size + 1), f"{count:,} vectors")
    vectors = source.new_matrix(count, size, "the table", "Read its first words with limit=.")
    words: list[Word] = []
    for vector in vectors:
        spelling = source.read_until(b" ", 4 * MAX_WORD_LENGTH, "its words")
        words.append(decoded(spelling.removeprefix(b"\n"), options.encoding, options.errors))
        vector[:] = np.frombuffer(source.read(4 * size, "its vectors"), "<f4")
    if count == promised:
        if source.peek(1) == b"\n":
            source.skip(1, "its vectors")
        source.require_end()
    return words, vectors


def _read_text(source: Source, options: Options) -> tuple[list[Word], Floats]:
    """The header may be left out, as GloVe leaves it."""
    utf_8 = codecs.lookup(options.encoding).name in ("utf-8", "utf-8-sig")
    encoding = "utf-8-sig" if utf_8 else options.encoding
    forgiving = utf_8 and not options.errors  # of characters that are cut in two
    errors = "surrogateescape" if forgiving else options.errors or "strict"
    words: list[Word] = []
    numbers = bytearray()
    count, size, ended = None, 0, True
    for number, raw in enumerate(_lines(source, encoding, errors), 1):
        line = raw.rstrip(" \t\r\n")
        if not line:
            continue
        if not size and (header := _HEADER.fullmatch(line.lstrip(" \t"))):
            count, size = int(header[1]), int(header[2])
            continue
        if not size and _FLORET_HEADER.fullmatch(line):
            raise ValueError(
                f"{source.name} is a floret table, which lists no words. spaCy opens it: "
                "spacy init vectors LANGUAGE FILE FOLDER --mode floret"
            )
        entry, ended = _entry(line, size), raw.endswith("\n")
        if entry is None:
            if forgiving:
                _require_utf_8(source, line)
            if not size:
                why = f"line {number} is not a word followed by numbers: {line!r:.50}"
                raise _not_a_model(source, "its lines end in CR alone" if "\r" in line else why)
            how = "damaged" if ended else "cut short"
            raise ValueError(
                f"{source.name} is {how}: line {number} is not a word and {size} numbers: "
                f"{line!r:.50}"
            )
        check_length(entry[0])
        words.append(entry[0])
        numbers += entry[1].tobytes()
        size = len(entry[1])
        if len(words) == options.limit:
            break
    else:
        if count is not None and len(words) != count:
            how = "damaged" if len(words) > count else "cut short"
            raise ValueError(f"{source.name} is {how}: it has {len(words):,} words of {count:,}")
    if not words:
        raise _not_a_model(source, "it holds no vectors")
    if count is None and all(_FRACTION.fullmatch(str(word)) for word in words):
        raise _not_a_model(source, "it holds only numbers, with no word before each vector")
    if not ended:
        raise ValueError(
            f"{source.name} may be cut short in its last number, as no line end follows it; "
            "add one if the file is whole"
        )
    if forgiving:
        words = _with_cut_characters(source, list(map(str, words)))
    return words, np.frombuffer(numbers, np.float32).reshape(-1, size)


def _entry(line: str, size: int) -> tuple[str, Floats] | None:
    """A word and `size` numbers, or with 0, any number of them.

    Tools put one space after a word, which may therefore be empty or hold a tab. People and
    spreadsheets put tabs or several spaces, which is tried second, unless a number follows a tab.
    """
    readings = [line.split(" ")]
    if "\t" in line or "  " in line or line[0] == " ":
        typed = [_SEPARATOR.split(line.lstrip(" \t"))]
        if _TAB_THEN_NUMBER.search(line):
            cells = [cell.strip(" ") for cell in line.lstrip(" \t").split("\t")]
            readings = [cells, *typed, *readings]
        else:
            readings += typed
    for word, *values in readings:
        if values and size in (0, len(values)):
            with suppress(ValueError), np.errstate(over="ignore"):
                return word, np.array(values, np.float32)
    return None


def _with_cut_characters(source: Source, words: list[str]) -> list[Word]:
    """word2vec's own tool cuts long words at a byte. What is left is spelt with backslashes.

    A Latin-1 `café` ends in the same way, so the file must have some whole character of UTF-8.
    """
    faulty = [i for i, word in enumerate(words) if not word.isascii() and _NOT_TEXT.search(word)]
    is_utf_8 = bool(faulty) and any(map(_WIDE_CHARACTER.search, words))
    for i in faulty:
        if not (is_utf_8 and _CUT_WORD.fullmatch(words[i])):
            _require_utf_8(source, words[i])
        words[i] = words[i].encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return list(words)


def _require_utf_8(source: Source, text: str) -> None:
    if _NOT_TEXT.search(text):
        found = text.encode("utf-8", "surrogateescape")
        raise ValueError(
            f"{source.name} is not utf-8 text: it has {found!r:.40}. "
            "Name its encoding with encoding= or --encoding, such as cp1252 or utf-16, "
            'or pass unicode_errors="replace".'
        )


def _lines(source: Source, encoding: str, errors: str) -> Iterator[str]:
    """Only a line feed ends a line: published words hold every other kind of break."""
    decoder, unfinished = codecs.getincrementaldecoder(encoding)(errors), ""
    for chunk in source.rest():
        *lines, unfinished = (unfinished + decoder.decode(chunk)).split("\n")
        if len(unfinished) > _LONGEST_LINE:
            raise _not_a_model(source, f"a line is over {_LONGEST_LINE:,} characters long")
        yield from (f"{line}\n" for line in lines)
    yield unfinished + decoder.decode(b"", final=True)


def _not_a_model(source: Source, why: str) -> ValueError:
    return ValueError(f"{source.name} is not a model of ours, fastText's or word2vec's: {why}")


def write_binary(state: ModelState, target: BinaryFile) -> None:
    write_word2vec(state, target, binary=True)


def write_word2vec(
    state: ModelState,
    fname: BinaryFile,
    fvocab: BinaryFile | None = None,
    binary: bool = False,
    total_vec: int | None = None,
    write_header: bool = True,
    prefix: str = "",
    append: bool = False,
    sort_attr: str = "count",
) -> None:
    """gensim's `save_word2vec_format`, but atomic, and refusing a word that would corrupt it."""
    keys, vectors = state.vocabulary.words, known_rows(state)
    columns = {"count": state.vocabulary.counts, **state.attributes.get("wv.expandos", {})}
    ranks = columns.get(sort_attr)
    if ranks is None and fvocab is not None:
        raise ValueError(f"fvocab lists each word's {sort_attr!r}, which these words do not have")
    order = np.arange(len(keys)) if ranks is None else np.argsort(-1.0 * ranks, kind="stable")
    words = [f"{prefix}{keys[i]}" for i in order]
    spellings = encoded(words, "utf-8", "strict", b" \t\r\n\0", "word2vec's format")
    with writing(fname, append) as stream:
        if write_header:
            stream.write(b"%d %d\n" % (total_vec or len(words), vectors.shape[1]))
        for batch in slices_of(vectors):
            rows = vectors[order[batch]].astype("<f4")
            for spelling, numbers in zip(spellings[batch], rows, strict=True):
                body = numbers.tobytes() if binary else " ".join(map(str, numbers)).encode() + b"\n"
                stream.write(spelling + b" " + body)
    if fvocab is not None and ranks is not None:
        with writing(fvocab, append) as stream:
            for spelling, index in zip(spellings, order, strict=True):
                stream.write(spelling + f" {ranks[index]}\n".encode())
