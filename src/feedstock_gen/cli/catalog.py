"""The `catalog` command."""

from typing import Annotated, Any

import typer

from feedstock_gen.cli import console, options
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.versions import short

UNKNOWN = "unknown"


def _print_cuda(table: dict[str, Any]) -> None:
    console.print_table(
        ("CUDA", "GCC", "GLIBC", "DRIVER", "CONDA PACKAGES", "ARCHITECTURES"),
        [
            (
                row["version"],
                f"{row['gcc_min']}-{row['gcc_max']}" if row["gcc_max"] else UNKNOWN,
                row["glibc"] or UNKNOWN,
                row["min_driver"] or UNKNOWN,
                " ".join(filter(None, (row["compiler"], row["runtime"]))),
                " ".join(row["archs"] or [UNKNOWN]),
            )
            for row in table["releases"]
        ],
    )


def _print_library(title: str, table: dict[str, Any]) -> None:
    rows = []
    for release in table["releases"]:
        version, floor = release["version"], release["min_arch"] or UNKNOWN
        for file in release["files"]:
            built = ", ".join(file["built_for_cuda"])
            serves = file["serves_cuda"] or (f"{built} (others {UNKNOWN})" if built else UNKNOWN)
            rows.append((version, file["platform"] or "source", serves, floor, file["file"]))
        rows += [(version, "wheels", w["cuda"], floor, w["project"]) for w in release["wheels"]]
    console.print_table((title.upper(), "PLATFORM", "SERVES CUDA", "LOWEST ARCH", "FILE"), rows)
    if table["default"]:
        print(f"Default for CUDA {table['cuda']}: {short(table['default'])}")
    if table["range_unknown"]:
        print(f"Whether {len(table['range_unknown'])} more serve it is unknown; --json names them.")
    for each in table["advisories"]:
        print(f"Releases {each['releases']} have {each['id']}: {each['summary'] or each['url']}")
    if not table["cuda"]:
        defaults = (f"{row['release']} for CUDA {row['cuda']}" for row in table["defaults"])
        print(f"Defaults: {'; '.join(defaults)}")
        if types := table["data_types"]:
            since = (f"{n} (from {t['since']})" if t["since"] else n for n, t in types.items())
            print(f"Data types: {', '.join(since)}")


def _print_gpus(table: dict[str, Any]) -> None:
    console.print_table(
        ("--for", "GPU", "CAPABILITY", "PLATFORM"),
        [(g["name"], g["title"], g["capability"], g["platform"] or "any") for g in table["gpus"]],
    )


def catalog(
    context: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[tensorrt|cuda|nccl|gpus]", help="One table; else CUDA and the libraries."
        ),
    ] = None,
    cuda: Annotated[
        str | None, typer.Option("--cuda", metavar="X.Y", help="Only what serves this CUDA.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Show what works with what."""
    from feedstock_gen.gpu import tables
    from feedstock_gen.model.fields import clean_option
    from feedstock_gen.model.naming import NO_CUDA, cuda_version

    variants = options.open_project(context, needs_jobs=False).variants
    usual = ["cuda", *tables.packaged_libraries(variants)]
    if name and name.lower() not in (known := [*usual, "gpus"]):
        raise InputError(f"the catalog has no table {name!r}", suggest(name, known))
    version = clean_option("--cuda", cuda_version, [cuda])[0] if cuda else None
    if version == NO_CUDA:
        raise InputError("--cuda takes a version, such as 13.0")

    found = {}
    for each in [name.lower()] if name else usual:
        if own_table := {"cuda": tables.cuda_table, "gpus": tables.gpu_table}.get(each):
            found[each] = own_table(variants, version)
            continue
        try:
            found[each] = tables.library_table(variants.libraries[each], version)
        except InputError as error:
            if name:
                raise
            console.warn(error.message)
    if as_json:
        console.print_json(found)
        return
    for position, (each, table) in enumerate(found.items()):
        print(end="\n" if position else "")
        if each == "cuda":
            _print_cuda(table)
        elif each == "gpus":
            _print_gpus(table)
        else:
            _print_library(variants.libraries[each].title, table)
