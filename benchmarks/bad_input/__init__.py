"""Bad input: generated requests, fuzzed parsers, the stated limits, and text built to be slow."""
