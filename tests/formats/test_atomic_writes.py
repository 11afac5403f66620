import resource
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from formats.samples import assert_same_vectors, tiny, trained
from gensim.models import KeyedVectors

from gensim_subword import FastText, Word2Vec, load
from gensim_subword.formats.registry import FORMATS

# The system kills a process that writes past its limit, unless it asks otherwise, as Python does.
KILLED_MIDWAY = """
import resource, signal, sys
from gensim_subword import load
model = load(sys.argv[1])
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
model.save(sys.argv[1])
"""


@pytest.mark.parametrize("format_name", FORMATS)
def test_running_out_of_room_leaves_the_old_file(tmp_path, format_name):
    model, path = trained(), tmp_path / "model"
    FORMATS[format_name].write(model.to_state(), path)
    old, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (9000, limits[1]))
    try:
        with pytest.raises(OSError, match="cannot write .*model"):
            FORMATS[format_name].write(model.to_state(), path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == old
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.slow
def test_a_kill_leaves_the_old_file(tmp_path):
    trained().save(tmp_path / "model")
    old = (tmp_path / "model").read_bytes()
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, tmp_path / "model"]).returncode < 0
    assert (tmp_path / "model").read_bytes() == old
    assert [path.stat().st_size for path in tmp_path.glob(".*")] == [9000]


def test_a_link_and_its_targets_permissions_are_kept(tmp_path):
    (tmp_path / "real").touch(0o640)
    (tmp_path / "link").symlink_to("real")
    trained().save(tmp_path / "link")
    facts = (tmp_path / "real").stat()
    assert (tmp_path / "link").is_symlink() and facts.st_size and facts.st_mode & 0o777 == 0o640


def test_plain_vectors_are_saved_over_the_file_that_they_map(tmp_path):
    first, path = Word2Vec([["a", "b c"] * 9]), tmp_path / "wv"
    first.wv.save(path, sep_limit=0)
    mapped = load(path, "r").wv
    mapped.save(path, sep_limit=0)
    for keyed in mapped, KeyedVectors.load(str(path)):
        assert keyed.vectors.tolist() == first.wv.vectors.tolist()
    before = path.read_bytes()
    with pytest.raises(ValueError, match="b c"):
        mapped.save_word2vec_format(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("kind", ["default", "word2vec"])
def test_a_file_in_parts_opens_as_the_old_or_the_new_at_every_step(tmp_path, monkeypatch, kind):
    old, new, path = trained(kind).wv, trained(kind, min_count=4, seed=2).wv, tmp_path / "m.kv"
    old.save(path, sep_limit=100)
    replace, seen = Path.replace, []

    def replace_and_open(source, target):
        replace(source, target)
        found = KeyedVectors.load(str(path))
        seen.append(len(found))
        assert_same_vectors(found, old if len(found) == len(old) else new)

    monkeypatch.setattr(Path, "replace", replace_and_open)
    new.save(path, sep_limit=100)
    assert len(seen) >= 3 and seen[-1] == len(new) != len(old)


@pytest.mark.parametrize("format_name", sorted(FORMATS.keys() - {"word2vec-text", "floret"}))
def test_saving_holds_no_table_in_memory(tmp_path, format_name):
    words = [f"w{number}" for number in range(2000)]
    model = FastText([words], min_count=1, vector_size=2000, bucket=2000, epochs=1, workers=1)
    options = {"sep_limit": 10**5} if "gensim" in format_name else {}
    FORMATS[format_name].write(tiny().to_state(), tmp_path / "compiled")
    tracemalloc.start()
    FORMATS[format_name].write(model.to_state(), tmp_path / "m", **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # one table is 16 MB
    assert_same_vectors(load(tmp_path / "m").wv, model.wv)
