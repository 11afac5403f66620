"""What users set on a model survives saving, and pickles survive our code being moved."""

import collections
import copy
import fractions
import pickle
import pickletools

import numpy as np
import pytest
from numpy.testing import assert_array_equal, assert_equal
from state.pets import KINDS, SENTENCES, made, reloaded, train

from gensim_subword import FastText, TextEncoder, letter_trigrams

PLAIN = [
    None, True, 7, 0.5, float("inf"), "é\udcff", b"\0\xff", 2j, (), [1, ("a", 2)], {1, 2},
    frozenset("a"), {"a": [1], 2: None, (3, 4): {5}}, {"tuple": [1]}, collections.Counter("aab"),
    collections.OrderedDict(b=1, a=2), np.float32(0.1), np.datetime64("2020-01-01"),
    np.arange(6).reshape(2, 3).T, np.array(["a", "bc"]), np.array([["a", None], [(1,), 2]], object),
    np.zeros(2, [("a", "i1"), ("b", "f8")]), {"cat": np.ones(3), "dog": np.zeros(0)},
]  # fmt: skip


class Tripwire:
    opened = 0

    def __setstate__(self, state):
        Tripwire.opened += 1

    def __getstate__(self):
        return True


class Labelled(FastText):
    def __init__(self, label):
        super().__init__(SENTENCES, vector_size=4, bucket=50)
        self.label = label


@pytest.mark.parametrize("value", PLAIN, ids=ascii)
def test_plain_data_needs_no_pickle(value):
    model = made("Doc2Vec")
    model.note = model.wv.note = model.dv.note = model._private = model.comment = value
    loaded = reloaded(model, mmap="r")
    for found in loaded.note, loaded.wv.note, loaded.dv.note, loaded._private, loaded.comment:
        assert type(found) is type(value)
        assert getattr(found, "dtype", 0) == getattr(value, "dtype", 0)
        assert_equal(found, value)


@pytest.mark.parametrize("kind", KINDS)
def test_anything_else_opens_only_on_request_and_is_never_lost(kind):
    model, Tripwire.opened = made(kind), 0
    model.labels, model.wire, model.wv.third = {"cat": 1}, [Tripwire()], fractions.Fraction(1, 3)
    model.wv.set_vecattr("cat", "share", fractions.Fraction(1, 7))
    loaded = reloaded(model)
    assert loaded.labels == {"cat": 1} and not hasattr(loaded.wv, "third")
    with pytest.raises(AttributeError, match="wire.*allow_pickle=True"):
        loaded.wire  # noqa: B018
    train(loaded)
    again = reloaded(pickle.loads(pickle.dumps(loaded)))
    assert not Tripwire.opened
    opened = reloaded(again, allow_pickle=True)
    assert type(opened.wire[0]) is Tripwire and opened.wv.third == fractions.Fraction(1, 3)
    assert opened.wv.get_vecattr("cat", "share") == fractions.Fraction(1, 7)


def test_what_cannot_be_pickled_is_named_and_does_not_cost_the_model():
    model = made("Word2Vec")
    model.clean, model.labels = lambda text: text, [1]
    with pytest.warns(RuntimeWarning, match="clean is not saved"):
        assert reloaded(model).labels == [1]


@pytest.mark.parametrize("kind", KINDS)
def test_attributes_travel_to_gensim_and_back(kind):
    model = made(kind)
    model.labels, model.wv.source = {"cat": 1}, "pets"
    stock = model.to_gensim()
    for each in stock, type(model).from_gensim(stock):
        assert (each.labels, each.wv.source) == ({"cat": 1}, "pets")


@pytest.mark.parametrize("kind", KINDS)
def test_a_pickle_names_only_public_paths_and_holds_our_format(kind):
    model = made(kind, hs=1)
    encoder = TextEncoder(model.wv, tokenizer=letter_trigrams).fit()
    encoder.transform(["cats"])
    pickled = pickle.dumps([model, encoder])
    values = [value for _, value, _ in pickletools.genops(pickled)]
    assert {v for v in values if isinstance(v, str) and "gensim_sub" in v} == {"gensim_subword"}
    assert any(isinstance(value, bytes) and b"model.json" in value for value in values)
    copied, its_encoder = pickle.loads(pickled)
    assert its_encoder.wv is copied.wv and type(copied.wv) is type(model.wv)
    for each in model, copied:
        train(each)
    assert_array_equal(copied.wv.vectors, model.wv.vectors)


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_keeps_a_subclass_and_has_its_own_settings(duplicate):
    model = Labelled("pets")
    model.itself = model
    copied = duplicate(model)
    copied.window = 2
    assert (type(copied), copied.label, model.window) == (Labelled, "pets", 5)
    assert (copied.wv is model.wv) == (copied.itself is model) == (duplicate is copy.copy)
