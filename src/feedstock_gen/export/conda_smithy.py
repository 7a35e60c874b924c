"""Installs conda-smithy with conda-forge's pinning, and runs its rerender and linter offline."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools import process
from feedstock_gen.tools.cache import Cache

PINNED = "3.57.0"


@dataclass(frozen=True)
class CondaSmithy:
    prefix: Path

    @classmethod
    def find(cls, cache: Cache, say: Callable[[str], None] = lambda _: None) -> "CondaSmithy":
        specs = [f"conda-smithy =={PINNED}", "conda-forge-pinning", "python 3.13.*"]
        return cls(environment_with(specs, cache, say))

    @property
    def pinning(self) -> Path:
        return self.prefix / "conda_build_config.yaml"

    def _run(self, feedstock: Path, *arguments: str | Path) -> process.Result:
        env = {
            "PATH": f"{self.prefix / 'bin'}:{os.defpath}",
            # Away from the user's conda and git settings, and from any repository around it.
            "HOME": str(feedstock.parent),
            "GIT_CEILING_DIRECTORIES": str(feedstock.parent),
            "LANG": "C.UTF-8",
        }
        command = [self.prefix / "bin" / "conda-smithy", *arguments]
        return process.run(command, cwd=feedstock, env=env, inherit_env=False)

    def rerender(self, feedstock: Path) -> None:
        """Rerenders a folder that we just wrote: it deletes and overwrites files there."""
        result = self._run(feedstock, "rerender", "--no-check-uptodate", "-e", self.pinning)
        if result.code:
            last_words = "\n".join(f"  {line}" for line in result.stderr.splitlines()[-6:])
            raise WorkError(
                f"conda-smithy {PINNED} cannot rerender the feedstock:\n{last_words}",
                "It reads less than rattler-build does: write the recipe's Jinja more plainly.",
            )

    def lint(self, feedstock: Path) -> list[str]:
        """Returns its complaints, without the hints and the rules that need GitHub."""
        result = self._run(feedstock, "lint", "recipe")
        if not result.code:
            return []
        listed = re.search(r"has some lint:\n((?:  .*\n?)*)", result.stdout)
        lines = listed[1].splitlines() if listed else result.stderr.splitlines()[-1:]
        return [line.strip() for line in lines] or [f"it ended with status {result.code}"]
