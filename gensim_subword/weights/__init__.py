"""The tables of a model, composing a word from them, and freezing."""
