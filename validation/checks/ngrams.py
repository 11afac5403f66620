"""Words are cut into gensim's n-grams, in gensim's order, repeats included."""

from itertools import chain, product, zip_longest

from ..adapters.stock_gensim import Gensim
from ..protocol import Subject
from ..results import Check
from ..trial import Trial
from ..words import AWKWARD, generated_words

RANGES = tuple(product((0, 1, 2, 3, 6), (0, 1, 3, 6, 20)))


def run(check: Check, subject: Subject, trial: Trial) -> None:
    mixed = chain.from_iterable(zip_longest(generated_words(500), trial.corpus.counts))
    words = list(dict.fromkeys(["", "</s>", *AWKWARD, *filter(None, mixed)]))
    words = words[: subject.ngram_sample]
    ranges = dict.fromkeys([(trial.settings["min_n"], trial.settings["max_n"]), *RANGES])
    with check.ask("grid", "gensim's n-grams, with order and repeats, for each range") as finding:
        for min_n, max_n in ranges:
            answers = subject.ngrams(words, min_n, max_n), Gensim().ngrams(words, min_n, max_n)
            for word, actual, expected in zip(words, *answers, strict=True):
                case = f"{word!r} at lengths {min_n} to {max_n}"
                finding.expect(case, _readable(actual), _readable(expected), len(word))


def _readable(ngrams: list[bytes]) -> list[str]:
    return [ngram.decode("utf-8", "surrogateescape") for ngram in ngrams]
