"""Choosing the words, their order and their chances of being kept, exactly as gensim does."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Ints
from ..corpus.encoded import EncodedCorpus, Segment, Word, check_length
from ..corpus.scanning import count_until_full
from ..errors import NothingToLearnError
from ..settings import Settings, whole_number
from .sampling import ALWAYS, keep_thresholds

TrimRule = Callable[[Word, int, int], int | None]

_DISCARD, _KEEP = 1, 2  # what a trim rule returns: gensim's RULE_DISCARD and RULE_KEEP
NULL_WORD = "\0"


@dataclass(frozen=True)
class TokenCounts:
    """Every distinct token, in the order first seen, with its count."""

    words: list[Word]
    counts: Ints

    @classmethod
    def of_corpus(
        cls, corpus: EncodedCorpus, max_size: int | None, trim_rule: TrimRule | None
    ) -> "TokenCounts":
        """With `max_size`, rare words are forgotten along the way, by a bar that keeps rising."""
        if not max_size or len(corpus.words) <= max_size:
            return cls(corpus.words, corpus.counts)
        return cls.of_segments([(corpus.words, corpus.chunks())], max_size, trim_rule)

    @classmethod
    def of_segments(
        cls, segments: Iterable[Segment], max_size: int, trim_rule: TrimRule | None
    ) -> "TokenCounts":
        seen, bar, offset = cls([], np.zeros(0, np.int64)), 0, 0
        for new_words, chunks in segments:
            index = dict(zip(seen.words, range(1, len(seen.words) + 1), strict=True))
            new = (index.setdefault(word, len(index) + 1) for word in new_words)
            numbers = np.array([0, *new], np.uint32)
            words, live = list(index), len(seen.words)
            counts, first_seen = np.zeros((2, len(words) + 1), np.int64)
            counts[1 : live + 1], first_seen[1 : live + 1] = seen.counts, np.arange(-live, 0)
            for tokens in map(numbers.__getitem__, chunks):
                at = 0
                while at < len(tokens):
                    at, live = count_until_full(
                        tokens, offset, at, counts, first_seen, live, max_size
                    )
                    if live > max_size and tokens[at - 1] == 0:
                        bar, types = bar + 1, np.flatnonzero(counts)
                        listed = [words[kind - 1] for kind in types] if trim_rule else []
                        kept = cls(listed, counts[types]).passing(bar, trim_rule)
                        counts[types[~kept]], live = 0, int(kept.sum())
                offset += len(tokens)
            types = np.flatnonzero(counts)
            types = types[np.argsort(first_seen[types])]
            seen = cls([words[kind - 1] for kind in types.tolist()], counts[types])
        return seen

    @classmethod
    def of_counts(cls, counts: Mapping[Word, int]) -> "TokenCounts":
        checked = [whole_number(f"the count of {word!r}", n, 0) for word, n in counts.items()]
        return cls(list(counts), np.array(checked, np.int64))

    def min_count(self, settings: Settings) -> int:
        """The count that a word needs, once `max_final_vocab` is allowed for."""
        limit = settings.max_final_vocab
        if limit is None:
            return settings.min_count
        first_left_out = np.sort(self.counts)[-1 - limit] if limit < len(self.counts) else 0
        return max(settings.min_count, int(first_left_out) + 1)

    def passing(self, min_count: int, trim_rule: TrimRule | None) -> Bools:
        passes = self.counts >= min_count
        if trim_rule is not None:
            for i, (word, count) in enumerate(zip(self.words, self.counts.tolist(), strict=True)):
                verdict = trim_rule(word, count, min_count)
                passes[i] = verdict == _KEEP or (passes[i] and verdict != _DISCARD)
        return passes

    def report(self, settings: Settings, trim_rule: TrimRule | None) -> dict[str, int]:
        """What a vocabulary would keep of these, under the keys of gensim's `prepare_vocab`."""
        kept = self.counts[self.passing(self.min_count(settings), trim_rule)]
        chances = keep_thresholds(kept, settings.sample) / ALWAYS
        return {
            "drop_unique": len(self.counts) - len(kept),
            "retain_total": int(kept.sum()),
            "downsample_unique": int((chances < 1).sum()),
            "downsample_total": int(chances @ kept),
            "num_retained_words": len(kept),
        }


@dataclass(frozen=True)
class Vocabulary:
    words: list[Word]
    counts: Ints
    keep: Ints  # each word's chance of surviving subsampling, as a fraction of 2**32 - 1

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def counted(cls, words: list[Word], counts: Ints, sample: float) -> "Vocabulary":
        return cls(words, counts, keep_thresholds(counts, sample))

    @classmethod
    def choose(
        cls, seen: TokenCounts, settings: Settings, trim_rule: TrimRule | None
    ) -> "Vocabulary":
        chosen = np.flatnonzero(seen.passing(seen.min_count(settings), trim_rule))
        if not len(chosen):
            raise NothingToLearnError(_why_empty(seen, settings, trim_rule))
        words, counts = [seen.words[i] for i in chosen.tolist()], seen.counts[chosen]
        _check_lengths(words)
        keep = keep_thresholds(counts, settings.sample)
        if settings.null_word and NULL_WORD not in words:
            words, counts, keep = [*words, NULL_WORD], np.append(counts, 1), np.pad(keep, (0, 1))
        if not settings.sorted_vocab:
            return cls(words, counts, keep)
        # Among equal counts, the word seen later comes first.
        order = np.argsort(counts, kind="stable")[::-1]
        return cls([words[i] for i in order.tolist()], counts[order], keep[order])

    def updated(
        self, seen: TokenCounts, settings: Settings, trim_rule: TrimRule | None
    ) -> "Vocabulary":
        """Old words keep their indexes and new ones follow. Subsampling follows the new text."""
        passes = seen.passing(seen.min_count(settings), trim_rule)
        index = {word: i for i, word in enumerate(self.words)}
        for i in np.flatnonzero(passes).tolist():
            index.setdefault(seen.words[i], len(index))
        places = np.array([index.get(word, -1) for word in seen.words], np.int64)
        added = (0, len(index) - len(self))
        counts, keep = np.pad(self.counts, added), np.pad(self.keep, added)
        counts[places[places >= 0]] += seen.counts[places >= 0]
        keep[places[passes]] = keep_thresholds(seen.counts[passes], settings.sample)
        _check_lengths([seen.words[i] for i in np.flatnonzero(passes).tolist()])
        return Vocabulary(list(index), counts, keep)


def _check_lengths(words: list[Word]) -> None:
    check_length(max(map(str, words), key=len, default=""))


def _why_empty(seen: TokenCounts, settings: Settings, trim_rule: TrimRule | None) -> str:
    if not seen.words:
        return "the corpus has no words; if it is an iterator, it may have been read already"
    commonest = int(seen.counts.max())
    if commonest < settings.min_count:
        return (
            f"no word occurs min_count={settings.min_count} times (the commonest occurs "
            f"{commonest}); lower min_count or use more text"
        )
    if commonest < seen.min_count(settings):
        return (
            f"over max_final_vocab={settings.max_final_vocab} words tie for first place; raise it"
        )
    return f"trim_rule {trim_rule!r} discards every word"
