"""Checks a .bin that any tool wrote, and the .vec that came with it."""

import codecs
from pathlib import Path

import numpy as np
from gensim.models.fasttext import ft_ngram_hashes

from .adapters import find_subject
from .adapters.fasttext_command import FastTextCommand, print_word_vectors
from .checks.comparing import compare_vectors, largest_weight, query_words, rounding
from .protocol import Subject, Unsupported
from .reference.bin_file import has_magic, read_bin
from .reference.pieces import Formula, to_bytes
from .report import Report, versions
from .results import Check, Finding
from .stock import load_facebook_vectors
from .suite import quiet_gensim
from .weights import Floats, Weights

_END_OF_LINE = "</s>"  # fastText gives it no n-grams, and gensim does
_VEC_SAMPLE = 20_000
_VEC_PRECISION = 1e-4  # writers print five digits or more
_BLOCK = 65_536


def validate_file(
    path: Path, vec: Path | None = None, subject: Subject | str = "gensim-subword"
) -> Report:
    """Check a file's layout and hashing, and that gensim, fastText and `subject` read it alike."""
    subject = find_subject(subject) if isinstance(subject, str) else subject
    check = Check("file", "The model file")
    about = {"file": f"{path}: {path.stat().st_size:,} bytes", **versions()}
    report = Report(path.name, about, checks=[check])
    weights = None
    with check.ask("layout", "The file has fastText's layout, to the last byte") as finding:
        try:
            weights, problem = read_bin(path), ""
        except ValueError as error:
            problem = str(error)
        finding.record(bool(problem), problem)
    if weights is None:
        return report
    settings = ("vector_size", "bucket", "min_n", "max_n")
    report.settings = {"words": len(weights.words)} | {s: getattr(weights, s) for s in settings}
    with check.ask("contents", "Words are distinct and counted, and weights finite") as finding:
        _contents(finding, weights)
    question = "No bucket that the vocabulary cannot reach has been trained"
    with check.ask("hashing", question) as finding:
        _unreached_buckets(finding, weights)
    with quiet_gensim():
        _readers(check, path, weights, subject)
    with check.ask("vec", "The .vec holds the vectors of the .bin", _VEC_PRECISION) as finding:
        if vec is None:
            raise Unsupported("no .vec was given")
        _compare_vec(finding, vec, weights)
    return report


def _contents(finding: Finding, weights: Weights) -> None:
    seen = set()
    for word, count in zip(weights.words, weights.counts, strict=True):
        problem = "occurs twice" if word in seen else f"has the count {count}"
        finding.record(word in seen or count < 1, f"{word!r} {problem}", len(word))
        seen.add(word)
    for name, table in weights.tables().items():
        broken = np.flatnonzero(~np.isfinite(_row_peaks(table)))
        finding.expect(f"{name}s that are not finite", broken[:5].tolist(), [])


def _unreached_buckets(finding: Finding, weights: Weights) -> None:
    """A writer that hashes in another way leaves its training in the wrong rows."""
    unreached, formula = np.ones(weights.bucket, dtype=bool), Formula(weights)
    lengths = weights.min_n, weights.max_n, weights.bucket
    for word in weights.words if weights.bucket else []:
        # gensim's hash is many times as fast as the reference, but takes UTF-8 only.
        unreached[ft_ngram_hashes(word, *lengths) if _is_utf8(word) else formula.buckets(word)] = 0
    if not unreached.any():
        raise Unsupported("the vocabulary reaches every bucket")
    peaks = _row_peaks(weights.ngram_rows)
    start = 1.001 / weights.vector_size  # no writer starts a weight beyond 1 / vector_size
    trained = np.flatnonzero(unreached & (peaks > start))
    finding.cases += int(unreached.sum()) - 1
    finding.record(
        len(trained),
        f"{len(trained):,} such buckets hold weights over {start:.3g}: {trained[:5].tolist()}. The "
        "writer cuts or hashes n-grams in another way, or dropped words after training.",
    )


def _readers(check: Check, path: Path, weights: Weights, subject: Subject) -> None:
    every = [word for word in query_words(weights) if word != _END_OF_LINE]
    text = [word for word in every if _is_utf8(word)]

    def in_fasttext() -> Floats:
        with path.open("rb") as file:
            if not has_magic(file.read(4)):
                raise Unsupported("fastText no longer opens this older layout")
        return print_word_vectors(path, every)

    readers = {
        "gensim": ("gensim", text, 0.0, lambda: load_facebook_vectors(str(path))[text]),
        "fasttext": ("fastText", every, FastTextCommand.precision, in_fasttext),
        "subject": (
            subject.name,
            text,
            subject.precision,
            lambda: subject.load(path).vectors(text),
        ),
    }
    scale, formula = largest_weight(weights), Formula(weights)
    for name, (reader, words, precision, read) in readers.items():
        tolerance = rounding(weights.min_n, weights.max_n) + precision
        question = f"{reader} opens it and composes known and unseen words rightly"
        with check.ask(name, question, tolerance) as finding:
            compare_vectors(finding, words, read(), formula.vectors(words), scale)
            if len(words) < len(every):
                finding.note = "Words that are not UTF-8 were left out."


def _compare_vec(finding: Finding, path: Path, weights: Weights) -> None:
    formula, scale, size = Formula(weights), largest_weight(weights), weights.vector_size
    missing, every = set(weights.words), len(weights.words) // _VEC_SAMPLE + 1
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            fields = (line.removeprefix(codecs.BOM_UTF8) if number == 1 else line).split()
            is_header = fields == [b"%d" % len(weights.words), b"%d" % size]
            if not fields or (is_header and len(missing) == len(weights.words)):
                continue
            word = b" ".join(fields[:-size]).decode("utf-8", "surrogateescape")
            if word not in missing:
                raise ValueError(
                    f"line {number} of {path.name} is not a further word of the .bin and {size} "
                    f"numbers, in the encoding of the .bin: {line[:40]!r}"
                )
            missing.remove(word)
            if formula.index[word] % every == 0:
                actual, expected = np.array([fields[-size:]], dtype=float), formula.vectors([word])
                if word == _END_OF_LINE:
                    own_row = weights.word_rows[[formula.index[word]]]
                    expected = min(expected, own_row, key=lambda each: np.abs(each - actual).max())
                compare_vectors(finding, [word], actual, expected, scale)
    for word in missing:
        finding.record(1, f"{word!r} is not in {path.name}", len(word))


def _row_peaks(table: Floats) -> Floats:
    """The largest magnitude in each row, without a copy of a table that may fill memory."""
    blocks = (table[start : start + _BLOCK] for start in range(0, len(table), _BLOCK))
    return np.concatenate([np.zeros(0), *(np.abs(block).max(axis=1) for block in blocks)])


def _is_utf8(word: str) -> bool:
    return to_bytes(word).decode("utf-8", "replace") == word
