import json

import numpy as np
import pytest
from gensim.models import KeyedVectors
from scipy.stats import spearmanr

from gensim_subword.evaluation.question_sets import QuestionSet, read_set, shipped_sets
from gensim_subword.evaluation.scoring import Scorer

PAIRS = [["play", "plays"], ["playing", "say"], ["play", "bank"], ["zap", "cash"]]
RATINGS = [9.5, 6.0, 1.0, 2.0]
CLEAN = "".join(f"{a}\t{b}\t{rating}\n" for (a, b), rating in zip(PAIRS, RATINGS, strict=True))


def table(row, header=""):
    rows = enumerate(zip(PAIRS, RATINGS, strict=True))
    return "\n".join([header, *(row.format(a=a, b=b, r=r, n=n) for n, ((a, b), r) in rows)])


def test_unseen_words_are_composed_and_empty_ones_count_as_unrelated(toy):
    cosines = [toy.wv.similarity(*pair) for pair in PAIRS[:3]] + [0]
    shouted = [[word.upper() for word in pair] for pair in PAIRS]
    score = Scorer(toy.wv).score(QuestionSet("", "similarity", shouted, RATINGS))
    assert score.value == pytest.approx(100 * spearmanr(cosines, RATINGS)[0])
    assert (score.scored, score.composed, score.without_vector) == (4, 1, 1)


def test_typos_are_unseen_misspellings_of_known_words(toy):
    hit, miss, empty = ["markett", "market"], ["markett", "play"], ["zap", "cash"]
    pairs = [hit, miss, empty, ["play", "say"], ["playng", "playing"]]
    score = Scorer(toy.wv).score(QuestionSet("", "typos", pairs, []))
    assert (score.value, score.questions, score.scored) == (pytest.approx(100 / 3), 5, 3)


@pytest.mark.parametrize("limit", [14, 30])
def test_analogies_are_scored_as_gensim_scores_them(tmp_path, limit):
    draw = np.random.default_rng(0)
    words = list(draw.permutation([*"abcdefghijklmnop", *"ABCD"]).tolist())
    wv = KeyedVectors(3)
    wv.add_vectors(words, draw.normal(size=(len(words), 3)))
    # gensim takes the commonest case of a word even when it is known as written.
    forms = list({word.lower(): word for word in reversed(words)}.values())
    lines = [" ".join(draw.choice(forms, 4, replace=False)) for _ in range(400)]
    (path := tmp_path / "analogies.txt").write_text(": section\n" + "\n".join(lines))
    expected = wv.evaluate_word_analogies(str(path), restrict_vocab=limit)[0]
    assert Scorer(wv, limit).score(read_set(path)).value == pytest.approx(100 * expected)


