import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gensim_subword.corpus.tokenizers import TOKENIZERS, letter_trigrams, token_trigrams, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("best hotel deal", "bes est hot ote tel dea eal"),
        ("A tax on TEA!", "a tax on tea"),
        ("go.com", "go com"),
        ("Größe", "grö röß öße"),
        (" ... ", ""),
    ],
)
def test_letter_trigrams(text, expected):
    assert letter_trigrams(text) == expected.split()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Call me Ishmael—some years ago, 1851.", "call me ishmael some years ago 1851"),
        ("the _Pequod_ of new_york ___", "the pequod of new_york"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("தமிழ், مُحَمَّد", "தமிழ் مُحَمَّد"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("ภาษา\u200bไทย", "ภาษา ไทย"),
        ("Cafe\u0301 CAFÉ", "café café"),
        ("\ufeffco\u00adoperate\u00a0now", "cooperate now"),
        ("«Привет», 世界。", "привет 世界"),
        ("love ❤\ufe0f 👩\u200d🚀 \ud800", "love"),
    ],
)
def test_words_in_many_scripts(text, expected):
    assert words(text) == expected.split(" ")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(string.printable.replace("_", "") + "éЖ"))
def test_words_agree_with_the_usual_pattern(text):
    assert words(text) == re.findall(r"\w+", text.lower())


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text())
def test_trigrams_of_trigrams_are_the_same(text):
    assert token_trigrams(letter_trigrams(text)) == letter_trigrams(text)


def test_whitespace_keeps_case_and_punctuation():
    assert TOKENIZERS["whitespace"]("Hi,\tthere!\n") == ["Hi,", "there!"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't round 3.14 in C++ or C#.", "don't round 3.14 in c++ or c#"),
        ("We’ll pay £1,000.50, O’Brien; it’s C++11!", "we'll pay 1,000.50 o'brien it's c++11"),
        (
            "the whale's 'white' _hump_, the whales' end.Next",
            "the whale s white hump the whales end next",
        ),
        ("L'eau qu'il boit dell'anno", "l eau qu il boit dell anno"),
        ("a+b x++y +++ issue#12 #tag 5.x a,b", "a b x y issue 12 tag 5 x a b"),
        ("Cafe\u0301 п'ять हिन्दी।", "café п'ять हिन्दी"),
        ("... '' \0", ""),
    ],
)
def test_prose(text, expected):
    assert TOKENIZERS["prose"](text) == expected.split()


@settings(derandomize=True, deadline=None)
@given(st.text("acls19 '.,+#-\n"))
def test_prose_cuts_ascii_as_it_cuts_other_text(text):
    assert TOKENIZERS["prose"](text + " é") == [*TOKENIZERS["prose"](text), "é"]


def test_models_that_were_trained_with_words_keep_its_rule():
    assert words("Don't round 3.14 in C++") == ["don", "t", "round", "3", "14", "in", "c"]
