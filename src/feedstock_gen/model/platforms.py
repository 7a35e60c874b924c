"""The conda platforms that a project may list, and every fact that differs between them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from feedstock_gen.model.errors import suggest


@dataclass(frozen=True, kw_only=True)
class PlatformFacts:
    name: str
    aliases: tuple[str, ...] = ()
    system: str
    """Its operating system, as a recipe's selector."""
    cpu: str
    """Its processor, as a recipe's selector."""
    built_here: bool = False
    """feedstock-gen builds and verifies it. Any other is rendered, and left to stock tools."""
    has_cuda: bool = False
    toolchain: Mapping[str, str] = field(default_factory=dict)
    """The variant keys for `compiler()` and `stdlib()`. On Linux the plan gives the versions."""
    machine: str | None = None
    """What `uname -m` prints there, which is also the end of its wheels' tags."""
    elf_machine: str | None = None
    docker: str | None = None

    @property
    def is_linux(self) -> bool:
        return self.system == "linux"


_GCC = {"c_compiler": "gcc", "cxx_compiler": "gxx", "c_stdlib": "sysroot"}
# The other systems' defaults follow conda-forge-pinning. `variant_configs` changes them.
_CLANG = {
    "c_compiler": "clang",
    "cxx_compiler": "clangxx",
    "c_compiler_version": "19",
    "cxx_compiler_version": "19",
    "c_stdlib": "macosx_deployment_target",
    "c_stdlib_version": "11.0",
}
_VISUAL_STUDIO = {"c_compiler": "vs2022", "cxx_compiler": "vs2022", "c_stdlib": "vs"}

FACTS = {
    facts.name: facts
    for facts in (
        PlatformFacts(
            name="linux-64",
            aliases=("x86-64", "amd64", "x64", "linux-x86-64", "linux64"),
            system="linux",
            cpu="x86_64",
            built_here=True,
            has_cuda=True,
            toolchain=_GCC,
            machine="x86_64",
            elf_machine="EM_X86_64",
            docker="linux/amd64",
        ),
        PlatformFacts(
            name="linux-aarch64",
            aliases=("aarch64", "arm64", "sbsa", "linux-arm64"),
            system="linux",
            cpu="aarch64",
            built_here=True,
            has_cuda=True,
            toolchain=_GCC,
            machine="aarch64",
            elf_machine="EM_AARCH64",
            docker="linux/arm64",
        ),
        PlatformFacts(name="linux-ppc64le", system="linux", cpu="ppc64le", toolchain=_GCC),
        PlatformFacts(name="osx-64", system="osx", cpu="x86_64", toolchain=_CLANG),
        PlatformFacts(name="osx-arm64", system="osx", cpu="arm64", toolchain=_CLANG),
        PlatformFacts(
            name="win-64", system="win", cpu="x86_64", has_cuda=True, toolchain=_VISUAL_STUDIO
        ),
        PlatformFacts(name="win-arm64", system="win", cpu="arm64", toolchain=_VISUAL_STUDIO),
    )
}
PLATFORMS = tuple(name for name, facts in FACTS.items() if facts.built_here)
PIXI_DEFAULT_GLIBC = "2.28"
BY_MACHINE = {str(FACTS[name].machine): name for name in PLATFORMS}


def any_platform_name(text: str) -> str:
    """Gives the conda name of any platform of the table, however it was typed."""
    typed = text.strip().lower().replace("_", "-")
    for facts in FACTS.values():
        if typed in (facts.name, *facts.aliases):
            return facts.name
    raise ValueError(f"unknown platform {text!r}. {suggest(typed, FACTS)}")


def platform_name(text: str) -> str:
    """Gives the conda name of a platform that feedstock-gen builds for."""
    name = any_platform_name(text)
    if name not in PLATFORMS:
        raise ValueError(
            f"feedstock-gen builds for {' and '.join(PLATFORMS)}. For {name}, list it under "
            "`platforms`, run `render`, and build the recipe with stock rattler-build"
        )
    return name
