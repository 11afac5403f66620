"""All that version 0.2.4 stored opens whole, with the answers that it gave."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from released.samples import NGRAMS, TEXTS, answers, write_corpus

from gensim_subword import FastText, TextEncoder, load
from gensim_subword.cli.main import run
from gensim_subword.formats.checkpoint import Checkpoint
from gensim_subword.training import job

FOLDER = Path(__file__).with_name("0.2.4")
ANSWERS = json.loads((FOLDER / "answers.json").read_text())
MODELS = [name for name, found in ANSWERS.items() if "words" in found and "checkpoint" not in name]


def assert_answers(model, name, tolerance=1e-7):
    found = answers(model)
    assert found.keys() == ANSWERS[name].keys()
    for part, expected in ANSWERS[name].items():
        if part in ("words", "tags"):
            assert found[part] == expected
        else:  # inference does arithmetic, which another CPU rounds differently
            assert_allclose(found[part], expected, atol=1e-5 if part == "inferred" else tolerance)


@pytest.mark.parametrize("mmap", [None, "r"])
@pytest.mark.parametrize("name", MODELS)
def test_a_model_opens_and_goes_on(name, mmap, tmp_path):
    model = load(FOLDER / name, mmap, allow_pickle=name.endswith(".pickle"))
    assert_answers(model, name)
    model.save(tmp_path / "again")
    for copy in load(tmp_path / "again"), pickle.loads(pickle.dumps(model)):
        assert_answers(copy, name)
        assert getattr(copy, "labels", None) == ({"cat": 1} if ".pickle" in name else None)
    cat, dog = model.wv["cat"].copy(), model.wv["dog"].copy()
    model.train(write_corpus(tmp_path / "corpus", 60))
    assert np.array_equal(model.wv["cat"], cat) == name.startswith("frozen")
    assert not np.array_equal(model.wv["dog"], dog)


def test_what_was_noted_is_there():
    fasttext = load(FOLDER / "fasttext.model")
    assert (fasttext.wv.get_vecattr("cat", "kind"), fasttext.wv.tokenizer) == ("pet", "words")
    for ending in "model", "pickle":
        assert load(FOLDER / f"word2vec.{ending}", allow_pickle=True).comment == "pets"
        documents = load(FOLDER / f"doc2vec.{ending}", allow_pickle=True).dv
        assert documents.get_vecattr("d1", "year") == 1999


def test_an_old_pickle_needs_permission_and_opens_through_its_class():
    with pytest.raises(ValueError, match="allow_pickle=True"):
        load(FOLDER / "frozen.pickle")
    assert_answers(FastText.load(FOLDER / "frozen.pickle", allow_pickle=True), "frozen.pickle")


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize("name", ["encoder.pickle", "pipeline.joblib"])
def test_an_encoder_gives_the_same_rows(name):
    if name.endswith(".joblib"):
        pytest.importorskip("sklearn")
    opened = load(FOLDER / name, allow_pickle=True)
    assert isinstance(opened[0] if name.endswith(".joblib") else opened, TextEncoder)
    for each in opened, pickle.loads(pickle.dumps(opened)):
        assert_allclose(each.transform(TEXTS), ANSWERS[name], atol=1e-6)


def test_an_index_of_gensims_that_holds_our_vectors():
    found = load(FOLDER / "index.gensim", allow_pickle=True).most_similar("kittens", 3)
    assert dict(found) == pytest.approx(dict(ANSWERS["index.gensim"]), abs=1e-6)


def test_a_checkpoint_resumes_to_that_versions_result(tmp_path, monkeypatch):
    """Given that version's rule, with no running targets, no span, and every row in the divisor."""
    weigh, make = job._weigh_parts, job.Job.of
    monkeypatch.setattr(
        job,
        "_weigh_parts",
        lambda own, *rest: weigh(own._replace(divisors=own.divisors + 1), *rest),
    )
    monkeypatch.setattr(job, "WINDOW_REUSE", 8)

    def as_it_was(*arguments):
        made = make(*arguments)
        return replace(made, objective=made.objective._replace(span=0), running_targets=False)

    monkeypatch.setattr(job.Job, "of", as_it_was)
    monkeypatch.chdir(tmp_path)
    write_corpus("corpus", 3000)
    assert len(load(shutil.copy(FOLDER / "train.checkpoint", "checkpoint")).epoch_losses) == 1
    flags = "--sg --vector-size=6 --workers=1 --epochs=2 --sample=0 --bucket=97"
    assert run(["train", "corpus", *flags.split(), "-o", "m", "--checkpoint", "checkpoint"]) == 0
    assert_answers(load("m"), "train.checkpoint", tolerance=1e-4)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*shards are too many")
def test_a_clusters_checkpoint_resumes(tmp_path):
    pytest.importorskip("distributed")
    from gensim_subword import cluster
    from gensim_subword.cluster import snapshot

    write_corpus(corpus := tmp_path / "corpus", 3000)
    expected, seen = ANSWERS["cluster.checkpoint"], []
    with cluster.local_cluster(1) as client:
        finished, resumed = (
            cluster.train(
                corpus,
                client,
                checkpoint=shutil.copy(FOLDER / name, tmp_path),
                progress=seen.append,
                sg=1,
                **NGRAMS,
            )
            for name in ("finished-cluster.checkpoint", "cluster.checkpoint")
        )
    assert_answers(finished, "cluster.checkpoint")
    assert {now.epoch for now in seen if now.stage == "training"} == {2}
    ledger = np.array(Checkpoint(tmp_path / "cluster.checkpoint").mark["ledger"])
    assert ledger[..., snapshot.KEPT].sum(axis=1).tolist() == [30_000, 30_000]  # each word once
    assert resumed.epoch_losses[0] == pytest.approx(expected["losses"][0])
    assert resumed.epoch_losses[1] < resumed.epoch_losses[0]
    assert_array_equal(load(tmp_path / "cluster.checkpoint").wv.vectors, resumed.wv.vectors)
