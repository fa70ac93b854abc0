"""What scikit-learn asks of an estimator, without needing that package."""

from __future__ import annotations

import importlib
import inspect
import sys
from typing import Any, Self

import numpy as np

from ._arrays import Site, numpy_array, site_of
from ._libraries import NUMPY, Array


class Estimator:
    """Its parameters are those of `__init__`, which keeps each as an attribute."""

    n_features_in_: int
    feature_names_in_: Array

    @classmethod
    def _defaults(cls) -> dict[str, Any]:
        return {name: p.default for name, p in inspect.signature(cls).parameters.items()}

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's parameters, by name."""
        return {name: getattr(self, name) for name in self._defaults()}

    def set_params(self, **params: Any) -> Self:
        """Change parameters by name, for the next `fit`."""
        if unknown := params.keys() - self._defaults().keys():
            raise ValueError(f"{type(self).__name__} has no parameter {min(unknown)!r}")
        vars(self).update(params)
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        """Make `transform` return a DataFrame with "pandas", or an array with "default"."""
        if transform not in (None, "default", "pandas"):
            raise ValueError(f"transform must be 'default' or 'pandas', not {transform!r}")
        if transform is not None:
            self._sklearn_output_config = {"transform": transform}  # clone() copies this name.
        return self

    def _as_asked(self, features: Array, data: Any) -> Any:
        if getattr(self, "_sklearn_output_config", {}).get("transform") != "pandas":
            return features
        pandas = importlib.import_module("pandas")
        index = data.index if isinstance(data, pandas.DataFrame) else None
        return pandas.DataFrame(
            numpy_array(features), index, self._feature_names(features.shape[1])
        )

    def _feature_names(self, count: int) -> Array:
        return np.array([f"{type(self).__name__.lower()}{n}" for n in range(count)], object)

    def __repr__(self) -> str:
        defaults = self._defaults()
        changed = (
            f"{n}={v!r}" for n, v in self.get_params().items() if repr(v) != repr(defaults[n])
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags, TransformerTags

        return Tags(None, TargetTags(required=False), TransformerTags(preserves_dtype=["float32"]))

    def _check_is_fitted(self) -> None:
        if not hasattr(self, "n_features_in_"):
            known = sys.modules.get("sklearn.exceptions")
            error = known.NotFittedError if known else ValueError
            raise error(f"this {type(self).__name__} is not fitted yet; call fit or load first")

    def _set_columns(self, count: int, names: list[str]) -> None:
        self.n_features_in_ = count
        vars(self).pop("feature_names_in_", None)
        if names:
            self.feature_names_in_ = np.array(names, object)

    def _as_numbers(self, data: Any) -> Any:
        return data

    def _rows_like_fitted(self, data: Any) -> tuple[Site, Array]:
        """Named columns are put in the order that `fit` had."""
        self._check_is_fitted()
        names, known = column_names(data), list(getattr(self, "feature_names_in_", []))
        if names and known and names != known:
            if sorted(names) != sorted(known):
                different = sorted(set(names) ^ set(known))
                raise ValueError(f"the feature names differ from those at fit in {different[:5]}")
            data = data[known]
        site, rows = rows_of(self._as_numbers(data))
        if rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return site, rows


def column_names(data: Any) -> list[str]:
    names = list(getattr(data, "columns", []))
    return names if all(isinstance(name, str) for name in names) else []


def rows_of(data: Any, least: int = 1) -> tuple[Site, Array]:
    """The messages have the words that scikit-learn's checks look for."""
    site = site_of([data])
    if site.library is NUMPY and not hasattr(data, "toarray"):
        data = data if isinstance(data, np.ndarray) else np.asarray(data)
        if data.dtype.kind == "c":
            raise ValueError("Complex data not supported")
    rows = site.array(data)
    shape = tuple(rows.shape)
    if len(shape) != 2:
        raise ValueError(
            f"X needs a row for each sample, and has the shape {shape}. Reshape your data"
        )
    for count, what, needed in ((shape[0], "sample", least), (shape[1], "feature", 1)):
        if count < needed:
            raise ValueError(
                f"X has {count} {what}(s) (shape={shape}) while a minimum of {needed} is required."
            )
    if site.library is NUMPY and not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise ValueError(f"X[{row}, {column}] is {rows[row, column]}; X may have no NaN or inf")
    return site, rows
