"""Stored files and folders. All I/O goes through `pyarrow.fs` and never relies on rename."""

import hashlib
import json
import os
import pickle
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from ideameter.core.errors import InputError

_S3_ATTEMPTS = 6
_SCHEMES = {"s3": "s3://", "gcs": "gs://"}
#: pyarrow's settings for a store, at the end of an address. Any other question mark belongs to a name.
_OPTIONS = r"\?(?:region|scheme|endpoint_override|allow_\w+|tls_\w+|retry_limit_seconds)=.*"
_ADDRESS = re.compile(rf"(\w+://[^/?]*)(.*?)({_OPTIONS}|)", re.DOTALL)
_created: ContextVar[list["StoragePath"]] = ContextVar("created")


@dataclass(frozen=True)
class StoragePath:
    """A file or folder that any worker can open: an absolute path, or a URI."""

    filesystem: fs.FileSystem = field(hash=False)
    path: str

    @classmethod
    def of(cls, place: "PathLike") -> "StoragePath":
        """Return the place that a local path or an address such as `s3://bucket/run` names."""
        if isinstance(place, StoragePath):
            return place
        text = os.fspath(place)
        if "://" not in text:
            # `Path` would drop the dot of `./~`, and then take that for the home folder.
            return cls(fs.LocalFileSystem(), Path(os.path.expanduser(text)).resolve().as_posix())  # noqa: PTH111
        try:
            filesystem, path = fs.FileSystem.from_uri(_as_uri(text))
            return _located(pickle.dumps(filesystem), path)
        except (pa.ArrowException, OSError) as error:
            raise InputError(
                f"{text}: cannot open this address ({error}). Check it, or give a local path."
            ) from error

    def __reduce__(self) -> tuple[Any, ...]:
        return _located, (pickle.dumps(self.filesystem), self.path)

    def __truediv__(self, name: str) -> "StoragePath":
        return StoragePath(self.filesystem, f"{self.path.rstrip('/')}/{name}")

    def __str__(self) -> str:
        return _SCHEMES.get(self.filesystem.type_name, "") + self.path

    @property
    def is_local(self) -> bool:
        """Tell whether this lies on a disk, and not in an object store."""
        return isinstance(self.filesystem, fs.LocalFileSystem)

    @property
    def name(self) -> str:
        """Return the last part of the path."""
        return self.path.rstrip("/").rpartition("/")[2]

    @property
    def parent(self) -> "StoragePath":
        """Return the folder that holds this."""
        return StoragePath(self.filesystem, self.path.rstrip("/").rpartition("/")[0] or "/")

    def exists(self) -> bool:
        """Tell whether there is a file or a folder here."""
        return bool(self._info().type != fs.FileType.NotFound)

    def is_folder(self) -> bool:
        """Tell whether there is a folder here."""
        return bool(self._info().type == fs.FileType.Directory)

    def size(self) -> int:
        """Return the file's size in bytes."""
        return int(self._info().size)

    def files(self, *, recursive: bool = True) -> list["StoragePath"]:
        """Return every file below this folder, in name order."""
        return [StoragePath(self.filesystem, path) for path in sorted(self.sizes(recursive=recursive))]

    def sizes(self, *, recursive: bool = True) -> dict[str, int]:
        """Return the size of every file below this folder by its path, from one listing."""
        selector = fs.FileSelector(self.path, recursive=recursive, allow_not_found=True)
        return {info.path: info.size for info in self.filesystem.get_file_info(selector) if info.is_file}

    def walk(self) -> tuple[list["StoragePath"], list[str]]:
        """Return every file below this folder, and the paths that lead to none or cannot be opened.

        pyarrow's listing drops broken links in silence, and fails on a circular link or a closed folder.
        """
        if not self.is_local:
            return self.files(), []
        files, unopened, seen = list[str](), list[str](), set[str]()
        for folder, folders, names in os.walk(
            self.path, onerror=lambda error: unopened.append(error.filename), followlinks=True
        ):
            folders.sort()
            if (real := os.path.realpath(folder)) in seen:
                unopened.append(folder)
                folders.clear()
                continue
            seen.add(real)
            for path in (Path(folder, name) for name in names):
                (files if os.path.isfile(path) else unopened).append(path.as_posix())  # noqa: PTH113
        found = [StoragePath(self.filesystem, path) for path in sorted(files)]
        return found, sorted(Path(path).as_posix() for path in unopened)

    def delete(self) -> None:
        """Delete the file, or the folder with all that it holds, if there is one."""
        if self.is_folder():
            try:
                self.filesystem.delete_dir(self.path)
            except FileNotFoundError:
                # SeaweedFS still shows an emptied folder for a while.
                if self.files():
                    raise
        elif self.exists():
            self.filesystem.delete_file(self.path)

    def delete_if_empty(self) -> None:
        """Delete an empty folder on a disk. In an object store, that could take a file that arrives meanwhile."""
        if self.is_local:
            with suppress(OSError):
                Path(self.path).rmdir()

    def open(self) -> pa.NativeFile:
        """Open the file for reading."""
        return self.filesystem.open_input_file(self.path)

    def create(self) -> pa.NativeFile:
        """Open the file for writing, empty, and make its folder if need be."""
        _created.get([]).append(self)
        try:
            self._make_folder()
            return self.filesystem.open_output_stream(self.path, compression=None)
        except (PermissionError, NotADirectoryError, IsADirectoryError, FileExistsError) as error:
            cause = os.strerror(error.errno or 0)
            raise InputError(
                f"{self}: cannot write here ({cause}). If the file is open in Excel or another program, close it "
                "and repeat the command. Otherwise choose another place."
            ) from error

    def copy_to(self, target: "StoragePath") -> None:
        """Copy the file over any other on the same file system. An object store does that by itself."""
        if target.is_local:
            # Writing through a link would change a file elsewhere, such as in a backup.
            Path(target.path).unlink(missing_ok=True)
        target._make_folder()
        self.filesystem.copy_file(self.path, target.path)

    def read_bytes(self) -> bytes:
        """Return the file's content."""
        with self.open() as file:
            return bytes(file.read())

    def write_bytes(self, content: bytes) -> None:
        """Replace the file's content."""
        with self.create() as file:
            file.write(content)

    def read_json(self) -> Any:
        """Return the value in a JSON file."""
        return json.loads(self.read_bytes())

    def write_json(self, value: Any, indent: int | None = 1) -> None:
        """Write a value as JSON in UTF-8."""
        self.write_bytes(
            f"{json.dumps(value, indent=indent, ensure_ascii=False, allow_nan=False)}\n".encode()
        )

    def read_table(self, columns: list[str] | None = None) -> pa.Table:
        """Return the table in a Parquet file, or some of its columns."""
        with self.open() as file:
            return pq.ParquetFile(file).read(columns)

    def write_table(self, table: pa.Table) -> None:
        """Write a table as Parquet."""
        with self.create() as file:
            pq.write_table(table, file, compression="zstd")

    def sha256(self) -> str:
        """Return the hash of a file's content, or of a folder's names and contents."""
        if not self.is_folder():
            with self.open() as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
        listing = [(file.path.removeprefix(self.path), file.sha256()) for file in self.files()]
        return hashlib.sha256(json.dumps(listing).encode()).hexdigest()

    def _make_folder(self) -> None:
        # Object stores need no folders, and would take a request for each level.
        if self.filesystem.type_name not in _SCHEMES:
            self.filesystem.create_dir(self.parent.path)

    def _info(self) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path)


