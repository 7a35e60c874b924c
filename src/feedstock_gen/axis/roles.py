"""Decides which outputs compile, and which of them hold a library."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from feedstock_gen.axis.gate import Gate
from feedstock_gen.axis.outputs import Output
from feedstock_gen.model.errors import InputError

_NVCC = ("cuda-nvcc", "nvcc")
_C_COMPILERS = ("gxx_", "gcc_", "clang")
_NOT_FOR_LIBRARIES = {"bin", "cmake", "etc", "include", "pkgconfig", "share"}


def _staging_of(output: Output, among: Sequence[Output]) -> Output | None:
    inherited = output.inheritance.get("cache_name")
    return next((each for each in among if each.is_staging and each.name == inherited), None)


def compiling(outputs: Sequence[Output], gate: Gate) -> list[Output]:
    """Picks the outputs that run nvcc or, where none does, a C or C++ compiler.

    Others list the compilers only for their pins and run exports. They have no script, or one that
    installs what a staging output has compiled.
    """
    with_script = [output for output in outputs if output.script]
    for among, compilers in ((with_script, _NVCC), (with_script, _C_COMPILERS), (outputs, _NVCC)):
        if found := [output for output in among if output.requires("build", *compilers)]:
            return [
                output
                for output in found
                if not _staging_of(output, found)
                or (output.script and output.script.runs_a_build_tool)
            ]
    raise InputError(
        f"no output compiles anything for CUDA {gate.cuda}, so none can use {gate.axis}"
    )


def configuring(compiling: Sequence[Output]) -> list[Output]:
    """Leaves out those that go on in a staged tree, whose CMake cache has the flags already."""
    return [
        output
        for output in compiling
        if not _staging_of(output, compiling) or (output.script and output.script.reads_cmake_args)
    ]


def packing(outputs: Sequence[Output], compiling: Sequence[Output]) -> list[Output]:
    """Picks the package outputs that get compiled files: their own, or a staging output's."""
    return [
        output
        for output in outputs
        if not output.is_staging and (output in compiling or _staging_of(output, compiling))
    ]


def lowest(outputs: Sequence[Output]) -> list[Output]:
    """Leaves out each that depends on another of them, and so gets its libraries from there."""
    return [
        output
        for output in outputs
        if not any(output.depends & other.packages for other in outputs if other != output)
    ] or list(outputs)


def _names(glob: str, library: str) -> bool:
    """Tells whether a glob picks a library by its name, as lib/libonnxruntime* does."""
    name = PurePosixPath(glob).name
    return bool(name.strip("*")) and fnmatchcase(library, name)


def _may_cover(glob: str) -> bool:
    """Tells whether a glob takes a whole folder in which a library may lie."""
    *folders, name = glob.rstrip("/").split("/")
    names_files = "." in name or (name.startswith("lib") and name != "lib")
    return not names_files and _NOT_FOR_LIBRARIES.isdisjoint([*folders, name])


def holders(library: str, packing: Sequence[Output], promised_in: set[str]) -> list[Output]:
    """Picks the outputs that hold a library, by their `build.files` and their dependencies."""
    naming, covering = [], []
    for output in packing:
        files = output.rendered["build"].get("files") or []
        files = files if isinstance(files, dict) else {"include": files}
        globs = files.get("include") or ["**"]
        if any(_names(glob, library) for glob in files.get("exclude", ())):
            continue
        if any(_names(glob, library) for glob in globs):
            naming.append(output)
        elif output.packages & promised_in and any(map(_may_cover, globs)):
            covering.append(output)
    return lowest(naming or covering)
