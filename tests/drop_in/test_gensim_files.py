"""gensim's files open by default, and run no code."""

import os
import pickle
import sys
import threading
from collections import Counter, OrderedDict, defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from tempfile import NamedTemporaryFile

import gensim.models
import numpy as np
import pytest
from gensim.test.utils import common_texts, datapath
from gensim.utils import SaveLoad
from numpy.testing import assert_allclose, assert_array_equal

from gensim_subword import Word2Vec, load

DATA = Path(datapath(""))
STARTS = "word2vec_ doc2vec_ fasttext_ w2v- d2v- ft_ old_ model-from compatible- lee_fasttext"
FILES = [
    str(path.relative_to(DATA))
    for start in STARTS.split()
    for path in sorted([*DATA.glob(f"{start}*"), *DATA.glob(f"{start}*/*")])
    if path.is_file() and path.suffix not in (".npy", ".bin", ".vec") and "_kv_c" not in path.name
]


@pytest.mark.parametrize("name", FILES)
def test_gensims_test_data_opens_where_gensim_opens_it(name):
    try:
        stock = SaveLoad.load(datapath(name))
        expected = getattr(stock, "wv", stock)
    except (AttributeError, TypeError, ImportError):
        with pytest.raises(ValueError, match="saved by a gensim older than"):
            load(datapath(name))
        return
    model = load(datapath(name))
    assert model.wv.index_to_key == expected.index_to_key
    assert_allclose(model.wv.vectors, expected.vectors, atol=1e-6)
    if hasattr(stock, "dv"):
        assert_array_equal(model.dv.vectors, stock.dv.vectors)


class Trap:
    def __init__(self, *reduction):
        self.reduction = reduction

    def __reduce__(self):
        return self.reduction


def traps(path):
    made = Trap(os.mkdir, (str(path),))
    return [
        made,
        Trap(eval, (f"__import__('os').mkdir({str(path)!r})",)),
        Trap(pickle.loads, (pickle.dumps(made),)),
        Trap(np.save, (str(path), 1)),
        Trap(np.ndarray, ((1,), "O", b"\1" * 8)),
        np.array([made], object),
        {"deep": [(made,)]},
        os.mkdir,
    ]


@pytest.mark.parametrize("number", range(8))
def test_nothing_that_a_pickle_names_is_called(number, tmp_path):
    trap, path = traps(tmp_path / "sprung")[number], tmp_path / "model"
    stock = gensim.models.Word2Vec(common_texts, min_count=1)
    stock.extra = stock.callbacks = stock.wv._load_specials = trap
    path.write_bytes(pickle.dumps(stock))
    with pytest.warns(RuntimeWarning, match="is left out"):
        model = load(path)
    assert_array_equal(model.wv.vectors, stock.wv.vectors)
    assert not hasattr(model, "extra")
    path.write_bytes(pickle.dumps(trap))
    with pytest.raises(ValueError, match="allow_pickle=True"):
        load(path)
    assert list(tmp_path.iterdir()) == [path]


def test_no_module_is_imported(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("def f(): pass")
    (tmp_path / "model").write_bytes(b"\x80\x02cplanted\nf\n)R.")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ValueError, match=r"planted\.f"):
        load(tmp_path / "model")
    assert "planted" not in sys.modules


