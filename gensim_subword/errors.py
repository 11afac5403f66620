"""The errors that are ours. Each extends what a gensim pipeline already catches."""


class UnknownWordError(KeyError):
    """An unseen word reaches no trained row, so it has no direction to compare."""

    __module__ = "gensim_subword"  # the public path, for pickles

    def __str__(self) -> str:
        return str(self.args[0])


class NothingToLearnError(ValueError, RuntimeError):
    """The corpus and the settings leave nothing to train on."""


class SupervisedModelError(ValueError, NotImplementedError):
    """A fastText file holds a classifier, not word vectors."""


class DivergenceError(FloatingPointError):
    """The weights grew without bound."""
