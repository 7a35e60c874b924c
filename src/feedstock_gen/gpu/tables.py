"""The catalog as rows, for `catalog`."""

from typing import Any

from feedstock_gen.gpu.findings import cuda_in
from feedstock_gen.gpu.libraries import catalog_default, known_to_serve, may_serve
from feedstock_gen.model.catalog import Library
from feedstock_gen.model.errors import InputError, suggest
from feedstock_gen.model.variants import Variants
from feedstock_gen.model.versions import in_range, version_key


def cuda_table(variants: Variants, cuda: str | None) -> dict[str, Any]:
    if cuda and cuda not in variants.toolkits:
        raise InputError(f"the catalog has no CUDA {cuda}", suggest(cuda, variants.toolkits))
    rows = []
    for version in [cuda] if cuda else sorted(variants.toolkits, key=version_key):
        archs = [
            a for row in variants.architectures if in_range(version, row.cuda) for a in row.archs
        ]
        facts = variants.toolkits[version].model_dump(exclude={"source"})
        rows.append({"version": version, **facts, "archs": archs if facts["gcc_max"] else None})
    return {"releases": rows}


def library_table(library: Library, cuda: str | None) -> dict[str, Any]:
    """Lists a library's releases. With `cuda` it lists those that serve it, and that may."""
    default = catalog_default(library, cuda) if cuda else None
    serving: list[dict[str, Any]] = []
    unknown: list[str] = []
    for version in sorted(library.releases, key=version_key):
        release = library.releases[version]
        serves = may_serve if version == default else known_to_serve
        files = [file for file in release.files if not cuda or serves(file, cuda)]
        wheels = [each for each in release.wheels if not cuda or cuda_in(cuda, each.cuda)]
        if files or wheels:
            serving.append(
                {
                    "version": version,
                    "min_arch": release.min_arch,
                    "files": [
                        file.model_dump(exclude={"index", "note"})
                        | {"file": file.file_name(version)}
                        | {"sha256": file.sha256[0]}
                        for file in files
                    ],
                    "wheels": [
                        each.model_dump(include={"project", "cuda", "files"}) for each in wheels
                    ],
                }
            )
        elif cuda and any(file.built_for_cuda and may_serve(file, cuda) for file in release.files):
            unknown.append(version)
    if cuda and not serving:
        raise InputError(
            f"no {library.title} release in the catalog is known to serve CUDA {cuda}",
            f"The range is unknown for {', '.join(unknown)}." if unknown else "",
        )
    return {
        "cuda": cuda,
        "default": default if default in [row["version"] for row in serving] else None,
        "defaults": [row.model_dump() for row in library.defaults],
        "releases": serving,
        "range_unknown": unknown,
        "advisories": [each.model_dump() for each in library.advisories],
        "data_types": {name: each.model_dump() for name, each in library.data_types.items()},
    }


def packaged_libraries(variants: Variants) -> list[str]:
    """Names the libraries that have files or wheels. The others are listed only for limits."""
    return [
        name
        for name, library in variants.libraries.items()
        if any(release.files or release.wheels for release in library.releases.values())
    ]


def gpu_table(variants: Variants, cuda: str | None) -> dict[str, Any]:
    """Lists the GPUs that --for knows; with `cuda`, those that it compiles for."""
    archs = cuda_table(variants, cuda)["releases"][0]["archs"] or () if cuda else None
    rows = [
        {"name": name, "capability": gpu.capability, **gpu.model_dump(exclude={"source"})}
        for name, gpu in variants.gpus.items()
        if archs is None or gpu.arch in archs
    ]
    return {"gpus": rows}
