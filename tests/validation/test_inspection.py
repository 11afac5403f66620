import ast
import inspect

import pytest
from gensim.test.utils import lee_corpus_list
from gensim_subword_validation.adapters import ours
from numpy.testing import assert_array_equal

from gensim_subword import FastText
from gensim_subword.evaluation.inspection import trace


@pytest.mark.parametrize("sg", [0, 1])
def test_a_trace_takes_the_very_steps_of_train(sg):
    texts = lee_corpus_list[:20]
    traced, trained = (FastText(sg=sg, vector_size=8, workers=1, epochs=2) for _ in range(2))
    for model in traced, trained:
        model.build_vocab(texts)
    centres = sum(len(block.centres) for block in trace(traced, texts).blocks)
    assert centres == trained.train(texts)[0]
    assert_array_equal(traced.wv.vectors, trained.wv.vectors)
    assert_array_equal(traced.syn1neg, trained.syn1neg)


def test_our_adapter_uses_public_names_only():
    nodes = list(ast.walk(ast.parse(inspect.getsource(ours))))
    assert not [n.attr for n in nodes if isinstance(n, ast.Attribute) and n.attr.startswith("_")]
    modules = {n.module for n in nodes if isinstance(n, ast.ImportFrom)}
    assert {m for m in modules if m.startswith("gensim_subword")} == {"gensim_subword.evaluation"}
