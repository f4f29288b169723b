"""Files on disk. Nothing outside the folder is read, whatever links it holds."""

import hashlib
import os
import stat
from collections.abc import Callable, Collection, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from rhlint.change.git.repository import Repository
from rhlint.change.limits import CACHE_BYTES, MAX_FILE_BYTES, MEGABYTE, OVERSIZED
from rhlint.change.model import Mode, Tree, Version
from rhlint.errors import InputError
from rhlint.place import Side

# Without git to say what belongs to the project, the folder may be a whole home directory.
_MAX_LISTED = 100_000
_INSTALLED = {"node_modules", "site-packages", "__pycache__", ".git", ".hg", ".tox", ".nox"}


class Folder(Tree):
    def __init__(self, root: str | os.PathLike[str], side: Side = "old") -> None:
        if not os.path.isdir(root):
            raise InputError(f"{os.fspath(root)} is not a folder")
        self.root = os.path.realpath(root)
        self._side: Side = side
        self._is_inside: dict[str, bool] = {}
        self._cache: dict[str, Version] = {}
        self._cached_bytes = 0

    def get(self, path: str) -> Version | None:
        file = self._cache.get(path) or self._fetch(path)
        if file and path not in self._cache and self._cached_bytes < CACHE_BYTES:
            self._cache[path] = file
            self._cached_bytes += len(file.data)
        return file

    def paths(self) -> Collection[str]:
        return self._paths

    def walk(self, start: str = "", skip: Callable[[str], bool] | None = None) -> Iterator[str]:
        """The files under `start`, less installed packages and folders whose name `skip` picks."""
        for parent, folders, files in os.walk(os.path.join(self.root, start)):
            folders[:] = sorted(
                name
                for name in folders
                if not (skip and skip(name)) and not is_installed(os.path.join(parent, name))
            )
            prefix = Path(parent).relative_to(self.root).as_posix()
            yield from (f"{prefix}/{name}".removeprefix("./") for name in sorted(files))

    @cached_property
    def _paths(self) -> Collection[str]:
        if os.path.exists(os.path.join(self.root, ".git")):
            try:
                git = Repository(self.root)
                listed = git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard")
                return dict.fromkeys(path for path in listed if not path.endswith("/"))
            except InputError:
                pass  # a patch can be checked without git
        return dict.fromkeys(islice(self.walk(), _MAX_LISTED))

    def _fetch(self, path: str) -> Version | None:
        full = os.path.normpath(os.path.join(self.root, path))
        try:
            return self._read(path, full) if self._holds(os.path.dirname(full)) else None
        except PermissionError:
            return Version(path, self._side, b"", withheld="permission to read it was denied")
        except (OSError, ValueError):
            return None

    def _holds(self, folder: str) -> bool:
        if folder not in self._is_inside:
            real = Path(os.path.realpath(folder))
            self._is_inside[folder] = (
                real.is_relative_to(self.root) and ".git" not in real.relative_to(self.root).parts
            )
        return self._is_inside[folder]

    def _read(self, path: str, full: str) -> Version | None:
        status = os.lstat(full)
        if stat.S_ISLNK(status.st_mode):
            return Version(path, self._side, os.fsencode(os.readlink(full)), "symlink")
        if not stat.S_ISREG(status.st_mode):
            return None
        mode: Mode = "executable" if status.st_mode & stat.S_IXUSR else "file"
        with open(full, "rb") as file:
            if status.st_size <= MAX_FILE_BYTES:
                return Version(path, self._side, file.read(), mode)
            digest = hashlib.sha1(b"blob %d\0" % status.st_size, usedforsecurity=False)
            for block in iter(partial(file.read, MEGABYTE), b""):
                digest.update(block)
        return Version(path, self._side, digest.hexdigest().encode(), mode, withheld=OVERSIZED)


def is_installed(folder: str) -> bool:
    """Whether a tool filled this folder: a virtual environment, a package store or a cache."""
    return os.path.basename(folder) in _INSTALLED or any(
        os.path.exists(os.path.join(folder, marker)) for marker in ("pyvenv.cfg", "conda-meta")
    )


def project_root(start: str | os.PathLike[str] = ".") -> Path:
    """The top of the repository that encloses `start`, or else `start` itself."""
    folder = Path(start).resolve()
    return next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder)
