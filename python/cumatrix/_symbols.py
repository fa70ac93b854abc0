"""Tables of text, as the indexes of their symbols in an alphabet for each column."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray


def text_of(data: Any) -> NDArray[np.str_] | None:
    """Return a table's cells as text, or None if it is not a table that has any."""
    if not (isinstance(data, (list, tuple, np.ndarray)) or hasattr(data, "to_numpy")):
        return None
    cells = np.asarray(data)
    if cells.ndim != 2 or cells.dtype.kind not in "OSTU":
        return None
    if cells.dtype.kind == "O":
        if not any(isinstance(cell, str) for cell in cells.flat):
            return None
        for (row, column), cell in np.ndenumerate(cells):
            if not isinstance(cell, (str, int, np.integer, np.bool_)):
                raise ValueError(
                    f"X[{row}, {column}] is {cell!r}; a table with text needs text or a whole "
                    "number in each cell"
                )
    return np.array(cells.tolist(), np.str_)


def alphabets_of(text: NDArray[np.str_]) -> list[list[str]]:
    return [np.unique(column).tolist() for column in text.T]


def indexes_of(text: NDArray[np.str_], alphabets: list[list[str]]) -> NDArray[np.float32]:
    if text.shape[1] != len(alphabets):
        raise ValueError(
            f"X has text in {text.shape[1]} columns, and the model in {len(alphabets)}"
        )
    indexes = np.empty(text.shape, np.float32)
    for column, alphabet in enumerate(alphabets):
        places = {symbol: place for place, symbol in enumerate(alphabet)}
        try:
            indexes[:, column] = [places[cell] for cell in text[:, column].tolist()]
        except KeyError as error:
            raise ValueError(f"column {column} of X has the new category {error}") from None
    return indexes


def symbols_at(indexes: NDArray[Any], alphabets: list[list[str]]) -> NDArray[np.str_]:
    columns = zip(indexes.T.astype(int), alphabets, strict=True)
    return np.stack([np.array(alphabet)[column] for column, alphabet in columns], axis=1)
