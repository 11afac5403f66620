"""gensim's own tests of Word2Vec, Doc2Vec and what is built on them, under the patch."""

import subprocess
import sys
from xml.etree import ElementTree

import pytest

# docs/migrating.md lists these differences.
DECLARED = {
    "a string is refused as a sentence": {
        "TestWord2VecModel.test_build_vocab_warning",
        "TestDoc2VecModel.test_build_vocab_warning",
        "TestWord2VecModel.test_persistence_backwards_compatible",
    },
    "train() needs neither epochs nor totals": {
        "TestWord2VecModel.test_no_training_c_format",
        "TestWord2VecModel.test_train_with_explicit_param",
    },
    "vectors alone open as a model": {
        "TestWord2VecModel.test_persistence_word2vec_format_combination_with_standard_persistence"
    },
    "an empty vocabulary is refused": {"TestDoc2VecModel.test_mixed_tag_types"},
    "an untrained model does not infer": {"TestDoc2VecModel.test_similarity_unseen_docs"},
}


@pytest.mark.slow
def test_only_the_declared_tests_fail(tmp_path):
    modules = [f"gensim.test.test_{name}" for name in ("word2vec", "doc2vec", "translation_matrix")]
    command = [sys.executable, "-m", "gensim_subword", "run", "-m", "pytest", "--junitxml=out.xml"]
    subprocess.run([*command, "--pyargs", *modules], cwd=tmp_path, check=False)
    cases = {
        f"{case.get('classname').split('.')[-1]}.{case.get('name')}": {each.tag for each in case}
        for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    failed = {name for name, notes in cases.items() if notes & {"failure", "error"}}
    assert failed == set().union(*DECLARED.values())
    assert sum(not notes for notes in cases.values()) > 110
