"""Paths of the build machine that are left in a package's text files."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from feedstock_gen.model.checks import Check
from feedstock_gen.verify.results import Fault, shortened, verdict

if TYPE_CHECKING:
    from feedstock_gen.verify.claims import Claims
    from feedstock_gen.verify.package import Package

NAME = "build paths"
MOST_SEARCHED_BYTES = 1 << 21
_MOST_KEPT = 4
# The folders that conda-build and rattler-build make for one build.
_HINTS = (b"conda-bld/", b"rattler-build_", b"build_artifacts/")
_BUILD_FOLDER = re.compile(
    rb"/(?:(?:conda-bld|build_artifacts)/[\w.+-]{1,200}|rattler-build_[\w.+-]{1,200})"
    rb"/(?:work|_?build_env|_h_env\w{0,255}|host_env\w{0,255})(?![\w-])"
)
# Programs follow the paths in these. Elsewhere a path is mostly a note of how a thing was built.
_FOLLOWED = ("*.cmake", "*.pc", "*.la", "*.pth", "bin/*", "etc/*")
_NEVER_FOLLOWED = ("*.dist-info/*", "*.egg-info/*", "include/*", "share/doc/*", "*.c", "*.cpp")


def find(start: bytes) -> tuple[str, ...]:
    """Finds the build folders in the start of a text file. Comments do not count."""
    if b"\0" in start[:8192] or not any(hint in start for hint in _HINTS):
        return ()
    found: dict[str, None] = {}
    for line in start.splitlines():
        if line.startswith(b"#!") or not line.lstrip().startswith((b"# ", b"//")):
            found |= dict.fromkeys(each.decode() for each in _BUILD_FOLDER.findall(line))
        if len(found) >= _MOST_KEPT:
            break
    return tuple(found)


def _faults(package: "Package") -> Iterator[Fault]:
    for path, member in package.members.items():
        entry = (package.listed or {}).get(path)
        # The installer puts the environment's own path in place of the placeholder.
        replaced = f"{entry and entry.prefix_placeholder}/ {package.prefix}/"
        stray = [folder for folder in member.build_paths if f"{folder}/" not in replaced]
        if stray and not any(fnmatchcase(path, each) for each in _NEVER_FOLLOWED):
            folder = shortened(re.sub("(_placehold)+.*", "_placehold...", stray[0]), 90)
            text = f"{path} names the build's folder ...{folder}"
            is_followed = any(fnmatchcase(path, each) for each in _FOLLOWED)
            yield Fault(path, text, is_warning=not is_followed)


def check_build_paths(package: "Package", claims: "Claims") -> Check:
    return verdict(NAME, _faults(package), "none in its text files", claims.waivers)
