"""A report as a table on the terminal, or as one HTML page."""