def test_the_shipped_sets_are_read_whole():
    sizes = [(each.kind, len(each.words)) for each in shipped_sets()]
    assert sizes == [("similarity", 353), ("similarity", 999), ("analogies", 19544)]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "My pairs\nWord 1,Word 2,Human (mean)\n" + CLEAN.replace("\t", ", ") + ",,\n",
        "# note\n" + CLEAN.replace("\t", ";").replace("zap", '"zap"'),
        CLEAN.replace("\t", "  ").strip(),
        "#word1\tword2\tscore\n" + CLEAN + "#the end\n",
        CLEAN.replace("\t", ";").replace(".", ","),
        table("{r}\t{a}\t{b}"),
        table("{a} {r} {b}"),
        table("{a}\t{b}\tN\t{r}"),
        table("{a}\t{b}\t{r}\t3\t{n}.5"),
        table("{n},{a},{b},{r}", ",word1,word2,score"),
        table("p{n},{r},{a},{b},0.{n}", "pair,similarity,Word 1,Word 2,SD"),
        table("{a}\t{b}\tN\t4.{n}\t{r}", "word1\tword2\tPOS\tconc(w1)\tSimLex999"),
    ],
)
def test_a_set_is_read_however_it_was_saved(tmp_path, text):
    (path := tmp_path / "pairs").write_bytes(text.encode())
    assert read_set(path) == QuestionSet("pairs", "similarity", PAIRS, RATINGS)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n", "no questions"),
        (b"one\ntwo\n", "1 column"),
        (CLEAN.replace("9.5", "9,5").encode(), "line 1: expected two words and a score"),
        (CLEAN.replace("9.5", "n/a").encode(), "line 1"),
        (CLEAN.replace("9.5", "").encode(), "line 1"),
        (CLEAN.replace("6.0", "nan").encode(), "line 2"),
        (CLEAN.replace("\tbank", "").encode(), "line 3"),
        (f"{CLEAN}#metoo\tprotest\thigh\n".encode(), "line 5"),
        (table("p{n},{a},{b},{r}").encode(), "--columns, from 1, 2, 3, 4"),
        (table("{a},{b},{r},{n}.5", "x,y,first,second").encode(), "--columns, from x, y, first"),
        (CLEAN.replace("9.5", "#DIV/0!").encode(), "line 1"),
        (CLEAN.replace("9.5", "about 9.5").encode(), "line 1"),
        (table("{r},{a},{b}", "score,x,y").replace("9.5", "n/a").encode(), "line 2"),
        (CLEAN.encode("utf-16"), "encoding"),
        (CLEAN.encode("utf-16-le"), "encoding"),
    ],
)
def test_a_bad_set_is_refused_with_its_cause(tmp_path, content, cause):
    (path := tmp_path / "pairs").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        read_set(path)


@pytest.mark.parametrize("separator", ["\t", ",", " "])
def test_words_may_start_like_comments(tmp_path, separator):
    pairs = [["#metoo", "#protest"], ["play", "#metoo"], [":)", "happy"], ["#1", "best"]]
    lines = [separator.join([*pair, str(n)]) for n, pair in enumerate(pairs)]
    (path := tmp_path / "pairs").write_text("\n".join(["# a b 1", ": part", *lines]))
    assert read_set(path) == QuestionSet("pairs", "similarity", pairs, [0, 1, 2, 3])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "word,misspelling,count\nthe,teh,9\n#metoo,#metooo,2",
            [["teh", "the"], ["#metooo", "#metoo"]],
        ),
        ("0,teh,the\n1,adn,and\n2,fo,of", [["teh", "the"], ["adn", "and"], ["fo", "of"]]),
        ("sex,a,b,c,d\nsex,e,f,g,h", [[*"abcd"], [*"efgh"]]),
    ],
)
def test_other_sets_may_have_more_columns(tmp_path, text, words):
    (path := tmp_path / "set").write_text(text)
    assert read_set(path).words == words


@pytest.mark.parametrize(("header", "columns"), [("", "3,4,2"), ("id,mine,x,y,yours", "X,y,mine")])
def test_columns_can_be_named(command, toy, toy_file, tmp_path, header, columns):
    (path := tmp_path / "pairs").write_text(table("p{n},{r},{a},{b},{n}.5", header))
    expected = Scorer(toy.wv).score(QuestionSet("", "similarity", PAIRS, RATINGS)).value
    out = command("evaluate", toy_file, path, "--json", "--columns", columns)[1]
    assert json.loads(out)[0]["value"] == expected


def test_the_command_scores_files(command, toy, toy_file, tmp_path):
    (path := tmp_path / "[b]pairs").write_text(CLEAN)
    expected = Scorer(toy.wv).score(read_set(path)).value
    status, out, _ = command("evaluate", toy_file, path)
    assert (status, out.splitlines()[2].split()[:2]) == (0, ["[b]pairs", f"{expected:.1f}"])
    assert json.loads(command("evaluate", toy_file, path, "--json")[1])[0]["value"] == expected


def test_the_command_fails_if_nothing_can_be_scored(command, toy_file, tmp_path):
    (path := tmp_path / "analogies").write_text("a b c d\n")
    status, _, errors = command("evaluate", toy_file, path)
    assert (status, errors.startswith("error: nothing could be scored")) == (1, True)
