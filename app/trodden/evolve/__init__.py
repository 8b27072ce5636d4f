"""What consolidation makes of the store: duplicates, summaries, patterns and routines."""
