import contextlib
import gzip
import io
import os
import pty
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from formats.samples import sentences
from gensim.test.utils import datapath

from gensim_subword import FastText, load
from gensim_subword.formats.checkpoint import Checkpoint
from gensim_subword.models import run
from gensim_subword.training.backend import ThreadBackend

LINES = [" ".join(sentence) + "\n" for sentence in sentences()]
SMALL = "--vector-size", 8, "--workers", 1, "--epochs", 3
TRAIN = sys.executable, "-m", "gensim_subword", "train"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text").write_text("".join(LINES), "utf-8")


@pytest.mark.parametrize("corpus", ["text", "parts/a parts/deeper/b.gz", "parts", "-", "parts/a -"])
def test_files_folders_and_standard_input_give_one_model(command, monkeypatch, corpus):
    Path("parts/deeper").mkdir(parents=True)
    Path("parts/a").write_text("".join(LINES[:9]), "utf-8")
    Path("parts/deeper/b.gz").write_bytes(gzip.compress("".join(LINES[9:]).encode()))
    Path("parts/.hidden").write_bytes(b"\0")
    piped = "".join(LINES if corpus == "-" else LINES[9:]).encode("utf-8-sig")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert command("train", *corpus.split(), "-o", "model", *SMALL)[0] == 0
    expected = FastText(sentences(), vector_size=8, workers=1, epochs=3)
    assert np.array_equal(load("model").wv.vectors, expected.wv.vectors)


@pytest.mark.slow
def test_with_no_corpus_it_shows_sensible_neighbours(command):
    status, said = command("train", "--workers", 1)
    known, misspelt = (set(part.split()) for part in said.split("\n\n")[1:])
    assert status == 0 and "afghanistan" in misspelt
    assert known & {"test", "squad", "spinner", "bowler", "match", "wicket", "batsman"}


def test_a_home_folder_that_the_shell_left_unexpanded(command, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    status, said = command("train", "text", "--output=~/model", "--checkpoint", *SMALL)
    assert status == 0 and f"({Path('model').stat().st_size / 1000:.1f} kB)" in said
    assert not Path("model.checkpoint").exists()


def test_prose_is_tokenised_and_the_model_remembers(command):
    Path("prose").write_bytes("\ufeff“Don’t call me Ishmael,” he said.\r\n".encode() * 9)
    assert command("train", "prose", "--prose", "--sample", 0, "-o", "model")[0] == 0
    model = load("model")
    assert set(model.wv.index_to_key) == {"don't", "call", "me", "ishmael", "he", "said"}
    assert (model.sg, model.epochs) == (1, 40)
    got, expected = (model.wv.get_sentence_vector(s) for s in ("ISHMAEL, me!", ["ishmael", "me"]))
    assert np.array_equal(got, expected)


@pytest.mark.parametrize(
    ("line", "flags", "warned"),
    [
        ("Call me Ishmael, he said", [], True),
        ("Call me Ishmael , he said .", [], False),
        ("Call me Ishmael, he said.", ["--tokenizer", "whitespace"], False),
    ],
)
def test_text_that_looks_untokenised_is_pointed_out(command, line, flags, warned):
    Path("prose").write_text(f"{line}\n" * 9)
    status, said = command("train", "prose", "--sample", 0, "-o", "model", *SMALL, *flags)
    assert status == 0 and ("looks untokenised: 'Ishmael,'" in said) == warned


def test_prose_never_empties_the_callers_range_of_ngrams(command):
    command("train", "text", "--prose", "--min-n", 6, "-o", "model", *SMALL)
    assert load("model").wv["governmint"].any()


def test_a_frozen_pretrained_start_saved_in_another_format(command):
    Path("start.vec").write_text("1 2\nthe 1 2\n")
    command(
        "train",
        "text",
        *["-o", "m.vec", "--vector-size", "2", "--pretrained", "start.vec", "--freeze"],
    )
    assert Path("m.vec").read_text("utf-8").splitlines()[1] == "the 1.0 2.0"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("text", "-o MODEL"),
        ("missing -o m", "does not exist"),
        ("text -o nowhere/m", "does not exist"),
        ("text -o .", "not a regular file"),
        ("text -o text", "would be overwritten"),
        (". -o m", "part of the corpus"),
        ("text -o m --checkpoint m", "named twice"),
        ("text -o m --checkpoint notes", "not a checkpoint"),
        ("text -o m --workers 0", "workers"),
        ("text -o m --min-count 9999", "min_count"),
        ("notes -o m", "--encoding"),
        ("- -o m", "--encoding"),
    ],
)
def test_errors_are_one_line_and_come_before_training(command, monkeypatch, arguments, message):
    Path("notes").write_bytes(b"caf\xe9 au lait")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"caf\xe9 au lait")))
    monkeypatch.setattr(FastText, "train", lambda *_, **__: pytest.fail("it trained"))
    status, said = command("train", *arguments.split())
    assert status and message in said and said.count("\n") == 1


