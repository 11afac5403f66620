"""word2vec's text and binary formats, which hold each word's vector and nothing else."""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from ..arrays import Floats
from ..corpus.encoded import MAX_WORD_LENGTH, Word, check_length
from ..files import BinaryFile, decoding, writing
from ..settings import Settings
from ..vocabulary.counts import Vocabulary
from ..weights.compose import InputRows
from ..weights.ngram_table import NgramTable
from ..weights.state import History, ModelState
from .source import Options, Source
from .words import decoded, encoded

_HEADER = re.compile(r"(\d{1,18})[ \t]+(\d{1,18})")
_BINARY_START = re.compile(rb"(\d{1,18}) (\d{1,18}) ?\r?\n[^ ]* ")
_NUMBERS, _PRINTABLE = re.compile(rb"[-+.\deE \t\r]+"), re.compile(rb"[ -~\t\r]+")
_SEPARATOR = re.compile(r"[ \t]+")
_LONGEST_LINE = 1 << 22  # room for the longest word and the longest vector
_SAMPLE = 1 << 16


def read_word2vec(source: Source, options: Options) -> ModelState:
    """Counts are not stored, so as in gensim they fall by one from each word to the next."""
    binary, encoding, errors = _is_binary(source.peek(_SAMPLE)), options.encoding, options.errors
    words, vectors = (
        _read_binary(source, encoding) if binary else _read_text(source, encoding, errors)
    )
    if not np.isfinite(vectors).all():
        word = words[np.flatnonzero(~np.isfinite(vectors).all(axis=1))[0]]
        raise source.damaged(f"the vector of {word!r:.60} is not finite")
    # As in gensim, the first of a repeated word's vectors stands.
    first = {word: i for i, word in reversed(list(enumerate(words)))}
    if len(first) < len(words):
        kept = sorted(first.values())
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


def _read_binary(source: Source, encoding: str) -> tuple[list[Word], Floats]:
    count, size = map(int, source.read_until(b"\n", 64, "its header").split())
    source.require(count * (4 * size + 1), f"{count:,} vectors")
    vectors = source.new_matrix(count, size, "the table", "Use a machine with more memory.")
    words: list[Word] = []
    for vector in vectors:
        spelling = source.read_until(b" ", 4 * MAX_WORD_LENGTH, "its words")
        words.append(decoded(spelling.removeprefix(b"\n"), encoding))
        vector[:] = np.frombuffer(source.read(4 * size, "its vectors"), "<f4")
    if source.peek(1) == b"\n":
        source.skip(1, "its vectors")
    source.require_end()
    return words, vectors


def _read_text(source: Source, encoding: str, errors: str) -> tuple[list[Word], Floats]:
    """The header may be left out, as GloVe leaves it."""
    words: list[Word] = []
    numbers = bytearray()
    count, size, ended = None, 0, True
    for number, raw in enumerate(_lines(source, encoding, errors), 1):
        line = raw.strip(" \t\r\n")
        if not line:
            continue
        if not size and (header := _HEADER.fullmatch(line)):
            count, size = int(header[1]), int(header[2])
            continue
        word, *values = _SEPARATOR.split(line) if "\t" in line or "  " in line else line.split(" ")
        try:
            with np.errstate(over="ignore"):
                vector = np.array(values, np.float32)
        except ValueError:
            vector = np.zeros(0, np.float32)
        if not size and not len(vector):
            raise _not_a_model(source, f"line {number} is not a word followed by numbers")
        size, ended = size or len(vector), raw.endswith("\n")
        if len(vector) != size:
            how = "damaged" if ended else "cut short"
            raise ValueError(
                f"{source.name} is {how}: line {number} is not a word and {size} numbers"
            )
        check_length(word)
        words.append(word)
        numbers += vector.tobytes()
    if count is not None and len(words) != count:
        how = "damaged" if len(words) > count else "cut short"
        raise ValueError(f"{source.name} is {how}: it has {len(words):,} words of {count:,}")
    if not words:
        raise _not_a_model(source, "it holds no vectors")
    if not ended:
        raise ValueError(
            f"{source.name} may be cut short in its last number, as no line end follows it; "
            "add one if the file is whole"
        )
    return words, np.frombuffer(numbers, np.float32).reshape(-1, size)


def _lines(source: Source, encoding: str, errors: str) -> Iterator[str]:
    """Only a line feed ends a line: published words hold every other kind of break."""
    name = codecs.lookup(encoding).name
    decoder, unfinished = (
        codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)(errors),
        "",
    )
    with decoding(source.name, encoding):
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
    keys, vectors = state.vocabulary.words, state.known_vectors()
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
        for spelling, index in zip(spellings, order, strict=True):
            numbers = vectors[index].astype("<f4")
            body = numbers.tobytes() if binary else " ".join(map(str, numbers)).encode() + b"\n"
            stream.write(spelling + b" " + body)
    if fvocab is not None and ranks is not None:
        with writing(fvocab, append) as stream:
            for spelling, index in zip(spellings, order, strict=True):
                stream.write(spelling + f" {ranks[index]}\n".encode())
