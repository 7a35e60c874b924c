"""Runs a linux-aarch64 package's tests on linux-64, under qemu.

rattler-build can do that only where the kernel hands foreign programs to qemu, which takes root
to set up. Here the test's shell is this machine's, and each program of the test's environment is
replaced by a script that starts it under qemu.
"""

import os
import shlex
import shutil
import stat
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from ruamel.yaml import YAML

from feedstock_gen.channels import solver
from feedstock_gen.channels.programs import environment_with
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools import machine
from feedstock_gen.tools.cache import Cache

PLATFORM = "linux-aarch64"
_PROGRAM_FOLDERS = ("bin", "sbin", "libexec")
_INTERPRETERS = (None, "bash", "python")


def can_emulate(platform: str) -> bool:
    return (machine.host_platform(), platform) == ("linux-64", PLATFORM)


@dataclass(frozen=True)
class EmulatedTest:
    script: str
    """Shell commands, for the environment's root as working folder."""
    requirements: tuple[str, ...] = ()
    obstacle: str = ""
    """Why it cannot run under qemu, if it cannot."""


def _python_test(test: dict[str, Any]) -> EmulatedTest:
    code = "; ".join(f"import {name}" for name in test.get("imports", []))
    script = f"python -c {shlex.quote(code)}"
    if not test.get("pip_check", True):
        return EmulatedTest(script)
    return EmulatedTest(f"{script}\npython -m pip check", ("pip",))


def _script_test(test: dict[str, Any]) -> EmulatedTest:
    script = test["script"] if isinstance(test["script"], dict) else {"content": test["script"]}
    needs = test.get("requirements", {})
    requirements = tuple(map(str, needs.get("run", [])))
    if any(spec_name(spec).endswith(f"_{PLATFORM}") for spec in requirements):
        return EmulatedTest("", obstacle=f"it compiles a program, which takes a {PLATFORM} machine")
    if (
        needs.get("build")
        or "content" not in script
        or script.get("interpreter") not in _INTERPRETERS
    ):
        return EmulatedTest("", obstacle=f"this form of script takes a {PLATFORM} machine")
    content = script["content"]
    content = content if isinstance(content, str) else "\n".join(map(str, content))
    if script.get("interpreter") == "python":
        content = f"python -c {shlex.quote(content)}"
    lines = [f"export {shlex.quote(f'{k}={v}')}" for k, v in script.get("env", {}).items()]
    # The folder exists only if the test has files.
    lines.append(f"mkdir -p {(folder := shlex.quote(script.get('cwd', '.')))} && cd {folder}")
    return EmulatedTest("\n".join([*lines, content]), requirements)


def read_tests(unpacked: Path) -> list[EmulatedTest]:
    """Reads the tests that an unpacked package carries, in their order."""
    listed = YAML(typ="safe").load(unpacked / "info" / "tests" / "tests.yaml")
    return [
        _python_test(test["python"])
        if "python" in test
        else _script_test(test)
        if "script" in test
        else EmulatedTest("", obstacle=f"a {next(iter(test))} test takes a {PLATFORM} machine")
        for test in listed
    ]


def _is_foreign_program(path: Path) -> bool:
    mode = path.lstat().st_mode
    if not (stat.S_ISREG(mode) and mode & stat.S_IXUSR) or ".so" in path.suffixes:
        return False
    with path.open("rb") as stream:
        try:
            return bool(ELFFile(stream)["e_machine"] == FACTS[PLATFORM].elf_machine)
        except ELFError:
            return False


def _foreign_programs(prefix: Path) -> Iterator[Path]:
    for folder in _PROGRAM_FOLDERS:
        yield from filter(_is_foreign_program, sorted((prefix / folder).rglob("*")))


@dataclass(frozen=True)
class Emulator:
    qemu: Path
    sysroot: Path
    glibc: str

    @classmethod
    def find(cls, glibc: str, cache: Cache, say: Callable[[str], None]) -> "Emulator":
        """Installs qemu, with conda-forge's newest C library that is at least `glibc`."""
        specs = ["qemu-execve-aarch64", f"sysroot_{PLATFORM} >={glibc}"]
        prefix = environment_with(specs, cache, say)
        record = next(prefix.glob(f"conda-meta/sysroot_{PLATFORM}-*.json"))
        return cls(
            prefix / "bin" / "qemu-execve-aarch64",
            prefix / "aarch64-conda-linux-gnu" / "sysroot",
            record.name.rsplit("-", 2)[1],
        )

    def install(self, records: Sequence[solver.Record], prefix: Path) -> None:
        """Makes a fresh environment whose programs start on this machine."""
        shutil.rmtree(prefix, ignore_errors=True)
        solver.install(list(records), prefix, PLATFORM)
        for program in _foreign_programs(prefix):
            # It stays in its folder, from which its library search path starts.
            real = program.rename(program.with_name(f".{program.name}.aarch64"))
            qemu = shlex.join([str(self.qemu), "-L", str(self.sysroot)])
            program.write_text(f'#!/bin/sh\nexec {qemu} -0 "$0" {shlex.quote(str(real))} "$@"\n')
            program.chmod(0o755)

    @staticmethod
    def command(test: EmulatedTest, prefix: Path) -> list[str]:
        """Runs the test with the environment activated, and with none of the user's settings."""
        activate = 'for each in etc/conda/activate.d/*.sh; do [ ! -f "$each" ] || . "$each"; done'
        return [
            *("env", "-i", f"PREFIX={prefix}", f"CONDA_PREFIX={prefix}", f"HOME={prefix}"),
            *(f"PATH={prefix / 'bin'}:{os.defpath}", "LANG=C.UTF-8", f"target_platform={PLATFORM}"),
            *("bash", "-c", f'cd "$PREFIX"\n{activate}\nset -e\n{test.script}'),
        ]
