"""Puts our wrappers in place of the compilers and of ninja, for as long as a build script runs.

So every build system finds them, by whatever name or path it calls a compiler, and `$CC` and the
like keep their values. scripts/bash.sh runs this module before and after each script.
"""

import json
import os
import re
import shlex
import shutil
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

COMPILES = "compiles.log"
"""In the work folder: a line of `OBJECT<tab>SOURCE` for each compile. Either may be empty."""
EMPTY_OBJECT = b"!<arch>\n"
"""An archive with no members, which every linker takes for an object. A shard may leave some."""
_SCRIPTS = Path(__file__).with_name("scripts")
_COMPILER = re.compile(r"(.*-conda-linux-gnu-)?(cc|c\+\+|gcc|g\+\+)|clang(-\d+)?|nvcc|ccache")
_SUFFIX = "-itself"
_PROBES = re.compile(r"/(CMakeScratch|CMakeTmp|CompilerId\w+|meson-private)(/|$)")


def _itself(program: Path) -> Path:
    # It stays in its folder, from which it finds its libraries.
    return program.with_name(f".{program.name}{_SUFFIX}")


def _wrap(program: Path, script: str, **values: Path) -> str:
    """Gives the wrapper's text."""
    lines = [f"#!{os.environ['FEEDSTOCK_BASH']} -p"]
    values["itself"] = _itself(program)
    lines += (f"{name}={shlex.quote(str(value))}" for name, value in values.items())
    text = "\n".join([*lines, (_SCRIPTS / script).read_text("utf-8")])
    # The file is a hard link into the package cache, so it is moved and never written to.
    program.rename(_itself(program))
    program.write_text(text, "utf-8")
    program.chmod(0o755)
    return text


def _files_under(folder: Path) -> Iterator[Path]:
    return (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)


class Wrappers:
    def __init__(self, work_folder: Path) -> None:
        self.toolchain, self.compiles = work_folder / "toolchain", work_folder / COMPILES
        self.is_shard = (work_folder / "shard").exists()
        self.build, self.host = Path(os.environ["BUILD_PREFIX"]), Path(os.environ["PREFIX"])
        self.root = Path(os.environ["SRC_DIR"]).parent
        self.record = self.toolchain / "wrappers.json"
        """Has each wrapper's text by its path, and is as old as the running script."""

    def put_in(self) -> None:
        self.compiles.touch()
        files = {file for prefix in (self.build, self.host) for file in prefix.glob("bin/*")}
        texts, launcher = {}, self.root / "launch"
        # A program's other names are links to it.
        for file in (file for file in files if not file.is_symlink()):
            if _COMPILER.fullmatch(file.name) and file.is_relative_to(self.build):
                texts[str(file)] = _wrap(file, "compiler.sh", launcher=launcher, list=self.compiles)
            elif file.name == "ninja" and self.is_shard:
                texts[str(file)] = _wrap(file, "ninja.sh", python=self.toolchain / "python")
        self.record.write_text(json.dumps(texts))

    def take_out(self) -> None:
        """Puts each program back, and also in place of a wrapper that was copied into a package."""
        texts = json.loads(self.record.read_bytes())
        programs = {text.encode(): Path(path) for path, text in texts.items()}
        sizes = set(map(len, programs))
        for file in _files_under(self.host) if programs else ():
            if file.name.endswith(".gch.sum"):  # see cached.sh
                file.unlink()
                continue
            status = file.lstat()
            may_be_copy = stat.S_ISREG(status.st_mode) and status.st_size in sizes
            if may_be_copy and (program := programs.get(file.read_bytes())) and program != file:
                file.unlink()
                shutil.copyfile(_itself(program), file)
                file.chmod(status.st_mode)
        for text, program in programs.items():
            # The script may have removed it, or put one of its own there.
            if program.is_file() and program.read_bytes() == text:
                _itself(program).replace(program)
            _itself(program).unlink(missing_ok=True)

    def list_other_objects(self) -> None:
        """Adds to the list the objects of compilers that no wrapper stands before."""
        known = set()
        for line in self.compiles.read_text("utf-8", "replace").splitlines():
            target, _, source = line.partition("\t")
            known.add(Path(target).name or f"{Path(source).stem}.o")
        started = self.record.stat().st_mtime_ns
        with self.compiles.open("a", encoding="utf-8", errors="replace") as compiles:
            for file in (*_files_under(self.root / "work"), *_files_under(self.root / "tmp")):
                if file.suffix != ".o" or file.name in known or _PROBES.search(str(file)):
                    continue
                status = file.lstat()
                if status.st_mtime_ns >= started and status.st_size > len(EMPTY_OBJECT):
                    compiles.write(f"{file.name}\t{file.name}\n")


if __name__ == "__main__":
    wrappers = Wrappers(Path(sys.argv[1]))
    if sys.argv[2] == "before":
        wrappers.put_in()
    else:
        wrappers.take_out()
        wrappers.list_other_objects()
