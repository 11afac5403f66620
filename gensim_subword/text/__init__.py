"""Vectors for queries, sentences and paragraphs."""
