"""Encoding files: a sentence a line or record, with words split as `str.split()` splits them."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from ..arrays import Ints
from ..files import place_of
from .encoded import CorpusWriter, EncodedCorpus, Sieve, Word
from .folders import File, list_files
from .records import Records, TextSource, in_batches, name_of
from .scanning import Lexicon, encode_text, rehash
from .tokenizers import TOKENIZERS, Text, tokens_of

# gensim cuts a file's longer lines into sentences of this many words, and counts them so.
_MAX_SENTENCE = 10_000
_CHARACTERS_A_READ = 1 << 16  # the lexicon keeps room for a read of nothing but new words
# Room for a picture in base64, which `min_count` then drops.
_LONGEST_TOKEN = 20_000_000

# The kernel cuts at every space, so one inside a listed token goes through it as its code point,
# after a byte that UTF-8 never has.
_SPACE, _ESCAPED_SPACE = re.compile(r"\s"), re.compile("\udcff([0-9a-f]{4})")


def encode_files(
    source: TextSource,
    encoding: str,
    tokenizer: str | None,
    on_read: Callable[[int], None],
    sieve: Sieve | None = None,
    as_documents: bool = False,
) -> EncodedCorpus:
    """`as_documents`, each line or record is one sentence, even if it is blank or very long."""
    records = Records.of(source, encoding)
    numbering = _Numbering(0 if as_documents else _MAX_SENTENCE)
    with CorpusWriter(sieve) as writer:
        for file in list_files(records.source):
            is_text = records.format_of(file) == "text"
            read = _plain_text if is_text and not as_documents else _by_record
            for text in read(records, file, None if tokenizer == "whitespace" else tokenizer):
                writer.write(numbering.encode(text), numbering.types)
                if writer.is_full(numbering.types):
                    writer.end_segment(numbering.words())
                    numbering.forget_words()
                on_read(writer.size)
        return writer.finish(numbering.words(), from_file=True)


def _plain_text(records: Records, file: File, tokenizer: str | None) -> Iterator[str]:
    for text in _read_whole_words(records, file):
        if tokenizer is not None:
            split = TOKENIZERS[tokenizer]
            text = "\n".join(" ".join(split(line)) for line in text.split("\n")) + " "
        yield text


def _read_whole_words(records: Records, file: File) -> Iterator[str]:
    """Yield the text in bounded parts that end with a space, however long its lines are."""
    unfinished, previous, name = "", "", name_of(file)
    with records.open(file) as stream:
        size = 4 * _CHARACTERS_A_READ  # the first read must hold a long record, to be recognised
        while text := stream.read(size):
            records.check_text(text, name, is_start=not previous)
            # Files that were joined end to end each bring their byte order mark.
            last = text[-1]
            if "\ufeff" in text:
                text = ((previous or "\n") + text).replace("\n\ufeff", "\n")[1:]
            text, previous = unfinished + text, last
            unfinished = text.rsplit(None, 1)[-1] if text[-1:].strip() else ""
            if len(unfinished) > _LONGEST_TOKEN:
                place = place_of(name, records.codec, re.escape(unfinished[:99]))
                raise ValueError(
                    f"{place} has a token over the limit of {_LONGEST_TOKEN:,} "
                    "characters; is the text split into words?"
                )
            yield text[: len(text) - len(unfinished)]
            size = max(_CHARACTERS_A_READ, len(unfinished))
    yield unfinished + "\n"


def _by_record(records: Records, file: File, tokenizer: str | None) -> Iterator[str]:
    def line_of(text: Text) -> str:
        if not isinstance(text, str):
            return " ".join(map(_escaped, tokens_of(text, tokenizer)))
        return " ".join(TOKENIZERS[tokenizer](text)) if tokenizer else text.replace("\n", " ")

    for batch in in_batches(records.texts_in(file), _CHARACTERS_A_READ):
        yield "\n".join(map(line_of, batch)).replace("\0", " ") + "\n"


def _escaped(token: str) -> str:
    return token if token.isalnum() else _SPACE.sub(lambda m: f"\udcff{ord(m[0]):04x}", token)


class _Numbering:
    """Keeps the tokenising kernel's arrays large enough."""

    def __init__(self, max_sentence: int) -> None:
        self._max_sentence, self._sentence = max_sentence, 0
        self.forget_words()

    def forget_words(self) -> None:
        self._lexicon = Lexicon(np.zeros(2, np.int64), np.zeros(0, np.uint8), np.zeros(2, np.int64))
        self.types = 1

    def encode(self, text: str) -> Ints:
        data = np.frombuffer(text.encode("utf-8", "surrogateescape"), np.uint8)
        self._make_room(self.types + len(text) // 2 + 2, self._spelt + len(data))
        tokens = np.empty(len(text) + 1, np.uint32)
        size, self.types, self._sentence = encode_text(
            data, self._lexicon, self.types, self._sentence, self._max_sentence, tokens
        )
        return tokens[:size]

    def words(self) -> list[Word]:
        text = self._lexicon.spellings[: self._spelt].tobytes().decode("utf-8", "surrogateescape")
        words = text.split("\n")[:-1]
        if "\udcff" in text:
            return [_ESCAPED_SPACE.sub(lambda m: chr(int(m[1], 16)), word) for word in words]
        return list(words)

    @property
    def _spelt(self) -> int:
        return int(self._lexicon.starts[self.types])

    def _make_room(self, types: int, spelt: int) -> None:
        cells, spellings, starts = self._lexicon
        if len(cells) < types * 3 // 2:
            cells = np.zeros(1 << (types * 3 // 2).bit_length(), np.int64)
            rehash(self._lexicon.cells, cells)
        if len(spellings) < spelt:
            spellings = np.pad(spellings, (0, spelt))
        if len(starts) < types:
            starts = np.pad(starts, (0, types))
        self._lexicon = Lexicon(cells, spellings, starts)
