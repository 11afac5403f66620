"""The same arguments give gensim's words, counts, indexes and chances of being kept."""

from gensim import utils

from ..adapters.stock_gensim import Gensim
from ..protocol import Settings, Subject, Unsupported
from ..results import Check, Finding
from ..trial import Trial
from ..weights import Weights

# gensim rounds each chance down to a multiple of this.
_CHANCE_STEP = 1 / (2**32 - 1)


def run(check: Check, subject: Subject, trial: Trial) -> None:
    types = len(trial.corpus.counts)
    variants: dict[str, list[Settings]] = {
        "min-count": [{}, {"min_count": 1, "sample": 0}, {"min_count": 2, "sample": 1e-4}],
        "max-final-vocab": [{"min_count": 1, "max_final_vocab": n} for n in (types // 3, types)],
        "trim-rule": [{"trim_rule": by_length}, {"trim_rule": by_length, "max_final_vocab": 50}],
        "other": [
            {"min_count": 1, "sorted_vocab": 0, "sample": 20},
            {"min_count": 1, "max_vocab_size": types // 2 + 1},
        ],
    }
    pairs = []
    for name, changes in variants.items():
        under = "sorted_vocab and max_vocab_size" if name == "other" else name.replace("-", "_")
        with check.ask(name, f"gensim's words and counts, under {under}") as finding:
            for change in changes:
                settings = {**trial.first_mode, "max_n": 0, **change}
                case = ", ".join(f"{k}={getattr(v, '__name__', v)}" for k, v in change.items())
                if (expected := _gensims(trial, settings)) is not None:
                    actual = subject.build(trial.corpus.sentences, settings).weights()
                    pairs.append((case or "the run's settings", actual, expected))
                    _compare_counts(finding, *pairs[-1])
    with check.ask("indexes", "gensim's index for each word, in all of the above") as finding:
        for case, actual, expected in pairs:
            index = {word: position for position, word in enumerate(actual.words)}
            for at, word in enumerate(expected.words):
                finding.expect(f"index of {word!r} with {case}", index.get(word), at, at)
    question = "gensim's chance that subsampling keeps each word"
    with check.ask("keep-probabilities", question, 2 * _CHANCE_STEP) as finding:
        for pair in pairs:
            _compare_chances(finding, *pair)


def by_length(word: str, count: int, min_count: int) -> int:
    """A trim_rule that gives each of the three answers."""
    return (utils.RULE_DEFAULT, utils.RULE_KEEP, utils.RULE_DISCARD)[len(word) % 3]


def _gensims(trial: Trial, settings: Settings) -> Weights | None:
    """None where the variant leaves no word of this corpus."""
    built = Gensim().build(trial.corpus.sentences, settings)
    return built.weights() if len(built.model.wv) else None


def _compare_counts(finding: Finding, case: str, actual: Weights, expected: Weights) -> None:
    ours, theirs = (dict(zip(w.words, w.counts.tolist(), strict=True)) for w in (actual, expected))
    for word in theirs | ours:
        finding.expect(
            f"count of {word!r} with {case}", ours.get(word), theirs.get(word), len(word)
        )


def _compare_chances(finding: Finding, case: str, actual: Weights, expected: Weights) -> None:
    if actual.keep is None or expected.keep is None:
        raise Unsupported("the subject's weights have no keep")
    chances = dict(zip(actual.words, actual.keep.tolist(), strict=True))
    for word, chance in zip(expected.words, expected.keep.tolist(), strict=True):
        if word in chances:
            text = f"{word!r} with {case}: {chances[word]}, expected {chance}"
            finding.record(abs(chances[word] - chance), text, len(word))
