"""Settings, corpora, n-grams, sampling and kernels. Nothing here knows about models."""
