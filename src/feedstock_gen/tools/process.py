"""Runs programs so that none of their children outlives us."""

import logging
import os
import shlex
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from feedstock_gen.model.errors import WorkError
from feedstock_gen.tools.files import uninterrupted

Command = Sequence[str | Path]
_MAX_LINE_BYTES = 64 * 1024
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    code: int
    stdout: str
    stderr: str


def _end_session(process: "subprocess.Popen[bytes]") -> None:
    # Ninja gives each compiler its own process group, so the whole session is swept.

    def members() -> list[psutil.Process]:
        found = []
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if (
                    os.getsid(pid) == process.pid
                    and (p := psutil.Process(pid)).status() != "zombie"
                ):
                    found.append(p)
        return found

    for number in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):
        if not (alive := members()):
            break
        for member in alive:
            with suppress(psutil.Error):
                member.send_signal(number)
        psutil.wait_procs([p for p in alive if p.pid != process.pid], timeout=1)
    process.wait()


@contextmanager
def _started(
    command: Command, env: Mapping[str, str] | None, cwd: Path | None, stderr: int, inherit: bool
) -> Iterator["subprocess.Popen[bytes]"]:
    # The environment is left out, since it is where tokens travel.
    _log.debug("$ %s", shlex.join(map(str, command)))
    try:
        process = subprocess.Popen(
            [str(part) for part in command],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**(os.environ if inherit else {}), **(env or {})},
            cwd=cwd,
            start_new_session=True,
        )
    except OSError as error:
        raise WorkError(f"cannot start {command[0]}: {error.strerror}") from None
    with process:
        try:
            yield process
        finally:
            with uninterrupted():
                _end_session(process)


def call(command: Command, env: Mapping[str, str]) -> int:
    """Runs a program in this one's place: with its streams and files, and in its session."""
    return subprocess.call(command, env=env, close_fds=False)


def run(
    command: Command,
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
    timeout: float | None = None,
    inherit_env: bool = True,
) -> Result:
    """Runs a program that prints little. `env` is added to ours, unless `inherit_env` is off."""
    with _started(command, env, cwd, subprocess.PIPE, inherit_env) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            raise WorkError(f"{command[0]} did not end within {timeout} s") from None
    return Result(
        process.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace")
    )


def stream(
    command: Command,
    on_line: Callable[[str], None],
    *,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> int:
    """Hands over the output line by line, in bounded memory, and returns the exit code."""
    with _started(command, env, cwd, subprocess.STDOUT, True) as process:
        assert process.stdout is not None
        while line := process.stdout.readline(_MAX_LINE_BYTES):
            on_line(line.decode(errors="replace").rstrip("\r\n"))
        return process.wait()


def end_orphans(folder: Path) -> None:
    """Ends what a killed command left working in a folder, whose lock the caller holds."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            # A user's shell may stand in that folder too; only our programs have this variable.
            if Path(process.environ().get("FEEDSTOCK_WORK_FOLDER", "/")) == folder:
                process.kill()
