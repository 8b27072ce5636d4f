"""What a predicate asserts of its subject: an attribute, a value and a change. None of it needs a parser."""
