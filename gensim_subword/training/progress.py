"""What a long job says about itself while it runs."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str  # "reading" or "training"
    words: int  # so far in this stage, over all its epochs
    total_words: int | None = None
    epoch: int = 0  # from 1
    epochs: int = 0
    loss: float | None = None  # mean cost per prediction in this epoch so far


ProgressListener = Callable[[Progress], None]
