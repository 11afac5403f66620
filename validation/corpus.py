"""The text that both trainers see."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, cycle
from pathlib import Path

from gensim.test.utils import datapath

from .words import AWKWARD, generated_words

MAX_WORDS = 2_000_000
LONGEST_WORD = 1000
_LONGEST_SENTENCE = 10_000  # gensim drops the rest


@dataclass(frozen=True)
class Corpus:
    name: str
    sentences: list[list[str]]

    @classmethod
    def read(
        cls, sentences: Iterable[Iterable[str]], name: str = "corpus", max_words: int = MAX_WORDS
    ) -> "Corpus":
        """Keep the first `max_words` words, in sentences short enough for gensim."""
        kept: list[list[str]] = []
        room = max_words
        for sentence in sentences:
            if isinstance(sentence, str):
                raise TypeError("each sentence must be a list of words, so tokenise the text first")
            words = list(sentence)
            for start in range(0, min(len(words), room), _LONGEST_SENTENCE):
                end = min(start + _LONGEST_SENTENCE, room)
                kept.append([sys.intern(word) for word in words[start:end]])
            room -= len(words)
            if room < 0:
                name += f" (its first {max_words:,} words)"
                break
        corpus = cls(name, kept)
        if not kept:
            raise ValueError(f"{name} holds no words")
        if (longest := max(map(len, corpus.counts))) > LONGEST_WORD:
            raise ValueError(
                f"{name} has a word of {longest:,} characters, and the limit is {LONGEST_WORD:,}. "
                "Put spaces between its words."
            )
        if any("\0" in word for word in corpus.counts):
            raise ValueError(f"{name} holds NUL, which .bin cannot store. Is its encoding utf-16?")
        return corpus

    @classmethod
    def shipped(cls) -> "Corpus":
        """The news that gensim ships, in lower case, and a few lines in other scripts."""
        lines = Path(datapath("lee_background.cor")).read_text("utf-8").lower().splitlines()
        sentences = [re.findall(r"\w+", line) for line in lines]
        others = list(dict.fromkeys([*AWKWARD, *generated_words(44)]))
        sentences += [others[start::8] for start in range(8)] * 5
        return cls.read(sentences, "gensim's Lee corpus, with words in many scripts")

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(chain.from_iterable(self.sentences))

    def excerpt(self, length: int) -> list[list[str]]:
        """The first `length` words of at most 24 characters, mixed with awkward ones."""
        words = (word for word in chain.from_iterable(self.sentences) if len(word) <= 24)
        mixed, awkward = [], cycle(AWKWARD)
        for position in range(length):
            mixed.append(next(awkward) if position % 7 == 3 else next(words, None) or next(awkward))
        sentences, start = [], 0
        for size in cycle((12, 1, 30, 2, 7)):
            if start >= length:
                break
            sentences.append(mixed[start : start + size])
            start += size
        return sentences
