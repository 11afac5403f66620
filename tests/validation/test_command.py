"""`gensim-subword validate`, its reports and its exported cases."""

import gzip
import json
import sys

import numpy as np
import pytest
from gensim.test.utils import datapath
from judging.pages import Page

from gensim_subword.cli.main import run

pytestmark = pytest.mark.slow

MARKUP = "<script>[/red]\x1b[2J"
ADAPTER = """
from gensim_subword_validation.adapters.stock_gensim import Gensim

class Adapter(Gensim):
    name = "theirs"

    def ngrams(self, words, min_n, max_n):
        cut = super().ngrams(words, min_n, max_n)
        return [[] if "script" in word else each for word, each in zip(words, cut)]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "corpus.txt").write_text(f"the naïve {MARKUP} sat\n" * 5, "utf-8")
    return tmp_path


def test_a_difference_fails_the_command_and_words_stay_text(folder, capsys):
    (folder / "their_adapter.py").write_text(ADAPTER)
    arguments = "--subject their_adapter:Adapter --check ngrams --json r.json --html r.html"
    assert run(["validate", "corpus.txt", "--min-n", "2", *arguments.split()]) == 1
    printed = capsys.readouterr().out
    assert "theirs does not conform" in printed
    assert "<script>[/red]" in printed
    assert "\x1b" not in printed
    page = Page((folder / "r.html").read_text("utf-8"))
    assert "<script>[/red]" in page.text
    assert "script" not in page.tags
    report = json.loads((folder / "r.json").read_text())
    (finding,) = report["checks"][0]["findings"]
    assert (report["passed"], report["settings"]["min_n"]) == (False, 2)
    assert (finding["status"], finding["tolerance"], finding["largest_error"]) == ("failed", 0, 1)
    assert finding["counter_example"].startswith(f"{MARKUP!r} at lengths 2 to 6: []")


def test_the_checks_own_odd_settings_give_no_warnings(capsys):
    assert run(["validate", "--check", "update"]) == 0  # it trains with both losses at once
    assert capsys.readouterr().err == ""


def test_a_corpus_as_people_save_it_gives_the_clean_result(folder, capsys):
    text = (folder / "corpus.txt").read_text("utf-8")
    (folder / "a.txt.gz").write_bytes(
        gzip.compress(text.replace("\n", "\r\n\r\n").encode("utf-8-sig"))
    )
    (folder / "b.txt").write_bytes(text.encode("cp1252"))

    def cases(*arguments):
        assert run(["validate", *arguments, "--export-cases", "cases.json"]) == 0
        return (folder / "cases.json").read_text()

    assert cases("corpus.txt") == cases("a.txt.gz") == cases("b.txt", "--encoding", "cp1252")
    (folder / "c.jsonl").write_text(
        "".join(json.dumps({"id": "x", "text": line}) + "\n" for line in text.splitlines())
    )
    assert cases("c.jsonl", "--column", "text") == cases("corpus.txt")
    assert run(["validate", "b.txt"]) == 1
    assert "--encoding" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--subject nobody", "module:Class"),
        ("--subject no_such_module:X", "no_such_module"),
        ("--subject json:JSONDecoder", "not a subclass"),
        ("corpus.txt --json corpus.txt", "overwritten"),
        ("--html missing/r.html", "does not exist"),
        ("--vec corpus.txt", "--model"),
        ("--model corpus.txt --window 3", "--model takes no"),
        ("corpus.txt --min-count 6", "min_count=6"),
        ("--window 0", "window"),
        ("empty.txt", "no words"),
        ("long.txt", "the limit is 1,000"),
    ],
)
def test_bad_input_gets_one_line(folder, capsys, arguments, cause):
    (folder / "empty.txt").write_text("\n \n")
    (folder / "long.txt").write_text("x" * 1_000_000)
    assert run(["validate", *arguments.split()]) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_model_file_is_checked(folder):
    files = [datapath(f"crime-and-punishment.{suffix}") for suffix in ("bin", "vec")]
    assert run(["validate", "--model", files[0], "--vec", files[1], "--html", "r.html"]) == 0
    assert "crime-and-punishment.bin conforms" in Page((folder / "r.html").read_text("utf-8")).text
    assert run(["validate", "--model", files[0], "--vec", datapath("toy-model.vec")]) == 1


def test_exported_cases_are_enough_to_test_a_port(folder):
    assert run(["validate", "--export-cases", "cases.json"]) == 0
    cases = json.loads((folder / "cases.json").read_text("ascii"))
    hashes = {case["text"]: case["hash"] for case in cases["hashes"]}
    assert (hashes["é"], hashes["😀"]) == (1023043777, 604031496)
    cut = {
        (group["min_n"], group["max_n"], case["word"]): case["ngrams"]
        for group in cases["ngrams"]
        for case in group["cases"]
    }
    assert cut[3, 6, "at"] == ["<at", "<at>", "at>"]
    model = cases["composition"][0]
    own, table = dict(zip(model["words"], model["word_rows"], strict=True)), model["ngram_rows"]
    assert 0 < sum(case["word"] in own for case in model["cases"]) < len(model["cases"])
    for case in model["cases"]:
        rows = [table[hashes[ngram] % len(table)] for ngram in cut[3, 6, case["word"]]]
        rows += [own[case["word"]]] if case["word"] in own else []
        expected = np.mean(rows, axis=0) if rows else np.zeros(4)
        np.testing.assert_allclose(case["vector"], expected, atol=model["tolerance"])
