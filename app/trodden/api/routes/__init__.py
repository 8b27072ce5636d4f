"""Routes, one module a subject. Each parses, calls a use case, and shapes the reply."""
