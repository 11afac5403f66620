"""Words that say little about a text's topic."""

import unicodedata
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from numbers import Integral
from typing import Any

StopWords = str | int | Collection[str] | None

# Function words only. The usual lists also drop "computer", "fire", "system" and "thin".
_ENGLISH = """
a an the this that these those each every either neither some any no none all both few many much
more most less least other others another such same own several various enough one two three
i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
she her hers herself it its itself they them their theirs themselves
anybody anyone anything everybody everyone everything nobody nothing somebody someone something
what whatever which whichever who whoever whom whose when whenever where whereas whereby wherein
wherever why how however whether
am is are was were be been being have has had having do does did doing done
can cannot could may might must shall should will would ought
s t d ll m re ve aren couldn didn doesn don hadn hasn haven isn shouldn wasn weren wouldn
about above across after against along among around as at before behind below beside besides
between beyond by despite down due during except for from in inside into of off on onto out over
per since through throughout to toward towards under until up upon via with within without
and or nor but so yet if unless because although though while than then thus hence therefore
again almost already also always else even ever here there just never not now often once only
perhaps quite rather still too very well further furthermore moreover indeed otherwise together etc
"""
ENGLISH = frozenset(_ENGLISH.split())
# The same words, for a tokeniser that leaves them joined.
CONTRACTIONS = frozenset(
    f"{word}'{end}"
    for word in ENGLISH | {"won", "let"}
    for end in ("s", "t", "d", "ll", "m", "re", "ve")
)


def choose_stop_words(choice: StopWords, by_frequency: Iterable[Any]) -> frozenset[str]:
    """Return the lower-cased words that `choice` stands for."""
    if isinstance(choice, str):
        if choice != "english":
            raise ValueError(
                f"stop_words={choice!r} is not a list that is built in. Give 'english', the words "
                "themselves, or how many of the model's most frequent words to drop."
            )
        return ENGLISH
    if isinstance(choice, bool | Iterator) or (isinstance(choice, Integral) and choice < 0):
        raise ValueError(f"stop_words must be 'english', a list of words or a count: {choice!r}")
    words = choice if isinstance(choice, Iterable) else islice(by_frequency, choice or 0)
    return frozenset(unicodedata.normalize("NFC", str(word).lower()) for word in words)