def save_often(monkeypatch, write, turns):
    monkeypatch.setattr(run, "_TURNS_A_THREAD", turns)
    monkeypatch.setattr(run, "_TRAINING_PER_SAVING", 0)
    monkeypatch.setattr(run, "_LONGEST_WAIT", 0)
    monkeypatch.setattr(Checkpoint, "write", write)


@pytest.mark.parametrize("mode", ["--sg 0", "--sg --hs", "--reproducible"])
def test_resuming_from_anywhere_gives_an_unbroken_runs_result(command, monkeypatch, mode):
    Path("text").write_text("".join(LINES) * 8, "utf-8")
    arguments = "train", "text", *SMALL, *mode.split()
    command(*arguments, "-o", "unbroken")
    write = Checkpoint.write

    def stop_at_each_new_place(self, state, **mark):
        write(self, state, **mark)
        if (place := (mark["epoch"], mark["tally"]["blocks"])) not in places:
            places.append(place)
            raise KeyboardInterrupt

    places = []
    save_often(monkeypatch, stop_at_each_new_place, turns=16)
    while (status := command(*arguments, "-o", "model", "--checkpoint")[0]) == 130:
        assert load("model.checkpoint").vector_size == 8
    assert (
        status == 0
        and any(epoch and turn for epoch, turn in places)
        and not Path("model.checkpoint").exists()
    )
    resumed, unbroken = load("model"), load("unbroken")
    assert np.array_equal(resumed.wv.vectors, unbroken.wv.vectors)
    assert np.array_equal(resumed.syn1neg, unbroken.syn1neg)
    assert resumed.epoch_losses == pytest.approx(unbroken.epoch_losses)


def test_resuming_with_other_workers_skips_no_text(command, monkeypatch):
    Path("text").write_text("".join(LINES) * 8, "utf-8")
    arguments = "train", "text", *SMALL, "-o", "model", "--checkpoint"
    write, train, trained = Checkpoint.write, ThreadBackend.run, []

    def stop_inside_an_epoch(self, state, **mark):
        write(self, state, **mark)
        if mark["tally"]["blocks"]:
            raise KeyboardInterrupt

    def record(self, epoch, turns, watch):
        blocks = (turn * epoch.stride % epoch.blocks for turn in turns)
        starts = (block * epoch.block_length for block in blocks)
        stop = len(self.job.corpus.tokens)
        trained.extend(at for s in starts for at in range(s, min(s + epoch.block_length, stop)))
        return train(self, epoch, turns, watch)

    monkeypatch.setattr(ThreadBackend, "run", record)
    with monkeypatch.context() as stopping:
        save_often(stopping, stop_inside_an_epoch, turns=4)
        assert command(*arguments)[0] == 130
    assert trained and command(*arguments, "--workers", 16)[0] == 0
    times = np.bincount(trained)
    assert set(times) == {load("model").epochs}


@pytest.mark.slow
def test_resuming_after_a_real_kill(command):
    arguments = [
        datapath("lee_background.cor"),
        *["--vector-size", "8", "--workers", "1", "--epochs", "80"],
    ]
    with subprocess.Popen([*TRAIN, *arguments, "-o", "m", "--checkpoint", "c"]) as process:
        while process.poll() is None and not (Path("c").exists() and load("c").epoch_losses):
            time.sleep(0.02)
        process.kill()
    assert not Path("m").exists()
    assert "seed=1" in command("train", *arguments, "-o", "m", "--checkpoint", "c", "--seed", 2)[1]
    assert (
        "another corpus" in command("train", "text", *arguments, "-o", "m", "--checkpoint", "c")[1]
    )
    assert "resuming epoch" in command("train", *arguments, "-o", "m", "--checkpoint", "c")[1]
    command("train", *arguments, "-o", "unbroken")
    assert np.array_equal(load("m").wv.vectors, load("unbroken").wv.vectors)


@pytest.mark.slow
def test_a_terminal_shows_progress():
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    arguments = [*TRAIN, "text", "-o", "m", "--epochs", "20"]
    with subprocess.Popen(arguments, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that its program has ended
            while more := os.read(screen, 1 << 16):
                shown += more
    os.close(screen)
    assert all(part in shown for part in (b"epoch 20/20", b"words/s", b"loss", b"left"))


def test_a_stream_beside_a_file_is_trained_on_after_build_vocab():
    files, model = ["text", io.StringIO("".join(LINES))], FastText(vector_size=8, epochs=1)
    model.build_vocab(corpus_file=files)
    assert model.train(corpus_file=files)[1] == 2 * sum(map(len, sentences()))
