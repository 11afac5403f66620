"""The same weights give the same vectors on both sides, for known and unseen words."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from gensim.models.fasttext import FastTextKeyedVectors

from ..adapters.drop_in import DropInModel
from ..adapters.fasttext_command import FastTextCommand, print_word_vectors
from ..adapters.stock_gensim import Gensim
from ..protocol import Model, Subject
from ..reference.pieces import Formula
from ..results import Check
from ..stock import load_facebook_vectors
from ..trial import MODES, Trial
from ..weights import Floats
from .comparing import compare_vectors, largest_weight, query_words, rounding

_OTHER_RANGES = ((1, 1), (0, 3), (5, 5), (2, 7))


def run(check: Check, subject: Subject, trial: Trial) -> None:
    with TemporaryDirectory(prefix="validation-") as folder:
        _from_gensim(check, subject, trial, Path(folder))
        _from_subject(check, subject, trial, Path(folder))


def _from_gensim(check: Check, subject: Subject, trial: Trial, folder: Path) -> None:
    ranges = dict.fromkeys([(trial.settings["min_n"], trial.settings["max_n"]), *_OTHER_RANGES])
    sentences = trial.corpus.excerpt(600)
    originals = [
        Gensim().build_at_random(sentences, trial.small(min_n=min_n, max_n=max_n))
        for min_n, max_n in ranges
    ]

    def through_file(original: DropInModel) -> Model:
        path = folder / f"gensim-{originals.index(original)}.bin"
        original.save(path)
        return subject.load(path)

    routes: dict[str, tuple[str, Callable[[DropInModel], Model]]] = {
        "from-gensim-bin": ("in a .bin", through_file),
        "from-gensim-object": ("in memory", lambda original: subject.from_gensim(original.model)),
    }
    tolerance = max(rounding(*lengths) for lengths in ranges) + subject.precision
    for name, (how, carry) in routes.items():
        question = f"gensim's weights, handed over {how}, give gensim's vectors"
        with check.ask(name, question, tolerance) as finding:
            for original in originals:
                weights = original.weights()
                words = query_words(weights)
                expected, actual = original.vectors(words), carry(original).vectors(words)
                context = f" at lengths {weights.min_n} to {weights.max_n}"
                compare_vectors(finding, words, actual, expected, largest_weight(weights), context)


def _from_subject(check: Check, subject: Subject, trial: Trial, folder: Path) -> None:
    @cache
    def trained(mode: str) -> Model:
        return subject.train(trial.corpus.excerpt(2000), trial.small(**MODES[mode]))

    def saved(model: Model) -> Path:
        model.save(folder / "subject.bin")
        return folder / "subject.bin"

    routes: dict[str, tuple[str, Callable[[Model, list[str]], Floats]]] = {
        "formula": (
            "Trained vectors are the mean of the model's own rows",
            lambda model, words: Formula(model.weights()).vectors(words),
        ),
        "to-gensim-bin": (
            "gensim gives the same vectors from the subject's .bin",
            lambda model, words: load_facebook_vectors(str(saved(model)))[words],
        ),
        "to-gensim-object": (
            "gensim gives the same vectors from the subject's weights in memory",
            lambda model, words: recomposed(model)[words],
        ),
        "to-fasttext": (
            "fastText gives the same vectors from the subject's .bin",
            lambda model, words: print_word_vectors(saved(model), words),
        ),
    }
    tolerance = rounding(trial.settings["min_n"], trial.settings["max_n"]) + subject.precision
    for name, (question, other_side) in routes.items():
        printing = FastTextCommand.precision if name == "to-fasttext" else 0
        with check.ask(name, question, tolerance + printing) as finding:
            for mode in MODES:
                model = trained(mode)
                weights = model.weights()
                words = query_words(weights)
                actual, expected = model.vectors(words), other_side(model, words)
                scale = largest_weight(weights)
                compare_vectors(finding, words, actual, expected, scale, f" in {mode}")


def recomposed(model: Model) -> FastTextKeyedVectors:
    """The model's vectors as gensim itself composes them, whatever the export had worked out."""
    vectors = model.to_gensim().wv
    if type(vectors) is not FastTextKeyedVectors:
        raise TypeError(f"to_gensim() gave a {type(vectors)}, which is not gensim's own class")
    vectors.recalc_char_ngram_buckets()
    vectors.adjust_vectors()
    return vectors
