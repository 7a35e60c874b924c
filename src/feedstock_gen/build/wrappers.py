"""Puts our wrappers in place of the compilers and of ninja, for as long as a build script runs.

So every build system finds them, by whatever name or path it calls a compiler, and `$CC` and the
like keep their values. scripts/bash.sh runs this module before and after each script.
"""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

COMPILES = "compiles.log"
"""In the work folder: a line of `OBJECT<tab>SOURCE` for each compile, either of which may lack."""
_SCRIPTS = Path(__file__).with_name("scripts")
_COMPILER = re.compile(r"(.*-conda-linux-gnu-)?(cc|c\+\+|gcc|g\+\+)|clang(-\d+)?|nvcc|ccache")
_SUFFIX = "-itself"
_PROBES = re.compile(r"/(CMakeScratch|CMakeTmp|CompilerId\w+|meson-private)(/|$)")


def _itself(program: Path) -> Path:
    # It stays in its folder, from which it finds its libraries.
    return program.with_name(f".{program.name}{_SUFFIX}")


def _wrap(program: Path, script: str, **values: Path) -> None:
    lines = [f"#!{shutil.which('bash')} -p"]
    values["itself"] = _itself(program)
    lines += (f"{name}={shlex.quote(str(value))}" for name, value in values.items())
    # The file is a hard link into the package cache, so it is moved and never written to.
    program.rename(_itself(program))
    program.write_text("\n".join([*lines, (_SCRIPTS / script).read_text("utf-8")]))
    program.chmod(0o755)


def _files_under(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


class Wrappers:
    def __init__(self, work_folder: Path) -> None:
        self.toolchain, self.compiles = work_folder / "toolchain", work_folder / COMPILES
        self.build, self.host = Path(os.environ["BUILD_PREFIX"]), Path(os.environ["PREFIX"])
        self.root = Path(os.environ["SRC_DIR"]).parent
        self.start = self.toolchain / "script-started"

    def _programs(self) -> list[Path]:
        """Lists the files of both environments' bin/. The other names are links to these."""
        files = {file for prefix in (self.build, self.host) for file in prefix.glob("bin/*")}
        return sorted(file for file in files if not file.is_symlink())

    def put_in(self) -> None:
        self.start.write_text("")
        self.compiles.touch()
        is_shard = (self.toolchain.parent / "shard").exists()
        for program in self._programs():
            if _COMPILER.fullmatch(program.name) and program.is_relative_to(self.build):
                _wrap(program, "compiler.sh", launcher=self.root / "launch", list=self.compiles)
            elif program.name == "ninja" and is_shard:
                _wrap(program, "ninja.sh", python=self.toolchain / "python")

    def take_out(self) -> None:
        """Puts each program back, and also in place of a wrapper that was copied into a package."""
        wrapped = [program for program in self._programs() if _itself(program).exists()]
        originals = {program.read_bytes(): program for program in wrapped}
        for program in wrapped:
            _itself(program).replace(program)
        sizes = set(map(len, originals))
        for file in _files_under(self.host) if wrapped else ():
            if file.name.endswith(".gch.sum"):  # see launch.sh
                file.unlink()
            elif file.lstat().st_size in sizes and (original := originals.get(file.read_bytes())):
                mode = file.stat().st_mode
                file.unlink()
                shutil.copyfile(original, file)
                file.chmod(mode)

    def list_other_objects(self) -> None:
        """Adds to the list the objects of compilers that no wrapper stands before."""
        known = set()
        for line in self.compiles.read_text("utf-8", "replace").splitlines():
            target, _, source = line.partition("\t")
            known.add(Path(target).name or f"{Path(source).stem}.o")
        started = self.start.stat().st_mtime_ns
        with self.compiles.open("a", encoding="utf-8", errors="replace") as compiles:
            for file in (*_files_under(self.root / "work"), *_files_under(self.root / "tmp")):
                is_other = file.suffix == ".o" and file.name not in known
                if (
                    is_other
                    and not _PROBES.search(str(file))
                    and file.lstat().st_mtime_ns >= started
                ):
                    compiles.write(f"{file.name}\t{file.name}\n")


if __name__ == "__main__":
    wrappers = Wrappers(Path(sys.argv[1]))
    if sys.argv[2] == "before":
        wrappers.put_in()
    else:
        wrappers.take_out()
        wrappers.list_other_objects()
