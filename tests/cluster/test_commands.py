import numpy as np
import pandas as pd
import pytest
from gensim.test.utils import datapath

from gensim_subword import FastText, load
from gensim_subword.cli.main import run

LEE = datapath("lee_background.cor")
SMALL = ["--vector-size", "8", "--bucket", "1000", "--epochs", "1"]


@pytest.mark.slow
def test_train_on_a_scheduler(client, tmp_path, capsys):
    where = ["--scheduler", client.scheduler.address, "--shards", "2", "--checkpoint"]
    assert run(["train", LEE, "-o", str(tmp_path / "model"), *where, *SMALL]) == 0
    assert "warning: 2 shards are too many" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert load(tmp_path / "model").corpus_count == 300


@pytest.mark.slow
def test_embed_on_a_local_cluster_gives_one_machines_rows(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    FastText(corpus_file=LEE, vector_size=8, bucket=1000, epochs=1).save("model")
    assert run(["embed", "model", LEE, "-o", "here.npy"]) == 0
    assert run(["embed", "model", LEE, "-o", "there", "--local-cluster", "1"]) == 0
    assert "Wrote 300 rows in 1 " in capsys.readouterr().err
    np.testing.assert_array_equal(np.stack(pd.read_parquet("there").vector), np.load("here.npy"))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--shards", "2"], "--shards needs"),
        (["--scheduler", ""], "needs an address"),
        (["--scheduler", "x", "--local-cluster", "1"], "not both"),
        (["--local-cluster", "1", "--pretrained", LEE], "--pretrained cannot"),
        (["--local-cluster", "1", "-"], "files or folders"),
    ],
)
def test_flags_that_do_not_fit_are_refused(tmp_path, capsys, flags, message):
    assert run(["train", LEE, "-o", str(tmp_path / "model"), *flags]) == 2
    assert message in capsys.readouterr().err
