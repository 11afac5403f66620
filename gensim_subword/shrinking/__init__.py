"""Making a model smaller: fewer words, fewer dimensions, a refitted table, or quantised rows."""
