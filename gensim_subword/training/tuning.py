"""Every tuned number that shapes the weights, with its reason.

A change is *stale* while it is held back from the shared rows. Stale changes are blind to one
another, so they mend the same error twice, and too many of them overshoot.
"""

# The update

# The inputs of a minibatch are all scored against the same targets. More overshoot in wide windows.
MINIBATCH = 10
# Alike inputs x move a target's scores by up to alpha × Σ|x|² times their error, and an error falls
# by at most a quarter of that. So up to this sum a minibatch cannot overshoot.
MINIBATCH_PUSH = 4
# Centres that one fetch of rows serves: a held word's, or a set of CBOW's negatives'. More saves
# little, and at 32 the negatives cost two points on analogies.
REUSE = 8
# Windows that a set of negatives serves, with running targets. At 8 it costs a point on rare words.
WINDOW_REUSE = 2
# Sets of negatives in use at once, so that a context word meets a different one at each centre.
NEGATIVE_SETS = 16
# Ordinary steps that one counts as when it moves a word by all its rows, as under the sum rule, or
# by a whole path of the tree.
LONG_STEP = 4

# Blocks, in positions of the corpus

# A longer block holds words for longer, which saves memory traffic. Past this it saves little more.
LONGEST_BLOCK = 49_152
# A shorter one is not worth planning. Where even this is too stale, no word is held.
SHORTEST_BLOCK = 128
# Workers stop only between blocks, so one takes at most this many multiplications: about 0.1 s.
BLOCK_COST = 500_000_000
# An epoch reads from this many places in turn, so that a sorted corpus arrives well mixed while a
# disk still sees only a few sequential streams.
STREAMS = 16
# A corpus of fewer words than the first is learned in few steps. Its blocks shorten until an epoch
# has as many as the second.
LARGE_CORPUS, FEWEST_BLOCKS = 2_000_000, 400

# Staleness

# Uses that all the workers together may hold back from one word or one row. A node of the tree
# that one block passes more often is too busy to share, and that block settles it.
STALE_USES = 64
# The same from all the rows of a typical word. A free worker holds about a quarter of its most.
STALE_IN_A_WORD = 4 * STALE_USES
# Parallel changes to a row add up to this many times their mean. From 2, a row that each has fully
# mended would swing ever wider.
OVERLAP = 1.5
# Uses that mend most of a row's error. Changes from fewer are damped less, in proportion.
SETTLING_USES = 16

# Reproducible training

# Blocks that train blind to one another, and so the most workers that can be used.
BLOCKS_A_ROUND = 8
# Their length in gensim's default skip-gram. A round holds back the targets' changes too.
ROUND_BLOCK = 1024
# So a typical word may have only this load. At 64, a small alphabet diverged.
STALE_IN_A_ROUND = 24

# The start, and documents

# CBOW's output rows start within this of zero, over the root of their size. From zeros, its
# averaged inputs spend much of the first epoch growing out of their tiny start.
# That head start also lowers the cosines, by more than 0.05 in a corpus of a million words, so it
# shrinks in proportion below the second.
CBOW_START, FULL_START = 1 / 3, 4_000_000
# A document's own tag takes longer steps than a word, for it is met far less often. In DM it is
# also just one of some seven inputs, and learns little at gensim's rate.
DBOW_TAG_RATE, DM_TAG_RATE = 2, 8
# That makes up for short training. Past this product of `alpha` and the epochs, the rate falls in
# proportion, down to gensim's, or a tag would learn its document by heart.
SHORT_TRAINING = 0.5

# A cluster

# Shards learn blind to one another, so each one needs this many merges.
ROUNDS_A_SHARD = 40
# Words that a shard trains in a round. Copies of a young model part quickly, so rounds start at the
# first. A thread trains the second in the 20 ms or so that each shard adds to a merge.
SHORTEST_ROUND, WORTHWHILE_ROUND = 4_000, 40_000
# Rare rows wait for a full merge, so every shard changes them blindly. The share of all uses that
# they may take is the first over the shards; under the second, nearly every row would be busy.
RARE_USES, FEWEST_RARE_USES = 0.4, 0.1
# The part of a round that is trained while the last one is merged. The rest lets busy rows settle
# after the merge; with none, their changes would swing ever wider.
HEAD_START = 1 / 2
# Every row is merged this many times, and whenever a shard has trained as many words as the second.
# That bounds what a lost worker costs, and the time between checkpoints.
STAGES, LONGEST_STAGE = 5, 1_000_000_000
