"""fastText's .bin: a header, the words, and the input and output matrices."""

import codecs
import dataclasses
import logging
import struct
from array import array
from typing import IO, NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..corpus.encoded import MAX_WORD_LENGTH, Word
from ..errors import SupervisedModelError
from ..files import BinaryFile, decoding, writing
from ..settings import Settings
from ..shrinking.cutting import of_words
from ..training.start import with_every_loss
from ..vocabulary.counts import Vocabulary
from ..vocabulary.huffman import Tree
from ..vocabulary.ngrams import Ngrams
from ..weights.compose import InputRows
from ..weights.exporting import Rows, batches_of, every_bucket, in_memory, own_rows_of
from ..weights.ngram_table import NgramTable
from ..weights.outputs import OutputRows
from ..weights.state import History, ModelState
from .source import Options, Source
from .words import decoded, encoded, first_of_each

logger = logging.getLogger(__name__)

_MAGIC, _VERSION = struct.pack("<i", 793712314), 12
_ARGUMENTS = struct.Struct("<12id")
_DICTIONARY = struct.Struct("<3iq")  # entries, words, labels, tokens
_ENTRY = struct.Struct("<qb")  # after a word: its count, and whether it is a label
_SHAPE = struct.Struct("<qq")
_HIERARCHICAL, _SAMPLED = 1, 2
_CBOW, _SKIP_GRAM, _SUPERVISED = 1, 2, 3
_FLORET_EXTRA = 8  # two more integers before the last two arguments


class _Arguments(NamedTuple):
    dim: int
    ws: int
    epoch: int
    min_count: int
    neg: int
    word_ngrams: int
    loss: int
    model: int
    bucket: int
    minn: int
    maxn: int
    lr_update_rate: int
    t: float


def is_facebook(start: bytes) -> bool:
    """The old layout has no magic number, so it is known by arguments that make sense."""
    if start.startswith(_MAGIC):
        return True
    if len(start) < _ARGUMENTS.size:
        return False
    old = _Arguments(*_ARGUMENTS.unpack_from(start))
    return 0 < old.dim <= 100_000 and 1 <= old.loss <= 4 and 1 <= old.model <= 3


def read_facebook(source: Source, options: Options) -> ModelState:
    encoding, mapped = options.encoding, options.mapped
    if mapped and source.size is None:
        with source.as_plain_file() as plain:
            return read_facebook(plain, options)
    modern = source.peek(4) == _MAGIC
    arguments = _read_arguments(source, modern)
    settings = _settings_of(source, arguments)
    entries, size, labels, tokens = _DICTIONARY.unpack(source.read(_DICTIONARY.size, "its header"))
    if modern and struct.unpack("<q", source.read(8, "its header"))[0] >= 0:
        raise _quantised(source)
    if min(size, labels) < 0 or entries != size + labels:
        raise source.damaged(f"its header counts {size} words and {labels} labels of {entries}")
    with decoding(source.name, encoding):
        words, counts = _read_words(source, size, labels, encoding)
    kept = min(size, options.limit or size)

    def first_rows(count: int, of: int, part: str) -> Floats:
        rows = source.matrix(count, arguments.dim, part, mapped)
        source.skip(4 * (of - count) * arguments.dim, part)
        return rows

    _read_shape(source, modern, size + arguments.bucket, arguments.dim)
    source.require(4 * (2 * size + arguments.bucket) * arguments.dim, "its two matrices")
    own = first_rows(kept, size, "the input matrix")
    shared = first_rows(settings.bucket, arguments.bucket, "the input matrix")
    _read_shape(source, modern, size, arguments.dim)
    # Any node of the tree may lie on a kept word's path.
    wanted = (size if settings.hs else kept) if options.with_outputs else 0
    data = first_rows(wanted, size, "the output matrix")
    outputs = OutputRows(data if wanted else None)
    if wanted and settings.hs:
        outputs = OutputRows(None, data, Tree.build(counts))
        outputs = outputs.of_words(np.arange(kept)) if kept < size else outputs
    source.require_end()

    # The versions that wrote the old layout still cut </s> into pieces.
    ngrams = dataclasses.replace(
        _fasttext_rules(Ngrams.of(settings), encoding), bare_line_end=modern
    )
    state = ModelState(
        "FastText",
        settings,
        Vocabulary.counted(words[:kept], counts[:kept], settings.sample),
        InputRows(own, NgramTable(shared, arguments.dim, ngrams)),
        outputs,
        History(corpus_total_words=tokens, min_alpha_yet_reached=settings.alpha),
    )
    with decoding(source.name, encoding):
        return _respelt(state, options.errors) if options.errors else state


