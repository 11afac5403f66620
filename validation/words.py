"""Words in many scripts: some chosen for what they break, the rest generated from a seed."""

import random

AWKWARD = (
    *("a", "é", "中", "😀", "ab", "at", "the", "four", "aaaaaa", "banana", "<", ">", "<a>", "a><b"),
    *("e\u0301", "naïve", "Straße", "İstanbul", "tiếng", "хозяйка", "λόγος", "北海道", "テスト"),
    *("한국어", "مرحبا", "שלום", "हिन्दी", "ภาษาไทย", "👩\u200d👩\u200d👧", "🇫🇮", "𝔘𝔫𝔦", "\x7f\x80"),
    *("\u07ff\u0800", "\uffff\U00010000", "\U0010ffff", "rechtsschutzversicherung"),
)

_ALPHABETS = (
    [(0x61, 0x7A)],  # ASCII
    [(0x61, 0x7A), (0xC0, 0x17F)],  # accents
    [(0x61, 0x7A), (0x300, 0x36F)],  # combining marks
    [(0x3B1, 0x3C9)],  # Greek
    [(0x430, 0x44F)],  # Cyrillic
    [(0x5D0, 0x5EA), (0x627, 0x63A)],  # Hebrew and Arabic
    [(0x905, 0x939), (0x93E, 0x94D)],  # Devanagari
    [(0x4E00, 0x9FA5), (0x3041, 0x3096)],  # CJK and hiragana
    [(0xAC00, 0xD7A3)],  # Hangul
    [(0x1F600, 0x1F64F), (0x200D, 0x200D)],  # emoji and their joiner
    [(0x21, 0x7E), (0xA1, 0x7FF), (0x4E00, 0xD7FF), (0x10000, 0x10FFFF)],  # 1 to 4 bytes, mixed
)


def generated_words(count: int, seed: int = 0, shortest: int = 1) -> list[str]:
    """`count` distinct words of up to ten characters, from each alphabet in turn."""
    draw = random.Random(seed)
    words: dict[str, None] = {}
    while len(words) < count:
        ranges = _ALPHABETS[len(words) % len(_ALPHABETS)]
        length = draw.randint(shortest, 10)
        words["".join(chr(draw.randint(*draw.choice(ranges))) for _ in range(length))] = None
    return list(words)
