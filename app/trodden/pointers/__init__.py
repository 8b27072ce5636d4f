"""Recipes, the resolvers that run them, and the rules for freshness, cost and what a value may show."""