PathLike = str | os.PathLike[str] | StoragePath
Places = PathLike | Sequence[PathLike]


@contextmanager
def files_created() -> Iterator[list[StoragePath]]:
    """Give a list that grows with each file that this thread creates in the block."""
    token = _created.set([])
    try:
        yield _created.get()
    finally:
        _created.reset(token)


def _as_uri(address: str) -> str:
    """Escape an address's path, which people write as it is. Only a file URI may be escaped already."""
    if not (parts := _ADDRESS.fullmatch(address)):
        return address
    store, path, options = parts.groups()
    return store + quote(path, safe="/:%" if store.startswith("file:") else "/") + options


def _located(filesystem: bytes, path: str) -> StoragePath:
    return StoragePath(_connected(filesystem), path)


@cache
def _connected(pickled: bytes) -> fs.FileSystem:
    """Return this process's one client for a store. Without these retries, S3's gives up on a busy server."""
    filesystem = pickle.loads(pickled)
    if filesystem.type_name != "s3":
        return filesystem
    _, (options,) = filesystem.__reduce__()
    # A small file then takes one request, not three.
    options["allow_delayed_open"] = True
    return fs.S3FileSystem(**options, retry_strategy=fs.AwsStandardS3RetryStrategy(_S3_ATTEMPTS))


def as_list(places: Places) -> list[PathLike]:
    """Return one path or several as a list."""
    return [places] if isinstance(places, str | os.PathLike | StoragePath) else list(places)
