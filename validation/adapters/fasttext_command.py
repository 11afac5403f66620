"""fastText itself, through its command: a subject, and a second oracle."""

import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ..protocol import Model, Sentences, Settings, Subject, Unsupported
from ..reference.bin_file import read_bin, write_bin
from ..reference.pieces import to_bytes
from ..weights import Floats, Weights

_FLAGS = {
    "vector_size": "-dim",
    "alpha": "-lr",
    "window": "-ws",
    "epochs": "-epoch",
    "min_count": "-minCount",
    "negative": "-neg",
    "sample": "-t",
    "min_n": "-minn",
    "max_n": "-maxn",
    "bucket": "-bucket",
    "seed": "-seed",
    "workers": "-thread",
}
# Set by the mode, or gensim's names for what fastText always does, near enough.
_WITHOUT_FLAG = {"sg", "hs", "min_alpha", "batch_words"}
_ARGUMENT_BYTES = 100_000  # Linux allows 128 kB in one argument


class _File(Model):
    def __init__(self) -> None:
        self._folder = TemporaryDirectory(prefix="fasttext-")
        self.path = Path(self._folder.name, "model.bin")

    def __del__(self) -> None:
        self._folder.cleanup()

    def vectors(self, words: Sequence[str]) -> Floats:
        return print_word_vectors(self.path, words)

    def weights(self) -> Weights:
        mapped = read_bin(self.path)
        return replace(
            mapped, word_rows=np.array(mapped.word_rows), ngram_rows=np.array(mapped.ngram_rows)
        )

    def save(self, path: Path) -> None:
        shutil.copyfile(self.path, path)


class FastTextCommand(Subject):
    name = "fasttext"
    differences = Path(__file__).with_name("fasttext_command.json")
    precision = 5e-5  # it prints five digits
    ngram_sample = 60  # each word costs a process

    def ngrams(self, words: Sequence[str], min_n: int, max_n: int) -> list[list[bytes]]:
        probe = _probe(min_n, max_n, bucket=1)
        return [[ngram for ngram, _ in _print_ngrams(probe, to_bytes(word))] for word in words]

    def buckets(self, ngrams: Sequence[str], bucket: int) -> list[int]:
        # Strings of one length are glued into a word, whose n-grams of that length include them.
        by_length = defaultdict(list)
        for ngram in ngrams:
            by_length[len(ngram)].append(to_bytes(ngram))
        found: dict[bytes, int] = {}
        for length, group in by_length.items():
            probe, batch = _probe(length, length, bucket), _ARGUMENT_BYTES // (4 * length)
            for start in range(0, len(group), batch):
                found.update(_print_ngrams(probe, b"".join(group[start : start + batch]), length))
        return [found[to_bytes(ngram)] for ngram in ngrams]

    def build(self, sentences: Sentences, settings: Settings) -> Model:
        return self.train(sentences, {**settings, "alpha": 0, "epochs": 1})

    def train(self, sentences: Sentences, settings: Settings) -> Model:
        if unknown := settings.keys() - _FLAGS.keys() - _WITHOUT_FLAG:
            raise Unsupported(f"fastText has no {', '.join(sorted(unknown))}")
        if settings["hs"] and settings["negative"]:
            raise Unsupported("fastText trains with one loss at a time")
        if not 0 <= settings["sample"] < 1:
            raise Unsupported("fastText takes sample as a share only")
        settings = {**settings, "sample": settings["sample"] or 1}  # 1 keeps every word
        if settings["max_n"] < settings["min_n"] or not settings["bucket"]:
            settings = {**settings, "max_n": 0, "bucket": 0}
        model = _File()
        text = model.path.with_name("corpus.txt")
        with text.open("wb") as file:
            file.writelines(to_bytes(" ".join(sentence)) + b"\n" for sentence in sentences)
        flags = [part for key in _FLAGS for part in (_FLAGS[key], str(settings[key]))]
        _run(
            "skipgram" if settings["sg"] else "cbow",
            *("-input", str(text), "-output", str(model.path.with_suffix("")), "-verbose", "0"),
            *("-loss", "hs" if settings["hs"] else "ns", *flags),
        )
        return model

    def load(self, path: Path) -> Model:
        model = _File()
        shutil.copyfile(path, model.path)
        return model


def print_word_vectors(path: Path, words: Sequence[str]) -> Floats:
    lines = _run("print-word-vectors", str(path), feed=b"\n".join(map(to_bytes, words)))
    return np.array([line.split()[1:] for line in lines], dtype=np.float64)


def _probe(min_n: int, max_n: int, bucket: int) -> _File:
    """A model whose rows spell their own bucket number, in two parts short enough to print."""
    model, rows = _File(), np.stack(np.divmod(np.arange(bucket), 10_000), axis=1).astype("f4")
    write_bin(Weights(["\x01"], np.array([1]), rows[:1], rows, min_n, max_n), model.path)
    return model


def _print_ngrams(probe: _File, word: bytes, every: int = 1) -> list[tuple[bytes, int]]:
    """Each n-gram with its bucket, or only those that start at a multiple of `every`."""
    lines = _run("print-ngrams", str(probe.path), word)
    fields = [line.rsplit(b" ", 3) for line in (lines if every == 1 else lines[1::every])]
    return [(ngram, int(high) * 10_000 + int(low)) for ngram, high, low, _ in fields]


def _run(*arguments: str | bytes, feed: bytes = b"") -> list[bytes]:
    done = subprocess.run([_command(), *arguments], input=feed, capture_output=True, check=False)
    if done.returncode:
        reason = done.stderr.decode(errors="replace").strip()[-200:]
        raise RuntimeError(f"fasttext {arguments[0]!s} ended with {done.returncode}: {reason}")
    return done.stdout.split(b"\n")[:-1]


def _command() -> str:
    command = shutil.which("fasttext")
    if command is None:
        raise Unsupported("the fasttext command is not installed (Debian: apt install fasttext)")
    return command
