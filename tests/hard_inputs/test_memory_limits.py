import subprocess
import sys

import pytest

from gensim_subword import FastText, machine

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these caps are Linux's")

UNDER_A_CAP = """
import resource, psutil
from gensim_subword import FastText
model = FastText([["one", "two"]] * 9, sample=0, workers=1, vector_size=300)
for kind, used in (resource.RLIMIT_AS, "vms"), (resource.RLIMIT_DATA, "data"):
    before = resource.getrlimit(kind)
    resource.setrlimit(kind, (getattr(psutil.Process().memory_info(), used) + 10**9, before[1]))
    for call in (
        lambda: FastText([list(map(str, range(5000)))], min_count=1, vector_size=50_000),
        lambda: model.wv.vectors_ngrams,
        model.to_gensim,
    ):
        try:
            call()
        except MemoryError as error:
            print(error)
    resource.setrlimit(kind, before)
"""


@pytest.mark.slow
def test_tables_too_large_for_a_ulimit_are_refused_with_their_size():
    result = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True)
    lines = result.stdout.splitlines()
    assert len(lines) == 6, result.stderr
    assert all("GB is available" in line for line in lines)
    assert "Lower vector_size" in lines[0] and "needs 2.40 GB" in lines[1]


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        (
            "0::/jobs/mine",
            {
                "jobs/mine/memory.max": "max",
                "jobs/memory.max": "500000000",
                "jobs/memory.current": "400000000",
                "jobs/memory.stat": "anon 300000000\ninactive_file 100000000",
            },
        ),
        (
            "4:cpu,cpuacct:/\n3:memory:/hidden/from/inside",
            {
                "memory/memory.limit_in_bytes": "500000000",
                "memory/memory.usage_in_bytes": "400000000",
                "memory/memory.stat": "total_active_file 100000000",
            },
        ),
    ],
)
def test_a_containers_cap_counts(tmp_path, monkeypatch, membership, files):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")
    with pytest.raises(MemoryError, match="needs 0.80 GB, and 0.20 GB is available"):
        FastText([["one", "two"]] * 9, sample=0).to_gensim()
