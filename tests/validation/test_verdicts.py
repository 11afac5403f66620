"""Skips, errors and declared differences."""

import json

import pytest
from gensim_subword_validation import Corpus, Subject, Trial, validate
from gensim_subword_validation.adapters.stock_gensim import Gensim
from gensim_subword_validation.results import Finding, Status


class NoNgramsForEndOfLine(Gensim):
    def ngrams(self, words, min_n, max_n):
        cut = super().ngrams(words, min_n, max_n)
        return [[] if word == "</s>" else each for word, each in zip(words, cut, strict=True)]


def declaring(subject, seen, folder):
    subject.differences = folder / "differences.json"
    subject.differences.write_text(json.dumps([{"title": "T", "reason": "R", "seen": seen}]))
    return subject


def statuses(report):
    return {finding.name: finding.status.value for finding in report.findings}


def test_what_a_subject_cannot_do_is_skipped_and_never_passed(little):
    report = validate(Subject(), little, costs=True)
    assert {check.status for check in report.checks} == {Status.SKIPPED}
    assert all(finding.note for finding in report.findings if finding.status is Status.SKIPPED)
    assert not report.passed
    assert report.verdict.startswith("Nothing about subject could be checked")


def test_an_error_in_the_subject_fails_its_finding_and_the_run_goes_on(little):
    class Broken(Gensim):
        def ngrams(self, words, min_n, max_n):
            raise IndexError("off the end")

    report = validate(Broken(), little, ["ngrams", "vocabulary"])
    assert [check.status for check in report.checks] == [Status.FAILED, Status.PASSED]
    assert report.findings[0].counter_example == "raised IndexError: off the end"


def test_nan_is_a_failure():
    finding = Finding("a/b", "", tolerance=1.0)
    finding.record(float("nan"), "it")
    assert finding.status is Status.FAILED


def test_a_declared_difference_is_excused(little, tmp_path):
    assert not validate(NoNgramsForEndOfLine(), little, ["ngrams"]).passed
    subject = declaring(NoNgramsForEndOfLine(), {"ngrams/grid": ["^'</s>'"]}, tmp_path)
    report = validate(subject, little, ["ngrams"])
    assert report.passed
    assert statuses(report) == {"ngrams/grid": "declared"}


def test_a_declaration_excuses_only_the_cases_that_it_matches(little, tmp_path):
    subject = declaring(NoNgramsForEndOfLine(), {"ngrams/grid": ["lengths 3 to 6"]}, tmp_path)
    assert statuses(validate(subject, little, ["ngrams"])) == {"ngrams/grid": "failed"}


@pytest.mark.parametrize("finding", ["ngrams/grid", "ngrams/misspelt"])
def test_a_declared_difference_that_no_longer_occurs_fails(little, tmp_path, finding):
    report = validate(declaring(Gensim(), {finding: ["^'</s>'"]}, tmp_path), little, ["ngrams"])
    assert not report.passed
    assert statuses(report) == {"ngrams/grid": "passed", "ngrams/stale-differences": "failed"}


@pytest.mark.parametrize(
    "seen", [{}, {"ngrams/grid": "a"}, {"ngrams/grid": ["("]}, {"ngarms/grid": ["a"]}, ["a"]]
)
def test_a_malformed_declaration_names_its_file(little, tmp_path, seen):
    with pytest.raises(ValueError, match="differences.json"):
        validate(declaring(Gensim(), seen, tmp_path), little, ["ngrams"])


@pytest.mark.parametrize(
    ("settings", "modes"),
    [
        ({}, ["skip-gram-ns", "cbow-ns", "skip-gram-hs", "cbow-hs"]),
        ({"sg": 1}, ["skip-gram-ns", "skip-gram-hs"]),
        ({"sg": 0, "hs": 0}, ["cbow-ns"]),
        ({"negative": 0}, ["skip-gram-hs", "cbow-hs"]),
        ({"sg": 1, "hs": 1, "negative": 3}, ["skip-gram-hs-ns"]),
    ],
)
def test_settings_choose_the_modes(little, settings, modes):
    assert list(Trial(little.corpus, settings).modes) == modes


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"window": 0}, "window"),
        ({"alpha": float("nan")}, "alpha"),
        ({"hs": 0, "negative": 0}, "nothing to train"),
        ({"composition": "sum"}, "no setting composition"),
        ({"min_count": 10**6}, "min_count"),
    ],
)
def test_settings_that_gensim_cannot_train_with_are_refused(little, settings, cause):
    with pytest.raises(ValueError, match=cause):
        Trial(little.corpus, settings)


def test_a_corpus_is_cut_where_gensim_would_drop_words_and_at_the_limit():
    corpus = Corpus.read([["a"] * 15_000, [], ["b"] * 10, ["c"]], max_words=15_004)
    assert [len(sentence) for sentence in corpus.sentences] == [10_000, 5000, 4]
    assert "first 15,004 words" in corpus.name
