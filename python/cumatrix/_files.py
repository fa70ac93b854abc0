"""Arrays in files of every format, and Kaldi's tables of them."""

from __future__ import annotations

import os
import re
import sys
import threading
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from types import TracebackType
from typing import Any, Literal, Self, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import FIT_FLOAT32, INTEGERS, ON_HOST, dtype_name, numpy_array

Name = str | os.PathLike[str]

_CAST_BACK = frozenset(("bool", "float16", *INTEGERS))


class Reading(TypedDict, total=False):
    """What a file leaves open. `read` describes them."""

    dtype: Any
    ndim: Literal[1, 2] | None
    format: Literal["auto", "htk", "sphinx"]
    packed: Literal["error", "symmetric", "triangular"]
    csv_separator: Literal["auto", "comma", "semicolon", "tab", "space", "none"]
    csv_decimal: Literal["auto", "point", "comma"]
    csv_header: bool | Literal["auto"]
    csv_columns: str | Iterable[str]
    csv_empty: float | Literal["error", "skip"]
    csv_skip: int


def file_name(name: Name) -> bytes:
    """A path object is always a file, and never a command, an offset or a range."""
    encoded = os.fsencode(name)
    if not isinstance(name, str | bytes):
        encoded = os.path.join(b".", encoded) if encoded == b"-" else encoded
        if not _core.is_plain_name(encoded):
            raise ValueError(
                f"the path {os.fspath(name)!r} looks like a command or a part of a file"
            )
    return encoded


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """The library's advice names the options of its tools."""
    try:
        yield
    except ValueError as error:
        text = str(error).replace("--allow-pipes=true", "cumatrix.allow_pipes()")
        text = text.replace("--output-format", "format")
        raise ValueError(re.sub(r"--(csv|packed)-?", _as_keyword, text)) from None


def _as_keyword(option: re.Match[str]) -> str:
    return option[0][2:].replace("-", "_")


class _Decoder:
    def __init__(self, options: Reading) -> None:
        if unknown := options.keys() - Reading.__optional_keys__:
            raise TypeError(f"there is no option {min(unknown)!r}")
        self.settings: dict[str, Any] = dict(options)
        dtype = options.get("dtype")
        self._dtype = None if dtype is None else dtype_name(dtype)
        self.settings["precision"] = "float" if self._dtype == "float32" else "lossless"
        if (ndim := options.get("ndim")) not in (None, 1, 2):
            raise ValueError(f"ndim must be 1, 2 or None, not {ndim!r}")
        self.settings["wanted"] = {None: "any", 1: "vector", 2: "matrix"}[ndim]
        for name in options.keys() & {"csv_header", "csv_empty"}:
            self.settings[name] = str(self.settings[name]).lower()
        if not isinstance(columns := options.get("csv_columns", ""), str):
            columns = list(columns)
            if not all(isinstance(name, str) for name in columns):
                raise TypeError(
                    "csv_columns takes names, or numbers from 1 in a string such as '2,3'"
                )
            self.settings["csv_columns"] = ",".join(columns)

    def array(self, values: NDArray[Any], stored_as: str) -> NDArray[Any]:
        if self._dtype is None:
            return values.astype(stored_as) if stored_as in _CAST_BACK else values
        if self._dtype == "float32":
            return values
        with np.errstate(invalid="ignore", over="ignore"):
            cast = values.astype(ON_HOST.library.dtype(self._dtype), copy=False)
        is_real = "float" in self._dtype
        if np.any(np.isinf(cast) != np.isinf(values) if is_real else cast != values):
            raise ValueError(f"the file has a value that {self._dtype} cannot hold")
        if not is_real and stored_as not in INTEGERS and np.any(abs(values) >= 2**53):
            raise ValueError(
                "the file has an integer from 2 ** 53 up, which cannot be read exactly"
            )
        return cast


