"""What the agent hook remembers between events. It is kept outside the agent's work tree."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rhlint.integrations.snapshot import Snapshot

_KEPT_SECONDS = 30 * 24 * 60 * 60


@dataclass
class Session:
    file: Path
    start: Snapshot | None = None
    # All that changed since `start` has been checked, and the person has heard of any finding.
    settled: bool = True
    # What the agent was last sent back for (None before its first stop), and how often.
    told: list[str] | None = None
    refusals: int = 0

    @classmethod
    def load(cls, *key: str) -> Session:
        """The session with this key, or a blank one if none can be read."""
        home = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        file = Path(home, "rhlint", f"{hashlib.sha256(ascii(key).encode()).hexdigest()[:32]}.json")
        try:
            stored = json.loads(file.read_bytes())
            start = stored["start"] and Snapshot.from_json(stored["start"])
            return cls(file, start, stored["settled"], stored["told"], stored["refusals"])
        except (OSError, ValueError, LookupError, TypeError):
            return cls(file)

    def save(self) -> None:
        folder = self.file.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        stored = {
            "start": self.start and self.start.to_json(),
            "settled": self.settled,
            "told": self.told,
            "refusals": self.refusals,
        }
        with tempfile.NamedTemporaryFile("w", dir=folder, suffix=".json", delete=False) as draft:
            json.dump(stored, draft)
        os.replace(draft.name, self.file)
        for other in folder.glob("*.json"):
            with suppress(OSError):  # another session may be tidying too
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()
