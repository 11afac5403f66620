"""A worker's share of an epoch, in one call that never comes back for the GIL."""

from ..arrays import Floats, Ints
from .block import train_block
from .compiling import kernel
from .copies import Copies, merge_all, take_copies
from .memory import fetch_add, peek
from .plan import Epoch, Objective, Plan, Text, plan_block
from .workspace import Network, Workspace

# The cells of `control`, which all workers share.
NEXT_TURN, STOP = 0, 1
# The cells of a worker's own `tally`.
LOSS, PREDICTIONS, KEPT, BLOCKS = 0, 1, 2, 3


@kernel
def run_freely(
    network: Network,
    objective: Objective,
    copies: Copies,
    text: Text,
    epoch: Epoch,
    last_turn: int,
    max_uses: int,
    plan: Plan,
    work: Workspace,
    control: Ints,
    tally: Floats,
) -> None:
    """Take the next block and train it without locks, until none is left."""
    take_copies(network, copies, work)
    while not peek(control, STOP):
        turn = fetch_add(control, NEXT_TURN, 1)
        if turn >= last_turn:
            break
        first, last, size = plan_block(text, objective, epoch, turn, plan)
        loss, predictions = train_block(
            network, objective, plan, first, last, size, max_uses, copies, int(tally[KEPT]), work
        )
        tally[LOSS] += loss
        tally[PREDICTIONS] += predictions
        tally[KEPT] += last - first
        tally[BLOCKS] += 1
    merge_all(network, copies, work)
