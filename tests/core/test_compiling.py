"""Kernels compile wherever the package is installed, and are never stale."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gensim_subword

pytestmark = pytest.mark.slow

PROGRAM = "from gensim_subword.simd.probe import outer; print(outer())"


@pytest.fixture
def kernels(tmp_path):
    """A copy of the package, with a kernel that calls one in another file."""
    source, skip = Path(gensim_subword.__file__).parent, shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(source, tmp_path / "gensim_subword", ignore=skip) / "simd"
    (folder / "probe.py").write_text(
        "from .compiling import kernel\nfrom .callee import inner\n"
        "@kernel\ndef outer(): return inner()"
    )
    return folder


def answer(kernels, value, **variables):
    (kernels / "callee.py").write_text(
        f"from .compiling import inlined\n@inlined\ndef inner(): return {value}"
    )
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", PROGRAM]
    return int(subprocess.check_output(command, cwd=kernels.parents[1], env=environment))


def test_an_edit_to_a_callee_is_noticed(kernels):
    assert answer(kernels, 1) == 1
    assert list(kernels.glob("__pycache__/*.nbc"))
    assert answer(kernels, 2) == 2


def test_nowhere_to_cache(kernels):
    blocked = kernels / "__pycache__"
    blocked.touch()  # a file, since permissions would not stop root
    assert answer(kernels, 3, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == 3


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_costs_only_a_compile(kernels, ending):
    assert answer(kernels, 4) == 4
    (path,) = kernels.glob(f"__pycache__/*.{ending}")
    path.write_bytes(b"")
    assert answer(kernels, 4) == 4
    assert all(index.stat().st_size for index in kernels.glob("__pycache__/*.nbi"))


def test_a_full_disk_costs_only_a_compile(kernels, monkeypatch):
    limit = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (100, 100)); "
    monkeypatch.setitem(globals(), "PROGRAM", limit + PROGRAM)
    assert answer(kernels, 5) == 5
    assert not list(kernels.glob("__pycache__/*.nbc"))


def test_runs_that_begin_together_do_not_take_one_anothers_kernels(kernels):
    """Neither sees the other's index, and the first one's is the one that stays."""
    (kernels / "probe.py").write_text("from .compiling import kernel\n@kernel\ndef f(x): return x")
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}

    def call(value):
        command = [
            sys.executable,
            "-c",
            f"from gensim_subword.simd.probe import f; print(f({value}))",
        ]
        return subprocess.check_output(command, cwd=kernels.parents[1], env=environment, text=True)

    call(1.5)
    (index,) = kernels.glob("__pycache__/*.nbi")
    first = index.read_bytes()
    index.unlink()
    call(1)
    index.write_bytes(first)
    assert call(1.5) == "1.5\n"
