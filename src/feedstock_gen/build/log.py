"""Keeps a build's whole output in a file, and reads its progress and first error as it passes."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TextIO

from feedstock_gen.model.errors import WorkError
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.model.secrets import redact
from feedstock_gen.tools import machine, process

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NINJA = re.compile(r"\[(\d+)/(\d+)\] ")
_MAKE = re.compile(r"\[ *(\d+)%\] ")
_STEP = "feedstock-gen: "  # scripts/bash.sh announces each script with this
_ERROR = re.compile(
    r"(^|[\s:])(fatal )?error( \w+)?:\s|^CMake Error|undefined reference to|^Traceback \(most"
    r"|: command not found$|^\S+: line \d+: |No space left on device|^Error:"
    r"|make\S*: \*\*\* "
)
_KILLED = re.compile(
    r"Killed signal terminated|\bKilled\b|died due to signal 9|code=137|status 137"
)
_EXHAUSTED = re.compile(r"out of memory allocating|virtual memory exhausted|cc1\w*: out of memory")
_NO_NETWORK = re.compile(r"Request failed after|error sending request|dns error")
_CLASH = re.compile(r"failed to remove existing cache directory|dependencies: failed to link ")
_PREFIX = re.compile(r"(?<![\w./+-])(-[IL])?/[\w./+-]*/host_env_placehold\w*")
_WORK = re.compile(r"(?<![\w./+-])(-[IL])?/[\w./+-]*?/bld/rattler-build_[\w.-]+/(work|build_env)\b")
_DOWNLOAD = re.compile(r"""(?:-- Using |\s+)(src|expected|actual)[=:] ?'(.*)'$""")
_FOLDERS = {"work": "$SRC_DIR", "build_env": "$BUILD_PREFIX"}
_UNRESOLVED = ("Error: Failed to resolve dependencies", "Error: Could not collect run exports")
_CONTEXT_LINES = 14


class NetworkDown(WorkError):
    """rattler-build could not reach a channel."""


class CacheClash(WorkError):
    """rattler-build could not install a package from its cache, as when another build changed it.

    Two cross builds do that to each other, since each needs both platforms' `_openmp_mutex`.
    """


class Unresolved(WorkError):
    """rattler-build could not make a build's environment. Its library does not say why."""


def _shortened(line: str) -> str:
    if "/bld/rattler-build_" not in line:
        return line
    line = _PREFIX.sub(r"\1$PREFIX", line)
    return _WORK.sub(lambda match: (match[1] or "") + _FOLDERS[match[2]], line)


class BuildLog:
    def __init__(
        self, path: Path, file: TextIO, reporter: Reporter, secrets: Iterable[str] = ()
    ) -> None:
        self.path = path
        # A value may have several lines, and the log is read line by line.
        self.secrets = [line for secret in secrets for line in secret.splitlines() if line.strip()]
        self.file = file
        self.reporter = reporter
        self._reset()

    def _reset(self) -> None:
        self.tail: deque[str] = deque(maxlen=_CONTEXT_LINES)
        self.first_error: list[str] = []
        self.killed = self.exhausted = self.clashed = False
        self.download: dict[str, str] = {}
        self.mismatch = ""

    def _follow_download(self, line: str) -> None:
        # CMake ends with "Each download failed!", and leaves the reason far above that.
        if match := _DOWNLOAD.match(line):
            self.download = ({} if match[1] == "src" else self.download) | {match[1]: match[2]}
        elif "Each download failed" in line and len(self.download) == 3 and not self.mismatch:
            self.mismatch = (
                "{src} does not have the hash that the project's CMake files list:\n"
                "  expected: {expected}\n    actual: {actual}\n"
            ).format_map(self.download)

    def _follow(self, line: str) -> None:
        if line.startswith("["):
            if match := _NINJA.match(line):
                self.reporter.count(int(match[1]), int(match[2]))
            elif match := _MAKE.match(line):
                self.reporter.count(int(match[1]), 100)
        elif line.startswith(_STEP):
            self.reporter.step(line.removeprefix(_STEP))

    def take(self, line: str) -> None:
        line = redact(_COLOUR.sub("", line) if "\x1b" in line else line, self.secrets)
        line = _shortened(line)
        self.file.write(f"{line}\n")
        line = line[:400]
        # rattler-build has bash trace each command, and a command's text is no error.
        if line.startswith("+"):
            self.tail.append(line)
            return
        self._follow(line)
        self._follow_download(line)
        self.tail.append(line)
        self.killed |= ("illed" in line or "137" in line) and bool(_KILLED.search(line))
        self.exhausted |= "memory" in line and bool(_EXHAUSTED.search(line))
        self.clashed |= "failed to" in line and bool(_CLASH.search(line))
        if self.first_error:
            if len(self.first_error) < _CONTEXT_LINES:
                self.first_error.append(line)
        elif _ERROR.search(line):
            # rattler-build's own complaint follows a script's last words, which say more.
            is_ours = line.startswith("Error:")
            self.first_error = list(self.tail)[-8 if is_ours else -1 :]

    def _excerpt(self) -> str:
        lines = []
        for line in self.first_error or self.tail:
            if line.startswith("ninja: build stopped"):
                break
            lines.append(f"  {line}")
        return "\n".join(lines).rstrip()

    def failure(self, what: str) -> WorkError:
        """Returns the error of a command that failed, though it ended with status 0."""
        return WorkError(f"{what}\n{self._excerpt()}", f"The whole log: {self.path}")

    def run(self, what: str, command: process.Command, env: Mapping[str, str], cwd: Path) -> None:
        """Runs one command into the log. If it fails, raises with its first real error."""
        self._reset()
        kills_before = machine.out_of_memory_kills()
        code = process.stream(command, self.take, env=env, cwd=cwd)
        self.file.flush()
        if code == 0:
            return
        hint = f"The whole log: {self.path}"
        if any(line.startswith("Error:") for line in self.tail) and any(
            map(_NO_NETWORK.search, self.tail)
        ):
            raise NetworkDown(f"{what}\n{self._excerpt()}", hint)
        if self.tail and self.tail[-1] in _UNRESOLVED:
            raise Unresolved(f"{what}\n{self._excerpt()}", hint)
        if self.clashed:
            advice = "If other builds ran at the same time, give them a RATTLER_CACHE_DIR each."
            raise CacheClash(f"{what}\n{self._excerpt()}", f"{advice} {hint}")
        killed = self.killed or code == -9
        if self.exhausted or (killed and machine.out_of_memory_kills() > kills_before):
            what += ": it ran out of memory"
            hint = f"Lower --jobs; what was compiled is cached. {hint}"
        elif killed:
            what += ": a process was killed (SIGKILL), most often for lack of memory"
            hint = f"Lower --jobs; what was compiled is cached. {hint}"
        if self.mismatch:
            hint = (
                "A server may pack the same files anew. Check that file, and then patch its hash "
                f"or hand the dependency over as a source. {hint}"
            )
        raise WorkError(f"{what}\n{self.mismatch}{self._excerpt()}", hint)
