"""How many of the texts' tokens had no vector."""

import logging
from dataclasses import dataclass

logger = logging.getLogger(__name__)

_WORRYING_SHARE = 0.1  # Text of the model's own kind loses a few in a hundred, without subwords.


@dataclass(frozen=True)
class Tally:
    """Stop words count as tokens, and not as skipped: the caller asked to lose them."""

    tokens: int = 0
    skipped: int = 0

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.tokens + other.tokens, self.skipped + other.skipped)

    def __str__(self) -> str:
        return f"skipped {self.skipped:,} of {self.tokens:,} tokens ({self.share:.1%})"

    @property
    def share(self) -> float:
        return self.skipped / max(self.tokens, 1)

    def warn_if_many(self) -> None:
        if self.share > _WORRYING_SHARE:
            logger.warning("%s, which have no vector; the method 'hybrid' skips none", self)
