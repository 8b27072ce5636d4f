"""Pieces of regular expressions."""


def repeated(pattern: str) -> str:
    """`pattern` any number of times, never given back, so that a long text costs neither backtracking nor memory.

    Before Python 3.11.5, which includes Debian 12's, a possessive group keeps whatever its last, failed try had read
    (CPython gh-100061). A last alternative that fails without reading puts the position back.
    """
    return f"(?:{pattern}|(?!))*+"