def read(name: Name, **options: Unpack[Reading]) -> NDArray[Any]:
    """Read an array in Kaldi's or NumPy's format, or from CSV, TSV, IDX or Matrix Market.

    The [format](docs/files.md) is detected from the content, which may be gzipped.

    Args:
        name: A file. A string may also be `-` for standard input, a command such as "gunzip -c a.gz
            |", an offset such as "a.ark:17", or a range such as "a.npy[0:9]". A `pathlib.Path` is
            always a file, so use one for a name that you did not write yourself.
        dtype: The type of the result. By default it is the file's own, or float64 for text.
            Integers have a magnitude of at most 2 ** 53.
        ndim: 1 for a vector or 2 for a matrix. Kaldi's text and CSV do not tell them apart.
        format: "htk" or "sphinx", which cannot be detected from the content.
        packed: Whether a packed matrix is "symmetric" or "triangular".
        csv_separator, csv_decimal, csv_header: The separator, the decimal mark, and whether there
            is a header, for a file in which these are ambiguous.
        csv_columns: The columns to read, by name or by number from 1, as in "2-5".
        csv_empty: What an empty cell stands for, such as nan, or "skip" to leave out empty rows.
        csv_skip: The number of lines to ignore at the top.

    Returns:
        A NumPy array.
    """
    decoder = _Decoder(options)
    if isinstance(name, str) and _core.is_table(file_name(name)):
        raise ValueError(f"{name!r} is a table, so use read_table")
    with _naming_keywords():
        return decoder.array(*_core.read(file_name(name), decoder.settings))


def write(
    name: Name,
    array: Any,
    *,
    binary: bool = True,
    format: Literal["auto", "kaldi", "npy", "csv", "tsv"] = "auto",
) -> None:
    """Write an array. An existing file is replaced only once all of the new one is written.

    Args:
        name: A file, whose extension may be .npy, .csv or .tsv, and then .gz. Any other extension
            gets Kaldi's format. A string may also be `-` for standard output, or a command such as
            "| gzip >a.gz".
        array: An array of any library, on any device. Only .npy keeps its type, or more than two
            axes.
        binary: Whether Kaldi's format is binary or text.
        format: A format to use in place of the extension's.
    """
    values, encoded = numpy_array(array), file_name(name)
    if _core.is_table(encoded):
        raise ValueError(f"{name!r} is a table, so use write_table")
    is_npy = format == "npy" or (format == "auto" and re.search(rb"(?i)\.npy(\.gz)?$", encoded))
    if not is_npy:
        _check_rank(values)
    settings: dict[str, Any] = {"binary": bool(binary), "format": format}
    if is_npy and values.dtype.name in _CAST_BACK:
        settings["npy_type"] = values.dtype.name
    with _naming_keywords():
        writer = _core.Writer(encoded, settings)
        try:
            _write_reals(writer, b"", values, 0)
            writer.close()
        finally:
            writer.drop()


def _check_rank(values: NDArray[Any]) -> None:
    if values.ndim not in (1, 2):
        raise ValueError(f"only .npy can hold the shape {values.shape}; reshape it first")


def _write_reals(writer: _core.Writer, key: bytes, values: NDArray[Any], compression: int) -> None:
    if values.dtype.kind in "iu" and values.size and max(-int(values.min()), values.max()) > 2**53:
        raise ValueError("integers above 2 ** 53 in size cannot be written")
    dtype = "float32" if values.dtype.name in FIT_FLOAT32 else "float64"
    matrix = ON_HOST.matrix(values, dtype, max(values.ndim - 1, 1))
    writer.write_reals(key, matrix, values.shape, compression)


class TableReader:
    """A table that is open for reading, as `read_table` returns it.

    Iterating gives pairs of a key and an array, and holds one entry at a time. `table[key]` and
    `key in table` look up any entry. It can be used in a `with` block, which closes it.
    """

    def __init__(self, rspecifier: str, **options: Unpack[Reading]) -> None:
        self._name, self._decoder = os.fsencode(rspecifier), _Decoder(options)
        # Forked processes would share a place in the file, so each opens it for itself.
        self._lookups: dict[int, _core.Lookup] = {}
        if (path := _core.file_of_table(self._name)) is not None:
            os.stat(os.fsdecode(path))

    def __iter__(self) -> Iterator[tuple[str, NDArray[Any]]]:
        decode = self._decoder.array
        with _naming_keywords():
            cursor = _core.Cursor(self._name, self._decoder.settings)
            try:
                while entry := cursor.next():
                    yield entry[0], decode(*entry[1])
                cursor.close()
            finally:
                cursor.drop()

    @property
    def _lookup(self) -> _core.Lookup:
        if os.getpid() not in self._lookups:
            self._lookups[os.getpid()] = _core.Lookup(self._name, self._decoder.settings)
        return self._lookups[os.getpid()]

    def __getitem__(self, key: str) -> NDArray[Any]:
        with _naming_keywords():
            stored = self._lookup.find(os.fsencode(key))
        if stored is None:
            raise KeyError(key)
        return self._decoder.array(*stored)

    def __contains__(self, key: str) -> bool:
        with _naming_keywords():
            return self._lookup.has(os.fsencode(key))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_lookups": {}}

    def close(self) -> None:
        """Close the files of look-ups by key, and raise if a command that they read has failed."""
        if lookup := self._lookups.pop(os.getpid(), None):
            lookup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        if kind is not None:
            self._lookups.pop(os.getpid(), None)
        self.close()


