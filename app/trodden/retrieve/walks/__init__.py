"""Walks: from the best matches along links, steered by what outcomes have taught."""
