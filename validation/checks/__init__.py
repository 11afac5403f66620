"""One module for each family of checks. Each has `run(check, subject, trial)`."""
