"""Training across real hosts, one of them limited to AVX2, with a link that is cut and restored."""

import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from gensim.test.utils import datapath

pytestmark = pytest.mark.slow

ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    if platform.machine() != "x86_64" or not (shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("needs Linux on x86, with iproute2")
    if subprocess.run([*ISOLATED, "ip", "link", "add", "type", "veth"]).returncode:
        pytest.skip("this machine does not allow network namespaces")
    script, folder = Path(__file__).with_name("hosts.py"), tmp_path_factory.mktemp("hosts")
    command = [*ISOLATED, sys.executable, script, datapath("lee_background.cor"), folder]
    done = subprocess.run(command, capture_output=True, text=True, timeout=400)
    assert done.returncode == 0, done.stderr[-4000:]
    return json.loads(done.stdout)


@pytest.mark.parametrize("job", ["whole", "brief", "long"])
def test_each_word_is_trained_once_and_all_hosts_end_with_one_model(jobs, job):
    assert 8 in jobs["lanes"]
    assert jobs[job]["words trained"] == [jobs[job]["words"]] * 3
    assert len(jobs[job]["replicas"]) >= 2
    assert len(set(jobs[job]["replicas"])) == 1


def test_a_brief_cut_changes_no_bit(jobs):
    assert jobs["brief"]["cut"]
    assert jobs["brief"] == jobs["whole"] | {"cut": True}


def test_after_a_long_cut_the_others_finish_the_same_job(jobs):
    assert jobs["long"]["workers lost"]
    # The shard moves, and merges move to and from the AVX2 host, which rounds differently.
    assert jobs["long"]["losses"] == pytest.approx(jobs["whole"]["losses"], rel=1e-4)


def test_workers_that_cannot_reach_one_another_are_named(jobs):
    assert "cannot reach the worker at tcp://10.9.0.1" in jobs["isolated"]