def _respelt(state: ModelState, errors: str) -> ModelState:
    """With `errors` applied to the bytes that are not text. The words keep their vectors."""
    old, table = state.vocabulary.words, state.inputs.table
    name = table.ngrams.encoding
    words: list[Word] = [decoded(str(w).encode(name, "surrogateescape"), name, errors) for w in old]
    if words == old:
        return state
    state = dataclasses.replace(
        state,
        vocabulary=dataclasses.replace(state.vocabulary, words=words),
        inputs=InputRows(in_memory(own_rows_of(state, table, words)), table),
    )
    return of_words(state, first_of_each(words))


def _read_arguments(source: Source, modern: bool) -> _Arguments:
    if modern and (version := struct.unpack("<4xi", source.read(8, "its header"))[0]) > _VERSION:
        raise ValueError(f"{source.name} is in fastText's layout {version}; we read up to 12")
    ahead = source.peek(_ARGUMENTS.size + _FLORET_EXTRA + _DICTIONARY.size + 8)
    arguments = _Arguments(*_ARGUMENTS.unpack(source.read(_ARGUMENTS.size, "its header")))
    # Where fastText has its first word, floret has the -1 that ends the header.
    if modern and ahead[_ARGUMENTS.size + _FLORET_EXTRA + _DICTIONARY.size :] == b"\xff" * 8:
        raise ValueError(
            f"{source.name} is a floret model, which hashes differently from fastText; "
            "load the .vec file that floret wrote beside it"
        )
    if arguments.model == _SUPERVISED:
        raise SupervisedModelError(
            f"{source.name} is a supervised fastText classifier (plain, or a quantised .ftz), "
            "and only cbow and skipgram models can be read"
        )
    if arguments.model not in (_CBOW, _SKIP_GRAM) or not 1 <= arguments.loss <= 4:
        raise source.damaged("its header names no model or loss that fastText has")
    return arguments


def _settings_of(source: Source, arguments: _Arguments) -> Settings:
    hierarchical = arguments.loss == _HIERARCHICAL
    try:
        return Settings(
            sg=int(arguments.model == _SKIP_GRAM),
            hs=int(hierarchical),
            negative=0 if hierarchical else arguments.neg or Settings.negative,
            vector_size=arguments.dim,
            window=arguments.ws,
            epochs=arguments.epoch or 1,
            min_count=arguments.min_count,
            sample=arguments.t,
            min_n=arguments.minn,
            max_n=arguments.maxn,
            bucket=arguments.bucket,
        )
    except ValueError as error:
        raise source.damaged(f"in its header, {error}") from None


def _read_words(source: Source, size: int, labels: int, encoding: str) -> tuple[list[Word], Ints]:
    """Tokens that start with `__label__` are listed after the words, and have no rows."""
    source.require((size + labels) * (1 + _ENTRY.size), f"{size:,} words")
    words: dict[Word, None] = {}
    counts = array("q")
    for number in range(size + labels):
        word = decoded(source.read_until(b"\0", 4 * MAX_WORD_LENGTH, "its words"), encoding)
        count, is_label = _ENTRY.unpack(source.read(_ENTRY.size, "its words"))
        if is_label != (number >= size) or not 0 <= count < 2**53 or word in words:
            raise source.damaged(f"word {number + 1:,} is repeated, or its count makes no sense")
        words[word] = None
        counts.append(count)
    return list(words)[:size], np.array(counts[:size], np.int64)


