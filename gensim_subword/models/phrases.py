"""Finding a corpus's phrases with gensim's `Phrases`, and keeping them as data."""

import logging
from typing import TypeAlias

from gensim.models.phrases import ENGLISH_CONNECTOR_WORDS, FrozenPhrases, Phrases

from ..corpus.encoded import EncodedCorpus
from ..corpus.phrases import PhraseTable, sentences_of
from ..settings import Settings
from ..text.stop_words import ENGLISH

logger = logging.getLogger(__name__)

PhraseChoice: TypeAlias = bool | Phrases | FrozenPhrases

# Normalised mutual information means the same in a corpus of any size. gensim's default does not.
_SCORING = {"scoring": "npmi", "threshold": 0.4}
_FEWEST_USES = 5  # Rarer pairs meet by chance.


def table_for(choice: PhraseChoice, settings: Settings) -> PhraseTable | None:
    if choice is False or choice is None:
        return None
    if settings.tokenizer == "trigrams":
        raise ValueError("phrases join whole words, so they cannot go with tokenizer='trigrams'")
    if choice is True:
        return PhraseTable(phrases=None, connectors=ENGLISH_CONNECTOR_WORDS, delimiter="_")
    if not isinstance(choice, Phrases | FrozenPhrases):
        raise TypeError(
            f"phrases must be True, False, or gensim's Phrases or FrozenPhrases; got {choice!r:.60}"
        )
    return _table_of(choice)


def find_phrases(corpus: EncodedCorpus, min_count: int) -> PhraseTable:
    if odd := [word for word in corpus.words if not isinstance(word, str)]:
        raise TypeError(f"phrases are made of strings, and the corpus has the token {odd[0]!r}")
    options = {"min_count": max(min_count, _FEWEST_USES), **_SCORING}
    table = _table_of(
        Phrases(sentences_of(corpus), connector_words=ENGLISH_CONNECTOR_WORDS, **options)
    )
    # "has been" and "such as" are grammar, and once joined they would pass for words with a topic.
    found = table["phrases"] or ()
    table["phrases"] = frozenset(each for each in found if not ENGLISH.issuperset(each.split("_")))
    if not table["phrases"]:
        logger.warning("no phrases were found: no two words go together often enough")
    return table


def _table_of(found: Phrases | FrozenPhrases) -> PhraseTable:
    scores = found.export_phrases() if isinstance(found, Phrases) else found.phrasegrams
    return PhraseTable(
        phrases=frozenset(phrase for phrase, score in scores.items() if score > found.threshold),
        connectors=frozenset(found.connector_words),
        delimiter=found.delimiter,
    )
