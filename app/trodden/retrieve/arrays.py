"""The array types of this package, and the few operations on them that several stages share."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
_Scalar = TypeVar("_Scalar", bound=np.generic)


def grown(array: NDArray[_Scalar], length: int) -> NDArray[_Scalar]:
    larger = np.zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def largest(values: NDArray[Any], count: int) -> Rows:
    """The places of the `count` largest values, in no order."""
    if count >= len(values):
        return np.arange(len(values))
    return values.argpartition(-count)[-count:]


def rounded(values: Floats) -> NDArray[np.float64]:
    """To three decimals, for showing."""
    thousandths: NDArray[np.float64] = np.rint(values * np.float64(1000))
    return thousandths / 1000


def starts_of(lengths: NDArray[Any]) -> Rows:
    """Where each of several runs begins, when they are laid end to end."""
    starts: Rows = lengths.cumsum(dtype=np.intp) - lengths
    return starts
