"""Bounds on what a caller may send. Each is well above what real callers send; `docs/limits.md` lists them."""

MAX_BODY_BYTES = 32 * 1024 * 1024
MAX_IMPORT_BYTES = 4 * 1024**3
MAX_NESTING = 64
MAX_VALUES = 500_000
MAX_TEXT = 1_000_000
MAX_FACT = 10_000
MAX_QUERY = 200_000
MAX_LABEL = 256
MAX_REASON = 1_000
MAX_MESSAGES = 1_000
MAX_IDS = 10_000
MAX_METADATA_BYTES = 32 * 1024
MAX_PAGE = 1_000
MAX_RESULTS = 200
