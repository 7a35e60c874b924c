"""The layout of the user's cache."""

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from feedstock_gen.model.errors import WorkError


@dataclass(frozen=True)
class Cache:
    root: Path

    @classmethod
    def at(cls, folder: Path | None = None) -> "Cache":
        chosen = folder or os.environ.get("FEEDSTOCK_GEN_CACHE_DIR")
        return cls(Path(chosen or platformdirs.user_cache_dir("feedstock-gen")).resolve())

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def ccache(self) -> Path:
        return self.root / "ccache"

    @property
    def programs(self) -> Path:
        return self.root / "programs"

    @property
    def work(self) -> Path:
        """Builds break under a long path or one with spaces, so they may need another home."""
        if len(str(self.root)) <= 100 and re.fullmatch(r"[\w./+-]+", str(self.root), re.ASCII):
            return self.root / "work"
        folder = Path(tempfile.gettempdir(), f"feedstock-gen-{os.getuid()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.lstat().st_uid != os.getuid():
            raise WorkError(f"{folder} belongs to another user", "Set TMPDIR to your own folder.")
        return folder
