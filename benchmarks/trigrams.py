"""Letter trigrams against subwords, on misspelt, stretched and run-together words.

python -m benchmarks.trigrams DATA WORD_MODEL TRIGRAM_MODEL
"""

import argparse
import random
import re
from pathlib import Path

import numpy as np

from gensim_subword import TextEncoder, load

EXAMPLES = "cooool", "besthoteldeal.com", "cheapflighttickets.net", "recieve"


def make_cases(data: Path, known: list[str]) -> dict[str, list[tuple[str, str]]]:
    """Pairs of an unseen spelling and a known word that should be among its ten nearest."""
    lines = (data / "typos/wikipedia.tsv").read_text("utf-8").lower().splitlines()
    chance = random.Random(1)
    common = [word for word in known[200:5000] if len(word) >= 4 and re.search("[aeiou]", word)]
    stretched = [
        (re.sub("([aeiou])", r"\1\1\1", w, count=1), w) for w in chance.sample(common, 500)
    ]
    names = [chance.sample(common, 3) for _ in range(299)]
    cases = {
        "Typos": [tuple(line.split("\t")) for line in lines],
        "Stretched": stretched,
        "Run together": [("".join(name) + ".com", word) for name in names for word in name],
    }
    words = set(known)
    return {
        name: [(odd, word) for odd, word in pairs if odd not in words and word in words]
        for name, pairs in cases.items()
    }


def nearest(encoder: TextEncoder, texts: list[str], index: np.ndarray) -> np.ndarray:
    """Each text's ten nearest rows of `index`, in no order."""
    vectors = encoder.transform(texts)
    batches = np.array_split(vectors, len(vectors) // 256 + 1)
    return np.vstack([np.argpartition(batch @ index.T, -10)[:, -10:] for batch in batches])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "data", "word_model", "trigram_model":
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    subwords, trigrams = load(arguments.word_model).wv, load(arguments.trigram_model).wv
    known = subwords.index_to_key
    cases = make_cases(arguments.data, known)

    for label, wv in ("subwords", subwords), ("trigrams", trigrams):
        encoder = TextEncoder(wv)
        index = encoder.transform(known)
        print(label)
        for name, pairs in cases.items():
            found = nearest(encoder, [odd for odd, _ in pairs], index)
            right = np.array([subwords.key_to_index[word] for _, word in pairs])
            share = (found == right[:, None]).any(axis=1).mean()
            print(f"  {name}: {100 * share:.1f}% of {len(pairs):,}")
        for text, cosines in zip(EXAMPLES, encoder.transform(EXAMPLES) @ index.T, strict=True):
            print(f"  {text}:", *(known[at] for at in np.argsort(-cosines)[:6]))

        # Each run-together name looks for its own words, spaced, among all the names.
        names: dict[str, str] = {}
        for name, word in cases["Run together"]:
            names[name] = f"{names.get(name, '')} {word}"
        names["besthoteldeal.com"] = "best hotel deal"
        cosines = encoder.transform(list(names)) @ encoder.transform(list(names.values())).T
        share = np.mean(cosines.argmax(axis=1) == np.arange(len(names)))
        print(f"  A name finds its phrase first: {100 * share:.1f}% of {len(names)}")
        own, other = cosines[-1, -1], cosines[-1, :-1].max()
        print(f"  besthoteldeal.com: {own:.2f} with its phrase, at most {other:.2f} with another")


if __name__ == "__main__":
    main()
