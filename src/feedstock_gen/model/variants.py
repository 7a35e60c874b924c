"""The schema of `variants/*.yaml`. The files' keys are merged, so their names are free."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Annotated

from feedstock_gen.model.catalog import ArchSupport, CudaWheels, Library, Toolkit
from feedstock_gen.model.ci import Ci
from feedstock_gen.model.fields import (
    FORMAT_VERSION,
    AnyPlatform,
    Channel,
    Cuda,
    Data,
    Format,
    Identifier,
    Many,
    Marker,
    Name,
    Pins,
    Prose,
    Python,
    Version,
    matching,
)
from feedstock_gen.model.machines import Gpu, Machine, parse_machine
from feedstock_gen.model.naming import NO_CUDA, Variant
from feedstock_gen.model.platforms import PLATFORMS


class Axis(Data):
    """A feature that is off or on, or that has one of several values.

    Its marker in a variant's name is its own name when it is on, or else its value. Markers stand
    in the order of their axes.
    """

    summary: Prose = ""
    values: Many[Marker] = ()
    """The first is the default, and stands for off: `requires` and `opt_in` bind the others."""
    requires: Many[Marker] = ()
    """`cuda`, or markers of the axes above this one."""
    opt_in: bool = False
    """Out of the matrix, and built only when asked for by name."""
    library: Name | None = None
    """The catalog from which the engine picks a release for this axis."""


# Both go into a recipe's Jinja and a script's double quotes, and CMAKE_ARGS is split at spaces.
CMakeFlag = Annotated[
    str,
    matching(
        r"-(\$PREFIX\b|[\w.,:;=@/+-])+",
        "one flag such as -DUSE_X=ON or -DX_HOME=$PREFIX (letters, digits, . , : ; = @ / + - _ "
        "and $PREFIX)",
        lambda flag: re.sub(r"\$\{PREFIX\}(?!\w)", "$PREFIX", flag),
    ),
]
HostSpec = Annotated[
    str,
    matching(
        r"[\w.,+*<>=!~|/: -]+",
        "a requirement such as `cudnn >=9` (letters, digits, . , + * < > = ! ~ | / : - _)",
        str.strip,
    ),
]


class Addition(Data):
    host: Many[HostSpec] = ()
    """The host requirements of each output that is compiled with CUDA."""
    variant_key: Identifier | None = None
    """The axis's name, if left out. A key with a package's name would pin that package."""
    cmake_args: dict[Name, Many[CMakeFlag]] = {}
    """By the name of a feedstock, of a package that it makes, or of our recipe for that package."""


class Variants(Data):
    format: Format = FORMAT_VERSION
    recipes: Many[Name] = ()
    """The recipes that CI builds. The first is the default recipe."""
    platforms: Many[AnyPlatform] = PLATFORMS
    """Any but linux-64 and linux-aarch64 is rendered, and left to stock rattler-build."""
    cuda: Many[Cuda] = (NO_CUDA,)
    python: Many[Python] = ()
    axes: dict[Marker, Axis] = {}
    channels: Many[Channel] = ("conda-forge",)
    """Searched after the output folder. A folder is relative to the project."""
    variant_configs: Many[str] = ()
    """conda's own variant configs, relative to the project. A later one wins, and ours over all."""
    pins: Pins = {}
    """Variant keys for every recipe, as in conda_build_config.yaml."""
    preferred_gcc: Version = "14"
    """Lowered for a CUDA that does not take it."""
    gcc: Version | None = None
    """Pins GCC: a CUDA that does not take it is refused."""
    glibc: Version = "2.28"
    """The oldest glibc to build for; CUDA or a wheel may raise it."""
    toolkits: dict[Cuda, Toolkit] = {}
    architectures: Many[ArchSupport] = ()
    cuda_wheels: Many[CudaWheels] = ()
    libraries: dict[Name, Library] = {}
    gpus: dict[Name, Gpu] = {}
    """The GPUs that --for knows by name."""
    fleet: dict[Name, Prose] = {}
    """Your machines by name, each as --for takes it: `t4,driver=535`, or `cpu`."""
    additions: dict[Marker, Addition] = {}
    """What `add-axis` adds to an existing feedstock for each axis."""
    ci: Ci = Ci()

    @property
    def planned_platforms(self) -> tuple[str, ...]:
        """Gives the listed platforms, and ours, which --platform may name even if unlisted."""
        return tuple(dict.fromkeys((*PLATFORMS, *self.platforms)))

    def machine_of_fleet(self, name: str) -> Machine:
        machine = parse_machine(self.fleet[name], self.gpus, f"fleet: {name}", ())
        return replace(machine, name=name)

    @property
    def machines(self) -> list[Machine]:
        """The fleet's."""
        return list(map(self.machine_of_fleet, self.fleet))

    def axes_of(self, names: Collection[str] | None = None) -> dict[str, Axis]:
        """Gives these axes, or all, in the order of their markers."""
        return {name: axis for name, axis in self.axes.items() if names is None or name in names}

    def markers_of(self, axes: Collection[str] | None = None) -> tuple[str, ...]:
        """Gives the markers that these axes, or all, can put into a name, in the name's order."""
        found = self.axes_of(axes).items()
        return tuple(marker for name, axis in found for marker in axis.values or (name,))

    def marker_in(self, axis: str, variant: Variant) -> str:
        """Gives the marker that an axis has in a variant, which is empty where the axis is off."""
        return next(filter(variant.has, self.axes[axis].values or (axis,)), "")

    def is_on(self, axis: str, variant: Variant) -> bool:
        """Tells whether an axis is on, or has another value than its first."""
        return self.marker_in(axis, variant) not in ("", *self.axes[axis].values[:1])
