"""The built-in subjects pass, and another project can bring its own."""

import shutil
import subprocess
import sys

import pytest
from gensim_subword_validation import validate
from gensim_subword_validation.adapters.fasttext_command import FastTextCommand
from gensim_subword_validation.adapters.stock_gensim import Gensim
from gensim_subword_validation.checks import gensim_tests
from gensim_subword_validation.checks.gensim_tests import Outcome, run_tests
from gensim_subword_validation.isolation import Isolated
from gensim_subword_validation.results import Check

pytestmark = pytest.mark.slow

EXACT = ["hashing", "ngrams", "vocabulary", "composition", "degeneration", "update", "interface"]


def not_passed(report):
    return {f.name: f.status.value for f in report.findings if f.status.value != "passed"}


def test_gensim_conforms_except_to_its_own_word2vec(little):
    report = validate("gensim", little, EXACT)
    assert report.passed
    assert not_passed(report)["degeneration/word2vec"] == "declared"
    assert not_passed(report)["degeneration/costs"] == "skipped"


@pytest.mark.skipif(not shutil.which("fasttext"), reason="needs the fasttext command")
def test_fasttext_conforms_except_for_its_end_of_line(little):
    subject = FastTextCommand()
    subject.ngram_sample = 12
    report = validate(subject, little, ["ngrams", "vocabulary", "composition"])
    assert report.passed
    assert not_passed(report)["ngrams/grid"] == "declared"
    assert not_passed(report)["vocabulary/trim-rule"] == "skipped"


def test_a_missing_fasttext_is_a_skip_that_says_what_to_install(little, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    report = validate("gensim", little, ["hashing"])
    assert not_passed(report) == {"hashing/fasttext": "skipped"}
    assert "apt install fasttext" in report.findings[-1].note


DROP_IN = """
import sys
from gensim.models import fasttext
from gensim_subword_validation import DropIn

class FastText(fasttext.FastText):
    def build_vocab(self, *arguments, **options):
        options.pop("update", None) and self.no_such_method()
        super().build_vocab(*arguments, **options)

def load_facebook_model(path):
    return fasttext.load_facebook_model(path)

class Adapter(DropIn):
    def gensim_api(self):
        return sys.modules[__name__]
"""


def test_only_tests_that_reach_the_subject_count(tmp_path, monkeypatch):
    (tmp_path / "their_trainer.py").write_text(DROP_IN)
    monkeypatch.syspath_prepend(tmp_path)
    names = "test_get_vocab_word_vecs", "test_bucket_ngrams", "test_lookup"
    selection = [f"TestFastTextModel.{name}" for name in names]
    outcomes = Isolated().call(run_tests, "their_trainer:Adapter", "fasttext", selection)
    summary = {n.split(".")[1]: (o.ran_subject, o.failure[:14]) for n, o in outcomes.items()}
    assert summary == {
        "test_get_vocab_word_vecs": (True, ""),
        "test_bucket_ngrams": (True, "AttributeError"),
        "test_lookup": (False, ""),  # only its setUp calls the subject
    }


def test_an_undeclared_failure_is_believed_only_if_it_keeps_coming(monkeypatch):
    runs = []

    def run_again(self, function, subject, file, tests):
        runs.append(tests)
        return {t: Outcome(True, failure="no" * (t == "broken")) for t in tests}

    monkeypatch.setattr(Isolated, "call", run_again)
    outcomes = {test: Outcome(True, failure="no") for test in ("flaky", "broken", "declared")}
    check = Check("c", "C", patterns={"c/f": ["^declared: no"]})
    assert gensim_tests._rerun(check, "f", Gensim(), "word2vec", outcomes) == ["flaky"]
    assert runs == [["flaky", "broken"], ["broken"], ["broken"]]
    assert [bool(outcome.failure) for outcome in outcomes.values()] == [False, True, True]


THEIR_TESTS = """
from gensim_subword_validation import Subject
from gensim_subword_validation.reference.pieces import ngrams
from gensim_subword_validation.testing import conformance_tests

class Theirs(Subject):
    ngram_sample = 50

    def ngrams(self, words, min_n, max_n):
        return [ngrams(word, min_n, max_n) for word in words]

    def buckets(self, ngrams, bucket):
        return [0] * len(ngrams)

test_conformance = conformance_tests(Theirs(), checks=["hashing", "ngrams", "interface"])
"""


def test_the_checks_run_as_another_projects_tests(tmp_path):
    (tmp_path / "test_theirs.py").write_text(THEIR_TESTS)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert b"1 failed, 1 passed, 1 skipped" in done.stdout
    assert b"hashing/unicode: " in done.stdout


def test_a_process_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(RuntimeError, match="ended with 3"):
        Isolated().call(sys.exit, 3)
