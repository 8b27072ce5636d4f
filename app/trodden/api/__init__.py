"""The HTTP surface: routes, schemas, keys and problem documents."""