def read_table(rspecifier: str, **options: Unpack[Reading]) -> TableReader:
    """Open one of Kaldi's tables, which holds arrays by key, for reading.

    Matrices and vectors keep their precision, compressed matrices give float32, and alignments give
    int32. A table of single numbers or words cannot be read.

    Args:
        rspecifier: The table, such as "ark:feats.ark" or "scp:feats.scp". The lines of an scp file
            run commands only after `allow_pipes()`.
        **options: The keywords of `read`.
    """
    return TableReader(rspecifier, **options)


def _uncaught_error() -> int:
    return id(getattr(sys, "last_value", None))


def _close_unless_failing(writer: _core.Writer, process: int, earlier_error: int) -> None:
    is_ending_in_error = (
        _uncaught_error() != earlier_error and not threading.main_thread().is_alive()
    )
    if process == os.getpid():
        writer.drop() if is_ending_in_error else writer.close()


class TableWriter:
    """A table that is being written, as `write_table` returns it.

    `table[key] = array` adds an entry, as `write` does.
    """

    def __init__(self, wspecifier: str, *, compress: bool | int = False) -> None:
        if not 0 <= compress <= 7:
            raise ValueError(f"compress must be True, or one of Kaldi's methods 1 to 7: {compress}")
        name = os.fsencode(wspecifier)
        if not _core.is_table(name):
            raise ValueError(f"{wspecifier!r} is no table, such as 'ark:feats.ark'")
        with _naming_keywords():
            self._writer, self._compression = _core.Writer(name, {}), int(compress)
        weakref.finalize(self, _close_unless_failing, self._writer, os.getpid(), _uncaught_error())
        self._has_integers = False

    def write(self, key: str, array: Any) -> None:
        """Add a matrix, a vector of reals, or a vector of integers such as an alignment."""
        values = numpy_array(array)
        _check_rank(values)
        with _naming_keywords():
            is_empty_list = isinstance(array, list | tuple) and not array
            if values.ndim == 1 and (
                values.dtype.kind in "iub" or (is_empty_list and self._has_integers)
            ):
                self._has_integers = True
                integers = values.astype(np.int32, order="C")
                if np.any(integers != values):
                    raise ValueError(f"{key!r} has an integer that does not fit in 32 bits")
                return self._writer.write_integers(os.fsencode(key), integers)
            compression = self._compression if values.ndim == 2 else 0
            return _write_reals(self._writer, os.fsencode(key), values, compression)

    __setitem__ = write

    def close(self) -> None:
        """Finish the table. Until then, an existing table of that name stays as it was."""
        self._writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: object, trace: TracebackType | None) -> None:
        self._writer.close() if kind is None else self._writer.drop()


def write_table(
    wspecifier: str,
    entries: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
    *,
    compress: bool | int = False,
) -> TableWriter:
    """Open one of Kaldi's tables for writing.

    Use it in a `with` block, which keeps any existing table if it ends in an error. A table that is
    left open is closed as a file would be, unless an uncaught exception is ending the program.

    Args:
        wspecifier: The table, such as "ark:out.ark", "ark,t:out.txt" or "ark,scp:out.ark,out.scp".
        entries: If these are given, they are written and the table is closed.
        compress: Whether to store matrices in one or two bytes for each value, which loses digits.
            A number chooses one of Kaldi's [compression methods](docs/api/sparse.md).
    """
    table = TableWriter(wspecifier, compress=compress)
    if entries is not None:
        with table:
            for key, array in entries.items() if isinstance(entries, Mapping) else entries:
                table.write(key, array)
    return table


def allow_pipes(allowed: bool = True) -> None:
    """Let the lines of scp files run shell commands. With False, no name at all may run one."""
    _core.set_pipes_allowed(bool(allowed))
