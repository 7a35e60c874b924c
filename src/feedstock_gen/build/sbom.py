"""Writes a package's software bill of materials, in CycloneDX's JSON."""

import json
import re
import uuid
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from cyclonedx.contrib.license.factories import LicenseFactory
from cyclonedx.model import (
    ExternalReference,
    ExternalReferenceType,
    HashAlgorithm,
    HashType,
    Property,
    XsUri,
)
from cyclonedx.model.bom import Bom, BomMetaData
from cyclonedx.model.component import Component, ComponentScope, ComponentType
from cyclonedx.model.tool import ToolRepository
from cyclonedx.output.json import JsonV1Dot6
from packageurl import PackageURL
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from feedstock_gen import __version__
from feedstock_gen.build import recipe_sources
from feedstock_gen.build.build_record import BuildRecord
from feedstock_gen.build.inputs import Inputs
from feedstock_gen.build.job_recipe import SOURCES, JobRecipe
from feedstock_gen.build.requirements import pinned_specs
from feedstock_gen.build.results import sbom_name
from feedstock_gen.build.source_tokens import masked_url
from feedstock_gen.build.workspace import Workspace
from feedstock_gen.channels.packages import PackageFile
from feedstock_gen.channels.solver import ChannelUnreachable
from feedstock_gen.feedstock.outputs import Source
from feedstock_gen.model.secrets import redact
from feedstock_gen.model.versions import spec_name
from feedstock_gen.tools.writing import write_file

_ALGORITHMS = {"sha256": HashAlgorithm.SHA_256, "md5": HashAlgorithm.MD5}


def _hashes(entry: Mapping[str, Any]) -> list[HashType]:
    return [HashType(alg=a, content=entry[key]) for key, a in _ALGORITHMS.items() if entry.get(key)]


def _property(name: str, value: str) -> Property:
    return Property(name=f"feedstock-gen:{name}", value=value)


