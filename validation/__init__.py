"""Checks that an implementation of FastText conforms to gensim."""
