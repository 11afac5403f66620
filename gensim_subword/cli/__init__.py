"""The `gensim-subword` command, one module for each subcommand."""
