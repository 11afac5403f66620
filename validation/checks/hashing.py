"""Every n-gram falls in the bucket that gensim and fastText choose."""

from collections.abc import Iterable, Sequence

from ..adapters.fasttext_command import FastTextCommand
from ..adapters.stock_gensim import Gensim
from ..protocol import Subject
from ..results import Check, Finding
from ..trial import Trial
from ..words import AWKWARD, generated_words

# A prime, a power of two and gensim's default: between them they depend on all 32 bits.
BUCKET_COUNTS = (97, 65_536, 2_000_000)


def run(check: Check, subject: Subject, trial: Trial) -> None:
    lengths = trial.settings["min_n"], trial.settings["max_n"]
    sources = {
        "corpus": ("every n-gram of the corpus", _ngrams(trial.corpus.counts, *lengths)),
        "unicode": ("generated Unicode", _ngrams([*AWKWARD, *generated_words(1100)], 1, 6)),
    }
    for name, (what, ngrams) in sources.items():
        with check.ask(name, f"gensim's bucket, for {what}") as finding:
            for bucket in sorted({*BUCKET_COUNTS, trial.settings["bucket"]} - {0}, reverse=True):
                _compare(finding, subject, Gensim(), ngrams, bucket)
    with check.ask("fasttext", "fastText's bucket, for the same strings") as finding:
        every = sorted({ngram for _, ngrams in sources.values() for ngram in ngrams})
        _compare(finding, subject, FastTextCommand(), every, BUCKET_COUNTS[-1])


def _ngrams(words: Iterable[str], min_n: int, max_n: int) -> list[str]:
    pieces = Gensim().ngrams(list(words), min_n, max_n)
    return sorted({ngram.decode() for ngrams in pieces for ngram in ngrams})


def _compare(
    finding: Finding, subject: Subject, oracle: Subject, ngrams: Sequence[str], bucket: int
) -> None:
    answers = subject.buckets(ngrams, bucket), oracle.buckets(ngrams, bucket)
    for ngram, actual, expected in zip(ngrams, *answers, strict=True):
        finding.expect(f"{ngram!r} in {bucket} buckets", int(actual), expected, len(ngram.encode()))
