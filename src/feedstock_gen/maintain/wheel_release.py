"""Works out the entry of a new release that is made from wheels, from the wheels themselves."""

from collections.abc import Iterator
from typing import Any

from feedstock_gen.feedstock.project import Project, Recipe
from feedstock_gen.gpu.findings import holds
from feedstock_gen.maintain.hashing import Hasher
from feedstock_gen.maintain.wheel_needs import WheelNeeds, read_wheel
from feedstock_gen.model.errors import InputError, WorkError
from feedstock_gen.model.feedstock import Release
from feedstock_gen.model.naming import NO_CUDA, Variant
from feedstock_gen.model.sources import Wheels, wheel_tags
from feedstock_gen.model.versions import in_range, major, short, version_key
from feedstock_gen.tools.web import IndexFile

_OF_ONE_RELEASE = {"kernels", "bytes", "source", "files", "also_needs"}


def _is_of_major(wanted: str, number: int) -> bool:
    """Tells whether a range admits releases of that major version, and of no neighbouring one."""
    majors = (number - 1, number, number + 1)
    admitted = [m for m in majors if any(in_range(f"{m}.{n}", wanted) for n in range(100))]
    return admitted == [number]


class WheelRelease:
    """`notes` gathers what the user should know of how the entry came about."""

    def __init__(self, project: Project, recipe: Recipe, version: str, hasher: Hasher) -> None:
        self.variants = project.variants
        self.feedstock = recipe.feedstock
        self.version = version
        self.hasher = hasher
        self.notes: list[str] = []
        self.needs: dict[str, WheelNeeds] = {}

    def _nearest_first(self) -> list[Release]:
        """Returns the releases before the new one, the newest first, and then those after it."""
        releases = self.feedstock.releases
        ordered = sorted(releases, key=version_key)
        earlier = [each for each in ordered if version_key(each) < version_key(self.version)]
        return [releases[each] for each in (*reversed(earlier), *ordered[len(earlier) :])]

    def _known_sets(self) -> Iterator[Wheels]:
        return (wheels for release in self._nearest_first() for wheels in release.wheels)

    def _cuda_range(self, model: Wheels, needs: list[WheelNeeds]) -> str:
        majors = {each.cuda_major for each in needs if each.cuda_major}
        if len(majors) > 1:
            raise WorkError(
                f"the wheels of {model.project} {self.version} link several CUDA major versions",
                "Add this release by hand, with one entry under `wheels` for each.",
            )
        recorded = [each.built_with_cuda for each in needs if each.built_with_cuda]
        if built_with := max(recorded, key=version_key, default=None):
            return f">={built_with},<{major(built_with) + 1}"
        if not majors:
            self.notes.append(f"{model.project} links no CUDA library, so its `cuda` is copied.")
            return model.cuda
        (number,) = majors
        ranges = (w.cuda for w in self._known_sets() if w.cuda != NO_CUDA)
        found = next((r for r in ranges if _is_of_major(r, number)), f">={number}.0,<{number + 1}")
        self.notes.append(
            f"{model.project} links CUDA {number} and records no minor version: check the lower "
            f"end of `cuda: {found}`."
        )
        return found

    def _read(self, files: list[IndexFile]) -> dict[str, WheelNeeds]:
        """Reads one wheel of each platform; the others differ only in their Python module."""
        first: dict[str, IndexFile] = {}
        for file in files:
            if tags := wheel_tags(file.name):
                first.setdefault(tags.platform, file)
        return {platform: read_wheel(self.hasher.fetch(first[platform])) for platform in first}

    def _wheel_set(self, model: Wheels) -> dict[str, Any] | None:
        if model.url:
            raise InputError(
                f"the wheels of {model.project} are at a `url`, whose files bump cannot list",
                "Add this release to the file by hand.",
            )
        version = self.version
        if model.version:
            version = short(version, len(model.version.split(".")))
        files = self.hasher.wheels(model.project, version)
        if not files:
            self.notes.append(f"The package index has no Linux wheel of {model.project} {version}.")
            return None
        entry = model.model_dump(exclude_defaults=True, exclude=_OF_ONE_RELEASE)
        entry |= {"version": version} if model.version else {}
        if model.cuda != NO_CUDA:
            needs = dict(sorted(self._read(files).items()))
            self.needs |= needs
            entry["cuda"] = self._cuda_range(model, list(needs.values()))
            entry["bytes"] = max(each.size for each in needs.values())
            self.notes.append(
                f"From the wheels of {model.project}: CUDA {entry['cuda']}, the libraries that "
                "they link, and their GPU architectures."
            )
            kernels = {
                p: each.kernels.model_dump(exclude_defaults=True) for p, each in needs.items()
            }
            entry |= {"kernels": kernels} if any(kernels.values()) else {}
        return entry | {"files": {file.name: file.sha256 for file in files}}

    def _libraries(self, model: Release) -> dict[str, Any]:
        """Gives each library the major version that the wheels link."""
        found = {}
        for name, library in self.variants.libraries.items():
            linked = {n.sonames.get(library.soname or "") for n in self.needs.values()}
            need = model.libraries.get(name)
            entry = need.model_dump(exclude_defaults=True) if need else {}
            number = max(filter(None, linked), default=None)
            if number and not (need and need.works and _is_of_major(need.works, number)):
                entry = {"works": f">={number},<{number + 1}"}
            if entry and self.needs:
                found[name] = entry
        return found

    def _missing_features(self, model: Release) -> Iterator[dict[str, Any]]:
        """Excludes an axis wherever the wheel does not link its library, if no rule does yet."""
        rules = [r for r in (*self.feedstock.exclude, *model.exclude) if not r.python]
        for name in self.feedstock.axes:
            axis = self.variants.axes.get(name)
            library = self.variants.libraries.get((axis and axis.library) or "")
            for platform, needs in self.needs.items():
                if not (library and library.soname) or library.soname in needs.sonames:
                    continue
                variant = Variant(needs.built_with_cuda or f"{needs.cuda_major or 0}.0", (name,))
                if not any(holds(rule, platform, variant, "nothing") for rule in rules):
                    reason = f"This release's {platform} wheel does not link {library.title}."
                    self.notes.append(f"{reason} The {name} axis is excluded there.")
                    where = {"platform": platform, "markers": name}
                    yield where | {"kind": "no-artifact", "reason": reason}

    def entry(self, model: Release) -> dict[str, Any]:
        """Returns the new release as data. What no wheel tells is copied from `model`."""
        # The nearest release may lack one of the projects, as 1.20.2 lacks onnxruntime's.
        projects: dict[str, Wheels] = {}
        for wheels in self._known_sets():
            projects.setdefault(wheels.project, wheels)
        ordered = sorted(projects.values(), key=lambda each: each.cuda != NO_CUDA)
        sets = [found for each in ordered if (found := self._wheel_set(each))]
        if not sets:
            raise WorkError(
                f"the package index has no Linux wheel of {' or '.join(projects)} {self.version}"
            )
        entry = {"libraries": self._libraries(model)} | model.model_dump(
            exclude_defaults=True, exclude={"libraries", "wheels", "tested_cuda"}
        )
        entry["exclude"] = [*entry.get("exclude", ()), *self._missing_features(model)]
        return {key: value for key, value in entry.items() if value not in ({}, [])} | {
            "wheels": sets
        }
