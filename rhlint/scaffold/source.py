"""Where other machines can get rhlint from."""

import json
from dataclasses import dataclass
from importlib import metadata
from urllib.parse import urlsplit

from rhlint.errors import InputError
from rhlint.regex import regex

_GITHUB = regex(r"(?:https://|ssh://git@)github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_SCP_STYLE = regex(r"^([\w.-]+@[\w.-]+):/?")
_PLAIN = regex(r"[\w@%+=:,./~-]+")  # safe in YAML and in a shell without quoting


@dataclass(frozen=True)
class Source:
    """A git repository that holds rhlint, and a revision of it."""

    url: str
    rev: str

    @property
    def action(self) -> str | None:
        """What a workflow `uses`, if the repository is on GitHub."""
        match = _GITHUB.fullmatch(self._full_url)
        return f"{match[1]}@{self.rev}" if match else None

    @property
    def requirement(self) -> str:
        return f"git+{self._full_url}@{self.rev}"

    @property
    def _full_url(self) -> str:
        if self.url.startswith("/"):
            return f"file://{self.url}"
        return _SCP_STYLE.sub(r"ssh://\1/", self.url)


def find_source(url: str | None, rev: str | None) -> Source | None:
    """The source that was named, completed from the one that rhlint was installed from."""
    installed = _installed_from()
    if installed and url in (None, installed.url):
        url, rev = installed.url, rev or installed.rev
    if not url and not rev:
        return None
    if not url or not rev:
        raise InputError("give --source and --rev together")
    for value in (url, rev):
        if not _PLAIN.fullmatch(value):
            raise InputError(f"{value!r} is not a git URL or revision")
    return Source(url.removeprefix("git+"), rev)


def _installed_from() -> Source | None:
    try:
        record = json.loads(metadata.distribution("rhlint").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    commit = record.get("vcs_info", {}).get("commit_id")
    if not commit:
        return None
    url = urlsplit(record["url"])
    if url.scheme.startswith("http"):  # the user name may be a token
        url = url._replace(netloc=url.netloc.rpartition("@")[2])
    # A path of this machine would be of no use in a file that others check out.
    return None if url.scheme == "file" else Source(url.geturl(), commit)
