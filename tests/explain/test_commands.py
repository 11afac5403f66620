import pytest

from benchmarks.toy_corpus import PLAIN, make_corpus, train
from gensim_subword import Word2Vec


def lines_of(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_nearest_lists_what_the_library_finds(command, toy, toy_file):
    status, out, errors = command("nearest", toy_file, "playing", "-n", 3)
    expected = [f"{word} {cosine:.3f}" for word, cosine in toy.wv.most_similar("playing", topn=3)]
    assert (status, lines_of(out)[2:], errors) == (0, expected, "")


@pytest.mark.parametrize("name", ["nearest", "explain"])
def test_an_accident_is_warned_of(command, toy_file, name):
    status, _, errors = command(name, toy_file, "queue")
    assert (status, errors.startswith("warning: the vector of 'queue' is an accident")) == (0, True)


def test_nearest_answers_the_rest_and_then_fails_for_an_empty_word(command, toy_file):
    status, out, errors = command("nearest", toy_file, "zap", "bank 😀")
    assert (status, out) == (1, command("nearest", toy_file, "bank")[1])
    assert [line[:14] for line in errors.splitlines()] == ["warning: '😀' h", "error: 'zap' h"]
    assert command("nearest", toy_file, "queue", "--owned-pieces-only")[0] == 1


@pytest.mark.parametrize("name", ["nearest", "explain"])
def test_a_query_is_normalised_as_the_corpus_was(command, tmp_path, name):
    train(make_corpus(1), 1, tokenizer="words").save(path := tmp_path / "model")
    assert command(name, path, "Market!") == command(name, path, "market")


def test_explain_shows_each_piece(command, toy_file):
    status, out, _ = command("explain", toy_file, "playing", "zap", "bank")
    assert status == 0
    assert {"playing: spelling", "zap: empty", "bank: known"} <= set(lines_of(out))
    assert "playin 1312 accident ayed>" in lines_of(out)
    assert "16 in known words, 1 in a trained row by accident, 5 untrained" in out
    assert out.count("Nearest:") == 2


def test_explain_describes_the_table(command, toy_file):
    facts = {"Distinct pieces 279", "Rows occupied 260", "Rows never written 1,740"}
    assert facts <= set(lines_of(command("explain", toy_file)[1]))


def test_words_are_shown_as_text(command, tmp_path):
    words = ["[/b]", ":smile:", "a\x1b[2Jb", "\udcff"]
    train([[*words, "play"]] * 20, 1).save(path := tmp_path / "model")
    for name in "nearest", "explain":
        status, out, _ = command(name, path, "play", *words)
        assert status == 0
        assert all(word in out for word in ("[/b]", ":smile:", r"a\x1b[2Jb", r"\udcff"))


def test_a_model_without_pieces_says_so(command, tmp_path):
    Word2Vec(make_corpus(1), **PLAIN).save(path := tmp_path / "model")
    assert command("nearest", path, "play")[0] == 0
    for name in "nearest", "explain":
        status, _, errors = command(name, path, "playing")
        assert (status, "has no n-grams" in errors) == (1, True)
