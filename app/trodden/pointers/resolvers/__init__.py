"""The built-in resolvers. Each imports its library only when it first runs."""