def _escaped(url: str) -> str:
    # A URL may work for a download and still have a `%` or a `#` that the format refuses.
    return quote(re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", url), safe="%/:?=&@+,;~")


def _references(kind: ExternalReferenceType, *urls: str | None) -> list[ExternalReference]:
    # A file: URL is of no use to anyone else, and a token must not travel.
    public = [redact(url) for url in urls if url and "://" in url and not url.startswith("file:")]
    return [ExternalReference(type=kind, url=XsUri(_escaped(url))) for url in public]


def _conda_package(record: Mapping[str, Any]) -> Component:
    qualifiers = {"build": str(record["build"]), "subdir": record["subdir"]}
    if (channel := record.get("channel") or "").startswith(("http", "s3", "oci")):
        qualifiers["channel"] = redact(channel).split("/", 3)[-1].rstrip("/")
    name, version = record["name"], str(record["version"])
    purl = PackageURL("conda", None, name, version, qualifiers)
    license_text = record.get("license")
    return Component(
        type=ComponentType.LIBRARY,
        name=name,
        version=version,
        bom_ref=str(purl),
        purl=purl,
        hashes=_hashes(record),
        licenses=[LicenseFactory().make_from_string(license_text)] if license_text else [],
        external_references=_references(ExternalReferenceType.DISTRIBUTION, record.get("url")),
    )


def _file(role: str, name: str, hashes: Mapping[str, Any]) -> Component:
    return Component(
        type=ComponentType.FILE,
        name=name,
        bom_ref=f"{role}:{name}:{hashes.get('sha256') or hashes.get('md5') or hashes.get('rev')}",
        hashes=_hashes(hashes),
        properties=[_property("role", role)],
    )


def _source(recipe: JobRecipe, inputs: Inputs, source: Source) -> Component:
    name, urls = recipe_sources.file_name(source), recipe_sources.urls_of(source)
    path = recipe.real_path(source["path"]) if "path" in source else None
    job_sources = {f"{SOURCES}/{each.file}": each for each in recipe.job.sources}
    if listed := job_sources.get(source.get("path", "")):
        source, urls = source | {"sha256": listed.sha256[0]}, [listed.url or ""]
    elif path:
        source = {"sha256": inputs.digests.get(path)} | source
        if path.is_dir():
            name = recipe_sources.name_of(source)
    component = _file("source", name, source)
    component.external_references = _references(
        ExternalReferenceType.DISTRIBUTION, *map(masked_url, urls)
    )
    if path and path.is_dir():
        component.description = "A folder. The hash is feedstock-gen's digest of its files."
    if "git" in source:
        component.version = source.get("rev")
        component.external_references = _references(
            ExternalReferenceType.VCS, masked_url(source["git"])
        )
    try:
        project, version, _, _ = parse_wheel_filename(name)
    except InvalidWheelFilename:
        return component
    component.version = str(version)
    component.purl = PackageURL("pypi", None, project, str(version), {"file_name": name})
    return component


def _components(recipe: JobRecipe, inputs: Inputs, record: BuildRecord) -> Iterator[Component]:
    for source in record.sources():
        yield _source(recipe, inputs, source)
        for patch in source.get("patches", ()):
            sha256 = inputs.digests.get(recipe.real_path(patch))
            yield _file("patch", Path(patch).name, {"sha256": sha256})
    for kind, resolved in record.resolved():
        component = _conda_package(resolved)
        component.properties.add(_property("role", kind))
        yield component


def _needed_to_run(workspace: Workspace, package: PackageFile) -> Iterator[Component]:
    """Yields what the channels give it now, and by its name alone each that they lack."""
    session, job = workspace.session, workspace.job
    specs = [*package.depends, *pinned_specs(session, job, package.depends)]
    solved: dict[str, Any] = {}
    with suppress(ChannelUnreachable):
        solver = session.solver.with_first(package.path.parents[1])
        records = session.solve(job, specs, job.platform, solver).records
        solved = {record.name.normalized: json.loads(record.to_json()) for record in records}
    yield from map(_conda_package, solved.values())
    for name in {spec_name(spec) for spec in specs if not spec.startswith("__")} - solved.keys():
        yield Component(type=ComponentType.LIBRARY, name=name, bom_ref=f"run:{name}")


def write(workspace: Workspace, inputs: Inputs, path: Path) -> None:
    """Writes the SBOM beside the package at `path`. The same channels give the same text."""
    recipe, package, record = workspace.recipe, PackageFile.read(path), BuildRecord(path)
    index = package.info("index.json")
    subject = _conda_package(index | {"sha256": package.sha256})
    subject.description = package.info("about.json").get("summary")
    subject.properties.update(_property(key, value) for key, value in package.recorded.items())
    subject.properties.update(_property("depends", spec) for spec in package.depends)

    components: dict[str | None, Component] = {}
    for component in _components(recipe, inputs, record):
        # A package that is in several environments stands once, with each role.
        first = components.setdefault(component.bom_ref.value, component)
        first.properties.update(component.properties)
    for component in _needed_to_run(workspace, package):
        first = components.setdefault(component.bom_ref.value, component)
        first.properties.add(_property("role", "run"))
        first.scope = ComponentScope.REQUIRED
    tools = {"feedstock-gen": __version__, "rattler-build": record.rattler_build_version}
    bom = Bom(
        serial_number=uuid.uuid5(uuid.NAMESPACE_OID, package.sha256),
        metadata=BomMetaData(
            component=subject,
            timestamp=datetime.fromtimestamp(index["timestamp"] // 1000, UTC),
            tools=ToolRepository(
                components=[
                    Component(type=ComponentType.APPLICATION, name=name, version=version)
                    for name, version in tools.items()
                ]
            ),
        ),
        components=components.values(),
    )
    bom.register_dependency(subject, components.values())
    with warnings.catch_warnings(action="ignore"):  # it warns of a package with no dependencies
        text = JsonV1Dot6(bom).output_as_string(indent=1)
    write_file(Path(sbom_name(str(path))), f"{text}\n".encode())