def _read_shape(source: Source, modern: bool, rows: int, columns: int) -> None:
    if modern and source.read(1, "its matrices") == b"\1":
        raise _quantised(source)
    shape = _SHAPE.unpack(source.read(_SHAPE.size, "its matrices"))
    if shape != (rows, columns):
        raise source.damaged(f"a matrix has shape {shape}, and its header promises {rows, columns}")


def _quantised(source: Source) -> ValueError:
    return ValueError(f"{source.name} is a quantised fastText model (.ftz); use the full .bin")


def _fasttext_rules(ngrams: Ngrams, encoding: str) -> Ngrams:
    name = codecs.lookup(encoding).name.removesuffix("-sig")
    return dataclasses.replace(ngrams, whole_word=True, bare_line_end=True, encoding=name)


def write_facebook(
    state: ModelState,
    target: BinaryFile,
    encoding: str | None = None,
    lr_update_rate: int = 100,
    word_ngrams: int = 1,
) -> None:
    """Each known word keeps its vector. The rows are streamed, and never all in memory."""
    settings, table, words = state.settings, state.inputs.table, state.vocabulary.words
    ngrams = _fasttext_rules(table.ngrams, encoding or table.ngrams.encoding)
    settings.check_trainable()
    if not words:
        raise ValueError("the model has no words to save; train it first")
    spellings = encoded(words, ngrams.encoding, "surrogateescape", b"\0", "fastText's .bin")
    counts = np.maximum(state.vocabulary.counts, 1)  # gensim's loader drops a word never seen
    arguments = _Arguments(
        settings.vector_size, settings.window, settings.epochs, min(settings.min_count, 2**31 - 1),
        settings.negative, word_ngrams, _SAMPLED if settings.negative else _HIERARCHICAL,
        _SKIP_GRAM if settings.sg else _CBOW, ngrams.bucket, ngrams.min_n,
        ngrams.max_n if ngrams.bucket else 0,  # or fastText would divide by zero
        lr_update_rate, settings.sample,
    )  # fmt: skip
    tokens = state.history.corpus_total_words or int(counts.sum())
    table = dataclasses.replace(table, ngrams=ngrams, composition="mean")
    with writing(target) as stream:
        stream.write(_MAGIC + struct.pack("<i", _VERSION) + _ARGUMENTS.pack(*arguments))
        stream.write(_DICTIONARY.pack(len(words), len(words), 0, tokens) + struct.pack("<q", -1))
        for spelling, count in zip(spellings, counts.tolist(), strict=True):
            stream.write(spelling + b"\0" + _ENTRY.pack(count, 0))
        stream.write(b"\0" + _SHAPE.pack(len(words) + ngrams.bucket, settings.vector_size))
        _write_rows(stream, own_rows_of(state, table, words))
        _write_rows(stream, every_bucket(table))
        stream.write(b"\0" + _SHAPE.pack(len(words), settings.vector_size))
        _write_rows(stream, _output_rows(state, counts))


def _output_rows(state: ModelState, counts: Ints) -> Floats:
    syn1neg, rows, tree = with_every_loss(state)
    if state.settings.negative and syn1neg is not None:
        return syn1neg
    rebuilt = Tree.build(counts)
    assert tree is not None and rows is not None
    if all(np.array_equal(part, getattr(tree, name)) for name, part in vars(rebuilt).items()):
        return rows
    logger.warning("a .bin cannot hold this model's tree, so its output weights are left out")
    return np.zeros_like(rows)


def _write_rows(stream: IO[bytes], rows: Rows) -> None:
    for batch in batches_of(rows):
        stream.write(batch.tobytes())
