"""Joins the command's options to what `variants/additions.yaml` knows of an axis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import TypeAdapter, ValidationError
from rattler import MatchSpec
from rattler.exceptions import InvalidMatchSpecError

from feedstock_gen.model.errors import InputError
from feedstock_gen.model.fields import Marker
from feedstock_gen.model.naming import python_of_build_string, read_build_string
from feedstock_gen.model.variants import Addition, CMakeFlag, HostSpec
from feedstock_gen.model.versions import spec_name

_NO_SPACES = (
    "CMAKE_ARGS is split at spaces, and a shell reads it. Give each flag an option of its own, and "
    "write one that needs other characters into the build script."
)


def _clean(kind: Any, text: str, option: str, hint: str = "") -> str:
    try:
        return str(TypeAdapter(kind).validate_python(text))
    except ValidationError as error:
        raise InputError(f"{option}: {error.errors()[0]['ctx']['error']}", hint) from None


def _host_spec(text: str, option: str = "--host") -> str:
    hint = "Give one conda package in each, with its version range if it needs one."
    spec = _clean(HostSpec, text, option, hint)
    try:
        MatchSpec(spec, strict=True)  # as rattler-build reads it
    except InvalidMatchSpecError as error:
        raise InputError(f"{option}: {text!r} is not a requirement: {error}", hint) from None
    return spec


@dataclass(frozen=True, kw_only=True)
class Request:
    """What the maintainer typed."""

    axis: str
    cuda: str | None
    host: tuple[str, ...]
    cmake_args: tuple[str, ...]

    @classmethod
    def of(
        cls, axis: str, cuda: str | None, host: Sequence[str], cmake_args: Sequence[str]
    ) -> "Request":
        name = _clean(Marker, axis, "AXIS", "It becomes one word of the build string.")
        if read_build_string(name).is_marked or python_of_build_string(name):
            raise InputError(
                f"AXIS: in a build string, {name} would be read as its CUDA or its Python",
                "Name the axis after the library that it adds.",
            )
        return cls(
            axis=name,
            cuda=cuda,
            host=tuple(map(_host_spec, host)),
            cmake_args=tuple(_clean(CMakeFlag, f, "--cmake-arg", _NO_SPACES) for f in cmake_args),
        )

    @property
    def own_addition(self) -> Addition:
        """Stands for an axis that no file lists. Its key cannot be a package's name."""
        return Addition(variant_key=f"with_{self.axis}")

    def host_with(self, known: Addition) -> tuple[str, ...]:
        """Adds --host to the axis's requirements, in place of any for the same package."""
        named = set(map(spec_name, self.host))
        listed = (_host_spec(spec, f"additions: {self.axis}: host") for spec in known.host)
        kept = (spec for spec in listed if spec_name(spec) not in named)
        return tuple(dict.fromkeys((*kept, *self.host)))

    def flags_with(self, known: Addition, names: Collection[str]) -> tuple[str, ...]:
        """Gives the axis's flags under any of `names`, then --cmake-arg: CMake takes the last."""
        listed = dict.fromkeys(flags for name, flags in known.cmake_args.items() if name in names)
        return (*(flag for flags in listed for flag in flags), *self.cmake_args)
