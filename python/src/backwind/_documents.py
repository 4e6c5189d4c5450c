"""Turns a job or a query written in Python into JSON and the files that go with it."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from backwind import _arrays
from backwind.distributions import Distribution, camel_case

# Where the keys are the API's own, so that snake_case can be respelled. Elsewhere they are names.
_FIXED_KEYS = {"", "observations", "sampling", "grid"}


@dataclass(frozen=True)
class LocalFile:
    path: Path
    name: str
    sha256: str


def merge(job: Mapping[str, Any] | None, fields: Mapping[str, Any]) -> dict[str, Any]:
    """The job with these fields in place of its own."""
    return {camel_case(key): value for part in (job or {}, fields) for key, value in part.items()}


def map_files(value: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of a document, with each file that an array names changed."""
    if isinstance(value, list):
        return [map_files(item, change) for item in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("file"), str | LocalFile):
        return {**value, "file": change(value["file"])}
    if isinstance(value.get("files"), list):
        return {**value, "files": [change(file) for file in value["files"]]}
    return {key: map_files(item, change) for key, item in value.items()}


class Encoder:
    """Writes arrays into a directory. An object that occurs twice is written and hashed once."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        # Holding each array keeps its id from being used again.
        self._written: dict[int, tuple[Any, LocalFile]] = {}
        self._hashed: dict[Path, LocalFile] = {}

    def encode(self, value: Any, where: str = "") -> Any:
        """Plain JSON values, with a `LocalFile` wherever a file has to be sent."""
        if isinstance(value, Distribution):
            value = value.document()
        if isinstance(value, Mapping):
            return dict(self._entries(value, where))
        if isinstance(value, Path):
            return {"file": self._file(value)}
        if _arrays.is_array(value):
            if _arrays.is_plain_scalar(value):
                return _scalar(np.asarray(value)[()], where)
            return {"file": self._array(value, where)}
        if isinstance(value, list | tuple | range):
            if any(_arrays.is_array(item) and np.ndim(item) > 0 for item in value):
                raise TypeError(f"{where} is a list of arrays: stack them into one array")
            return [self.encode(item, where) for item in value]
        return _scalar(value, where)

    def _entries(self, mapping: Mapping[Any, Any], where: str) -> Iterable[tuple[str, Any]]:
        for key, item in mapping.items():
            name = camel_case(key) if where in _FIXED_KEYS else str(key)
            if name == "file" and isinstance(item, str | Path):
                yield name, self._named(item)
            elif name == "files" and isinstance(item, list | tuple):
                yield name, [self._named(file) for file in item]
            elif item is not None:
                yield name, self.encode(item, f"{where}.{name}".lstrip("."))

    def _named(self, file: str | Path) -> str | LocalFile:
        """A string that is no file here is left for the server, as the id of one of its own."""
        return self._file(Path(file)) if isinstance(file, Path) or Path(file).is_file() else file

    def _file(self, path: Path) -> LocalFile:
        if path not in self._hashed:
            self._hashed[path] = local_file(path)
        return self._hashed[path]

    def _array(self, array: Any, where: str) -> LocalFile:
        if id(array) not in self._written:
            try:
                path = _arrays.write(array, self._directory / str(len(self._written)))
            except ValueError as error:
                raise ValueError(f"{where} cannot be sent: {error}") from error
            stem = "".join(c if c.isalnum() else "-" for c in where)[:100]
            self._written[id(array)] = array, local_file(path, stem + path.suffix)
        return self._written[id(array)][1]


def local_file(path: Path, name: str | None = None) -> LocalFile:
    with path.open("rb") as stream:
        return LocalFile(path, name or path.name, hashlib.file_digest(stream, "sha256").hexdigest())


def _scalar(value: Any, where: str) -> Any:
    if isinstance(value, timedelta | np.timedelta64):
        return f"PT{pd.Timedelta(value).total_seconds():.3f}S".replace(".000S", "S")
    if isinstance(value, date | np.datetime64):
        return pd.Timestamp(value).isoformat()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{where} is a {type(value).__name__}, which is not a number, text or array")
