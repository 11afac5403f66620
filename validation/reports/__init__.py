"""Reports for people: a document, laid out on the terminal or as one HTML page."""
