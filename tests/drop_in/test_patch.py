import copy
import pickle
import subprocess
import sys

import gensim.models
import pytest
from gensim.models import Doc2Vec, FastText, Word2Vec
from gensim.test.utils import common_texts, datapath
from numpy.testing import assert_allclose, assert_array_equal

import gensim_subword
from gensim_subword import TaggedDocument, patch_gensim, unpatch_gensim

STOCK = {"Word2Vec": Word2Vec, "FastText": FastText, "Doc2Vec": Doc2Vec}


@pytest.fixture
def patched():
    patch_gensim()
    yield
    unpatch_gensim()


def trained(kind):
    documents = [TaggedDocument(words, [f"d{i}"]) for i, words in enumerate(common_texts)]
    corpus = documents if kind.__name__ == "Doc2Vec" else common_texts
    return kind(corpus, min_count=1, **({"bucket": 99} if kind.__name__ == "FastText" else {}))


@pytest.mark.parametrize("name", STOCK)
def test_each_name_is_ours_until_the_patch_is_undone(patched, name):
    modules = gensim.models, getattr(gensim.models, name.lower())
    patch_gensim()  # twice is as once
    assert {getattr(module, name) for module in modules} == {getattr(gensim_subword, name)}
    assert isinstance(trained(getattr(gensim.models, name)), gensim.models.Word2Vec)
    unpatch_gensim()
    assert {getattr(module, name) for module in modules} == {STOCK[name]}


def test_the_loaders_are_ours(patched):
    from gensim.models.fasttext import load_facebook_model, load_facebook_vectors

    path = datapath("lee_fasttext_new.bin")
    assert type(load_facebook_model(path)) is gensim_subword.FastText
    assert type(gensim.models.FastText.load_fasttext_format(path)) is gensim_subword.FastText
    assert type(load_facebook_vectors(path)) is gensim_subword.SubwordVectors


@pytest.mark.parametrize("options", [{}, {"sep_limit": 0}])
@pytest.mark.parametrize("name", STOCK)
def test_save_writes_gensims_format(patched, name, options, tmp_path):
    model, path = trained(getattr(gensim.models, name)), str(tmp_path / "model")
    model.labels = {"a": 1}
    model.save(path, **options)
    again = getattr(gensim.models, name).load(path)
    unpatch_gensim()
    assert b"gensim_subword" not in (tmp_path / "model").read_bytes()
    stock = STOCK[name].load(path)
    assert (type(again), type(stock)) == (type(model), STOCK[name])
    for opened in again, stock:
        assert_allclose(opened.wv.vectors, model.wv.vectors, atol=1e-7)
        assert opened.labels == {"a": 1}


def test_what_gensims_format_cannot_hold_is_saved_in_ours(patched, tmp_path):
    model = gensim.models.Doc2Vec(common_texts, min_count=1, subwords=True)
    model.save(tmp_path / "model")
    assert_array_equal(type(model).load(tmp_path / "model").wv["humans"], model.wv["humans"])


@pytest.mark.parametrize("name", STOCK)
def test_a_class_imported_earlier_goes_on_working(patched, name, tmp_path):
    model, path = trained(STOCK[name]), str(tmp_path / "model")
    model.save(path)
    assert b"gensim_subword" not in (tmp_path / "model").read_bytes()
    converted = getattr(gensim_subword, name).from_gensim(model).to_gensim()
    pickled = pickle.loads(pickle.dumps(model))
    for each in STOCK[name].load(path), pickled, copy.deepcopy(model), converted:
        assert type(each) is STOCK[name]
        assert_allclose(each.wv.vectors, model.wv.vectors, atol=1e-7)


def test_our_package_stands_in_for_gensims():
    from gensim_subword.models.callbacks import CallbackAny2Vec

    from gensim_subword.models import KeyedVectors, word2vec
    from gensim_subword.models.doc2vec import TaggedLineDocument
    from gensim_subword.models.fasttext import FastTextKeyedVectors, load_facebook_model

    assert KeyedVectors is gensim.models.KeyedVectors
    assert CallbackAny2Vec is gensim.models.callbacks.CallbackAny2Vec
    assert TaggedLineDocument is gensim.models.doc2vec.TaggedLineDocument
    assert FastTextKeyedVectors is gensim.models.fasttext.FastTextKeyedVectors
    assert word2vec.LineSentence is gensim.models.word2vec.LineSentence
    assert word2vec.Word2Vec is gensim_subword.Word2Vec
    assert load_facebook_model is gensim_subword.load_facebook_model


def run(folder, *arguments):
    command = [sys.executable, "-m", "gensim_subword", "run", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("program", [["job.py"], ["-m", "job"]])
def test_run_passes_on_arguments_and_status(program, tmp_path):
    (tmp_path / "beside.py").write_text("from gensim.models import Word2Vec")
    (tmp_path / "job.py").write_text(
        "import sys, beside\nprint(__name__, beside.Word2Vec.__module__, sys.argv[1:])\nsys.exit(7)"
    )
    done = run(tmp_path, *program, "-m", "--help", "--", "a b")
    assert done.stdout == "__main__ gensim_subword ['-m', '--help', '--', 'a b']\n"
    assert done.returncode == 7


def test_run_shows_the_programs_traceback(tmp_path):
    (tmp_path / "job.py").write_text("raise ValueError('mine')")
    done = run(tmp_path, "job.py")
    assert done.returncode == 1
    assert 'job.py", line 1' in done.stderr and done.stderr.endswith("ValueError: mine\n")


@pytest.mark.parametrize("program", [["job/__main__.py"], ["job"], ["-m", "job"]])
def test_a_program_is_still_main_when_it_exits(program, tmp_path):
    (tmp_path / "job").mkdir()
    (tmp_path / "job" / "__main__.py").write_text(
        "import atexit, pickle\nclass Box: pass\n"
        "atexit.register(lambda: print(type(pickle.loads(pickle.dumps(Box()))) is Box))"
    )
    assert run(tmp_path, *program).stdout == "True\n"
