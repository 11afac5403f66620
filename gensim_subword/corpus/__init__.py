"""Files, records and tokenisers, down to the encoded corpus."""
