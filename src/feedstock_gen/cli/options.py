"""The options that several commands share, and what they select."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools import writing
from feedstock_gen.tools.cache import Cache

if TYPE_CHECKING:
    from feedstock_gen.build.options import BuildOptions, Shard
    from feedstock_gen.channels.addresses import Channels
    from feedstock_gen.feedstock.job import Selection
    from feedstock_gen.feedstock.project import Project

RecipeName = Annotated[
    str | None, typer.Argument(metavar="RECIPE", help="A folder of recipes/.", show_default=False)
]
Variants = Annotated[
    list[str] | None,
    typer.Option("--variant", metavar="V", help="Such as cpu or cuda130_tensorrt."),
]
ForMachines = Annotated[
    list[str] | None,
    typer.Option(
        "--for",
        metavar="MACHINE",
        help="Choose what suits it: here, a GPU such as a100,driver=550, cpu, a name in the fleet, "
        "or fleet. May be repeated.",
    ),
]
Shards = Annotated[
    int | None,
    typer.Option(
        "--shards",
        metavar="N",
        min=1,
        max=256,
        help="Split each job's compile into N shards, whatever its `costs` say.",
    ),
]
Platforms = Annotated[
    list[str] | None, typer.Option("--platform", metavar="P", help="linux-64 or linux-aarch64.")
]
Pythons = Annotated[
    list[str] | None,
    typer.Option("--python", metavar="X.Y", help="Only this Python; `none` for no Python package."),
]
Release = Annotated[
    str | None, typer.Option("--release", metavar="R", help="A release other than the default.")
]
TensorRT = Annotated[
    str | None, typer.Option("--tensorrt", metavar="R", help="Pin the TensorRT release.")
]
Pins = Annotated[
    list[str] | None,
    typer.Option("--pin", metavar="LIBRARY=R", help="Pin a library's release, as in nccl=2.28."),
]
Prebuilt = Annotated[
    bool,
    typer.Option("--prebuilt", help="Take the maker's wheels, and compile only what they lack."),
]
Sources = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="NAME=PATH", help="Use this file or folder for a source."),
]
Archs = Annotated[
    list[str] | None,
    typer.Option(
        "--arch", metavar="A", help="Only this GPU architecture: 90, 8.7, 90-real, native."
    ),
]
ExtraChannels = Annotated[
    list[str] | None,
    typer.Option("--channel", metavar="C", help="A channel to search before the project's."),
]
MoreSpecs = Annotated[
    list[str] | None,
    typer.Option("--with", metavar="SPEC", help="Add a conda package, as fastapi or 'numpy<2'."),
]
OutputDir = Annotated[
    Path | None, typer.Option("--output-dir", metavar="DIR", help="In place of output/.")
]
CacheDir = Annotated[
    Path | None,
    typer.Option("--cache-dir", metavar="DIR", help="For downloads, ccache and work folders."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def open_project(context: typer.Context, *, needs_jobs: bool = True) -> "Project":
    from feedstock_gen.cli import opening

    cache_dir = context.params.get("cache_dir")
    return opening.any_project(
        context.obj,
        Path(cache_dir) if cache_dir else None,
        needs_jobs=needs_jobs,
        more_channels=bool(context.params.get("channel")),
    )


def output_folder(context: typer.Context, chosen: Path | None) -> Path:
    """Returns the output/ of the project or feedstock, or else that of the current folder."""
    from feedstock_gen.feedstock.existing.folder import nearest_root

    folder: Path = chosen or (nearest_root(context.obj) or context.obj) / "output"
    if (folder / writing.JOURNAL).exists():
        from feedstock_gen.channels import indexing

        with indexing.held(folder):
            pass  # no command reads half of a killed build
    return folder.resolve()


def channels_of(project: "Project", extra: Iterable[str] | None) -> "Channels":
    from feedstock_gen.channels.addresses import Channels
    from feedstock_gen.model.fields import channel_name

    try:
        typed = [channel_name(channel) for channel in extra or ()]
    except ValueError as error:
        raise InputError(f"--channel: {error}") from None
    return Channels.of((typed, Path.cwd()), (project.variants.channels, project.root))


def spec_of(option: str, text: str) -> str:
    """Checks a conda match spec that names one package."""
    import rattler

    from feedstock_gen.model.secrets import redact

    try:
        rattler.MatchSpec(text.strip()).name.normalized  # noqa: B018
    except Exception as error:  # py-rattler's errors share no base class
        raise InputError(
            redact(f"{option}: {text!r} is not a conda match spec: {error}"),
            "Write one package's name, as fastapi, 'numpy<2' or onnxruntime=1.26.0.",
        ) from None
    if not text.isprintable() or re.search(r"::|://|[$`]", text):
        raise InputError(
            f"{option}: give a package by its name, version and build, with no channel or address",
            "A channel goes in --channel.",
        )
    return text.strip()


def more_specs(typed: list[str] | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spec_of("--with", text) for text in typed or ()))


def _given_source(option: str) -> tuple[str, Path]:
    name, _, text = option.partition("=")
    if not text:
        raise InputError(f"--source {option!r}: expected NAME=PATH")
    return name, Path(os.path.expanduser(text)).resolve()


def build_options(
    context: typer.Context,
    project: "Project",
    output_dir: Path | None,
    cache_dir: Path | None,
    channels: list[str] | None,
    sources: list[str] | None = None,
) -> "BuildOptions":
    from feedstock_gen.build.options import BuildOptions

    return BuildOptions(
        output=output_folder(context, output_dir),
        cache=Cache.at(cache_dir),
        channels=channels_of(project, channels),
        sources=tuple(map(_given_source, sources or ())),
    )


def _pinned_releases(tensorrt: str | None, pins: Iterable[str]) -> dict[str, str]:
    releases = {"tensorrt": tensorrt} if tensorrt else {}
    for pin in pins:
        library, _, release = (part.strip() for part in pin.partition("="))
        if not (library and release):
            raise InputError(f"--pin {pin!r}: expected LIBRARY=RELEASE, as in tensorrt=10.14")
        if (earlier := releases.setdefault(library.lower(), release)) != release:
            raise InputError(
                f"--pin: {library} is pinned to both {earlier} and {release}", "Keep one of them."
            )
    return releases


def shard_of(text: str) -> "Shard":
    from feedstock_gen.build.options import Shard

    match = re.fullmatch(r"(\d{1,6})/(\d{1,6})", text.strip())
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise InputError(
            f"--shard {text!r}: expected K/N, with K from 1 to N",
            "--shard 2/4 compiles the second of four shares.",
        )
    return Shard(int(match[1]), int(match[2]))


def selection_of(
    variants: list[str] | None,
    platforms: list[str] | None,
    pythons: list[str] | None,
    release: str | None,
    tensorrt: str | None,
    archs: list[str] | None,
    pins: list[str] | None = None,
) -> "Selection":
    from feedstock_gen.feedstock.job import Selection
    from feedstock_gen.tools import machine

    typed = [arch for value in archs or () for arch in value.split(",")]
    if "native" in map(str.lower, typed):
        if not (native := machine.gpu_archs()):
            raise InputError("--arch native: nvidia-smi shows no GPU", "Name one, as --arch 90.")
        typed = [*(arch for arch in typed if arch.lower() != "native"), *native]
    return Selection(
        variants=tuple(name for value in variants or () for name in value.split(",")),
        platforms=tuple(platforms or ()),
        pythons=tuple(name for value in pythons or () for name in value.split(",")),
        release=release,
        libraries=_pinned_releases(tensorrt, pins or ()),
        archs=tuple(typed),
    )
