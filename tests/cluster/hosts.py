"""Train across three hosts, each a network namespace with a temporary folder that only it sees.

`test_hosts.py` runs this in namespaces of its own, so the machine's network is not touched.
It prints what came of each job.
"""

import hashlib
import json
import logging
import os
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import dask
from distributed import Client, LocalCluster

from gensim_subword import cluster
from gensim_subword.cluster.snapshot import KEPT
from gensim_subword.formats.checkpoint import Checkpoint

HUB = "10.9.0.1"
SECONDS_TO_GIVE_UP = 11  # on a link: the least that Dask allows
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}


def ip(line):
    subprocess.run(["ip", *line.split()], check=True)


def start_host(number, scheduler, folder, variables):
    """Its worker is started again whenever it ends, as it does on losing the scheduler."""
    address = f"10.9.0.{10 + number}"
    script = (
        f'mount -t tmpfs none "$TMPDIR" && echo && read _ && ip link set lo up'
        f" && ip address add {address}/24 dev end{number} && ip link set end{number} up"
        f' && while :; do "$0" -m distributed.cli.dask_worker {scheduler} --host {address}'
        " --nthreads 1 --no-dashboard --no-nanny --memory-limit 0; done"
    )
    host = subprocess.Popen(
        ["unshare", "--net", "--mount", "sh", "-c", script, sys.executable],
        env=os.environ | variables | {"TMPDIR": str(folder)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
    host.stdout.readline()
    ip(f"link add link{number} type veth peer name end{number} netns {host.pid}")
    ip(f"link set link{number} master hub up")
    print(file=host.stdin, flush=True)


def lanes():
    from gensim_subword.simd.lanes import LANES

    return LANES


def digests():
    from gensim_subword.cluster.replica import _REPLICAS

    return [
        hashlib.sha256(b"".join(map(bytes, replica._weights.agreed))).hexdigest()
        for replica in _REPLICAS.values()
    ]


def train(client, corpus, checkpoint, cut_seconds=None):
    """With a cut, the second host's link goes down early in the second epoch."""
    cuts, held, losses = [], {}, []

    def listen(now):
        if cut_seconds and now.epoch == 2 and not cuts:
            ip("link set link1 down")
            cuts.append(threading.Timer(cut_seconds, ip, ["link set link1 up"]))
            cuts[0].start()
        if now.stage == "training" and now.words == now.total_words:
            held.update(client.run(digests))

    logger = logging.getLogger("gensim_subword.cluster.coordinator")
    logger.filters = [losses.append]
    settings = {"sg": 1, "vector_size": 24, "bucket": 5000, "epochs": 3, "sample": 0}
    model = cluster.train(
        corpus, client, shards=3, checkpoint=checkpoint, progress=listen, **settings
    )
    for cut in cuts:
        cut.join()
    ledger = Checkpoint(checkpoint).mark["ledger"]
    return {
        "cut": bool(cuts),
        "workers lost": len(losses),
        "replicas": sorted(digest for each in held.values() for digest in each),
        "words trained": [sum(shard[KEPT] for shard in epoch) for epoch in ledger],
        "words": int(model.wv.expandos["count"].sum()),
        "losses": model.epoch_losses,
    }


def main(corpus, folder):
    warnings.simplefilter("ignore")
    ip("link set lo up")
    ip("link add hub up type bridge")
    ip(f"address add {HUB}/24 dev hub")
    for kind in "TCP", "CONNECT":
        os.environ[f"DASK_DISTRIBUTED__COMM__TIMEOUTS__{kind}"] = f"{SECONDS_TO_GIVE_UP}s"
    dask.config.refresh()
    (private := folder / "private").mkdir()
    with LocalCluster(n_workers=0, host=HUB, dashboard_address=None) as hub, Client(hub) as client:
        for number, variables in enumerate([{}, {}, AVX2]):
            start_host(number, hub.scheduler_address, private, variables)
        client.wait_for_workers(3, timeout=120)
        results = {"lanes": list(client.run(lanes).values())}
        for name, seconds in ("whole", None), ("brief", 1), ("long", 2 * SECONDS_TO_GIVE_UP + 3):
            results[name] = train(client, corpus, folder / name, seconds)

        client.wait_for_workers(3, timeout=120)
        # Ports of a bridge that are isolated reach the hub, but not one another.
        for number in range(3):
            ip(f"link set link{number} type bridge_slave isolated on")
        try:
            cluster.train(corpus, client, shards=2)
        except ConnectionError as error:
            results["isolated"] = str(error)
        print(json.dumps(results), flush=True)
        os._exit(0)  # the hosts end with this process's namespace


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
