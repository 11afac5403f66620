"""One module for each file format, and one registry of them all."""