def test_a_part_that_is_a_pickle_is_not_opened(tmp_path):
    stock = gensim.models.Word2Vec(common_texts, min_count=1)
    vars(stock)["__scipys"] = ["part"]
    (tmp_path / "model").write_bytes(pickle.dumps(stock))
    (tmp_path / "model.part.npy").write_bytes(pickle.dumps(traps(tmp_path / "sprung")[0]))
    with pytest.warns(RuntimeWarning, match="part"):
        load(tmp_path / "model")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_plain_attributes_come_back(protocol, tmp_path):
    stock = gensim.models.Word2Vec(common_texts, min_count=1)
    stock.plain = [
        *(Counter("aab"), OrderedDict(b=1, a=2), defaultdict(list, a=[1]), {1}, frozenset("a")),
        *(b"\xff", b"", (1.5, None), np.float32(2), np.str_("é"), {np.int64(3): "x"}),
    ]
    stock.arrays = [np.array(["a", "bcd"]), np.eye(3, 2, 1, ">f8", "F"), np.zeros((0, 2), bool)]
    stock.save(str(tmp_path / "model"), pickle_protocol=protocol)
    model = load(tmp_path / "model")
    assert [(type(x), x) for x in model.plain] == [(type(x), x) for x in stock.plain]
    for found, expected in zip(model.arrays, stock.arrays, strict=True):
        assert_array_equal(found, expected)


@pytest.mark.parametrize("trusted", [False, True])
def test_a_callback_whose_class_is_gone(trusted, tmp_path):
    stock = gensim.models.Word2Vec(common_texts, min_count=1)
    stock.callbacks, stock.alpha = [Path], -0.001
    (tmp_path / "model").write_bytes(pickle.dumps(stock, 2).replace(b"pathlib", b"gonelib"))
    model = Word2Vec.load(tmp_path / "model", allow_pickle=trusted)
    assert_array_equal(model.wv.vectors, stock.wv.vectors)
    with pytest.raises(ValueError, match="alpha must be above 0"):
        model.train(common_texts)


@pytest.mark.parametrize("mmap", ["r", "c"])
def test_parts_are_mapped_and_training_leaves_them_alone(mmap, tmp_path):
    stock = gensim.models.FastText(common_texts, min_count=1, bucket=99, sample=0)
    stock.save(str(tmp_path / "model"), sep_limit=0)
    model = load(tmp_path / "model", mmap)
    assert isinstance(model.wv.vectors_vocab, np.memmap)
    model.train(common_texts)
    assert not np.allclose(model.wv.vectors, stock.wv.vectors, atol=1e-7)
    assert_allclose(load(tmp_path / "model").wv["humans"], stock.wv["humans"], atol=1e-7)


def test_parts_that_are_mapped_for_writing_take_what_is_trained(tmp_path):
    stock = gensim.models.Word2Vec(common_texts, min_count=1, sample=0)
    stock.save(str(tmp_path / "model"), sep_limit=0)
    model = Word2Vec.load(tmp_path / "model", mmap="r+")
    model.train(common_texts)
    assert not np.array_equal(model.wv.vectors, stock.wv.vectors)
    assert_array_equal(np.load(tmp_path / "model.wv.vectors.npy"), model.wv.vectors)


@contextmanager
def webhdfs():
    """As much of the protocol as smart_open needs, on loopback."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_PUT(self):
            name, body = (
                self.path.split("?")[0],
                self.rfile.read(int(self.headers["Content-Length"])),
            )
            redirected = "stored" in self.path
            if redirected:
                files[name] = body if self.command == "PUT" else files[name] + body
            self.send_response((201 if self.command == "PUT" else 200) if redirected else 307)
            self.send_header("Location", f"http://{address}{name}?stored")
            self.end_headers()

        do_POST = do_PUT

        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(files[self.path.split("?")[0]])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"webhdfs://{address}"
        server.shutdown()


@pytest.mark.parametrize("name", ["model", "model.gz"])
def test_saving_to_an_address(name, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    model = Word2Vec(common_texts, min_count=1)
    with webhdfs() as remote:
        for folder in f"file://{tmp_path}", remote:
            model.save(f"{folder}/{name}")
            assert_array_equal(load(f"{folder}/{name}").wv.vectors, model.wv.vectors)


def test_saving_to_an_open_temporary_file():
    model = Word2Vec(common_texts, min_count=1)
    with NamedTemporaryFile() as file:
        model.save(file.name)
        assert_array_equal(load(file).wv.vectors, model.wv.vectors)
